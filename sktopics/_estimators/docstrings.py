"""The sections that the docstrings of all topic models share."""

import inspect
from string import Template
from typing import Any

_PARAMETERS = """\
max_iter : int or "auto", default="auto"
    Number of epochs. "auto" makes about 32 to 64 steps, in whole epochs, as the first weights
    already give the targets. With labels, `neighbours` that teach, another `weighting` or no
    `target_weight`, it makes 80 to 150. With `neighbours` it also allows up to 6 epochs, and with
    ``init="random"`` it triples the steps. It is fewer when each topic has few documents. 0 gives
    the clusters alone, as a fitted model.
batch_size : int or "auto", default="auto"
    Largest number of documents in a step. "auto" is one in 50, from 128 up to 4,096. In the fits
    that take more steps it is one in 150, up to 1,024, and at least 256 where `neighbours` teach.
learning_rate : float, default=$learning_rate
    Adam's step size.
rate_schedule : {"tapered", "constant"}, default="tapered"
    "tapered" raises the rate over a model's first ten steps and slows its wide dense layers.
    It also lowers the rate to zero over a `fit`, unless a callback schedules it.
dropout : float, default=$dropout
    Dropout in the hidden layers.
word_dropout : float or "auto", default="auto"
    Share of a document's words hidden from the encoder in a step. All are still predicted.
    "auto" is 0.2, or 0 where `neighbours` teach short texts and labels do not.
target_weight : float, default=10.0
    How strongly, beside the likelihood, training draws each document to the topics whose other
    documents it resembles. 0 trains on the paper's terms alone.
neighbours : bool, default=True
    Whether the start and the targets follow each document's nearest neighbours, where that helps:
    with short texts on many narrow subjects, or with `document_embeddings`. The fit decides that
    without labels. False always goes by a document's own words, and is quicker.
joined_share : float, default=0.5
    Share of a step's documents that are joined in pairs, with their targets, so that the model
    learns to give a text on two subjects both. It acts only with `target_weight` above 0.
weighting : {"log-tfidf", "tfidf", "counts"}, default="log-tfidf"
    What the network reads and predicts. "tfidf" is counts times ``log2(N / df)``, in rows of
    unit length. "log-tfidf" takes ``log(1 + count)`` first.
discount_echoes : bool, default=True
    Whether the idf of uncommon words is lowered where many of them always come together, as
    in a signature or a quoted passage, so that they do not make a topic.
link : {"softplus", "softmax"}, default="softplus"
    How the network's topic scores become proportions: in proportion to the square of their
    softplus, which keeps a document's lesser topics visible, or by the papers' softmax.
init : {"clusters", "random"}, default="clusters"
    "clusters" groups a sample of the documents, and computes first weights that reproduce
    those groups.
clusters_per_topic : int, default=3
    The start finds up to this many groups for each topic, and merges the most alike, which
    lets small subjects keep a topic. 1 gives topics of more even size. Where seed words or
    labels place topics, it is 1.
max_copies : int or None, default=5
    Of the documents in one call that are the same, or share four fifths of their words, about
    this many are learned from. A message of up to 15 distinct words that has a fifth as many
    copies as an average topic has documents is a common complaint, and keeps enough for a topic.
    None learns from all. `transform` is not affected.
background : bool, default=True
    Whether the log of each word's share of the corpus is added to the decoder's logits, so
    that topics need only model what departs from it.
readout : {"headings", "documents", "decoder"}, default="headings"
    Where `components_` comes from. "headings" takes the words that many of a topic's documents
    use and few others do. "documents" takes the telling words of its most typical documents,
    which are more specific but may be one thread's. "decoder" is the decoder's prediction for a
    document of that topic alone. The proportions are the same with each.
outlier_share : float, default=0.02
    The most of the non-empty training documents that `predict` may give -1. A document that
    fits some topic well never gets it, and at 0 only empty ones do. A change needs no new fit.
n_sampled_words : int or None, default=1024
    On the CPU, with more than twice this many columns, a step's softmax runs over the
    batch's words and this many random ones. If the batch has over four times this many, a
    document's runs over its own words and the random ones. None always takes all words.
lazy_updates : bool, default=True
    Whether Adam leaves alone the weights of words that a step did not use.
seed_words : list of list of str, default=None
    Topic ``i`` grows around list ``i``, and the other topics stay free. This needs
    `vocabulary` or :class:`TopicVectorizer`.
label_weight : float, default=0.0
    Above 0, ``fit(X, y)`` also shapes the topics to predict `y`, in which -1 marks an
    unlabelled document. At 0, `y` is ignored.
device : str, default="auto"
    Where to train: "cpu", "cuda", "cuda:1", or "auto" for CUDA if there is one. `transform`
    runs on the CPU, to which the model moves when it is read, pickled or saved.
distributed : bool, default=False
    Train one model across the ranks of torch.distributed. Each passes its own shard as `X`.
checkpoint : path, default=None
    A file in which `fit` saves its progress, and from which the same call resumes.
checkpoint_every : int, default=200
    Steps between checkpoints.
callbacks : list of skorch callbacks, default=None
    Shallow copies run, and are in ``net_.callbacks_``, so a writer or list that you gave one
    gets its records. No documents are held out: monitor "train_loss", and score with
    ``on_train=True``. A rate that they set, or a weight that they froze, ends with them.
warm_start : bool, default=False
    Whether `fit` continues from the fitted model.
verbose : int, default=0
    Above 0, show a progress bar.
random_state : int, NumPy random generator or None, default=None
    With an integer, fits on the same kind of CPU with the same number of threads are identical.
    On CUDA they are only alike. Global generators are never used."""

_ATTRIBUTES = """\
components_ : ndarray of shape (n_components, n_words)
    Each topic's word distribution: positive, and summing to 1.
n_components_ : int
    Number of topics: `n_components`, or the one that "auto" chose.
topic_prior_ : ndarray of shape (n_components,)
    Each topic's share of the documents that were learned from. An added topic begins with at
    least the mean share.
topic_names_ : list of str or None
    Each topic's name from :func:`sktopics.editing.rename_topics`, or None.
topic_origins_ : list of list of int
    For each topic, the numbers that its sources had before any edit. An added topic has none.
edits_ : list of dict
    In order, each ``"edit"`` that changed the topics, with the new numbers that each topic
    ``"became"``.
vocabulary_ : ndarray of shape (n_words,) or None
    The word of each column, if known.
label_classes_ : ndarray
    The labels met in `y`. Only with `label_weight` above 0.
n_iter_ : int
    Epochs so far. Each `partial_fit` is one.
loss_curve_ : list of float
    The mean training loss of each epoch.
net_ : skorch.NeuralNet
    The net that was trained. Its insides may change between releases.
n_features_in_ : int
    Number of columns seen in `fit`.
feature_names_in_ : ndarray of shape (n_words,)
    Column names seen in `fit`. Only if `X` had them."""


def fill_docstring(docstring: str | None, defaults: dict[str, Any]) -> str | None:
    """Return the docstring with the shared sections in place of `$parameters` and `$attributes`.

    `defaults` are the model's own, for the parameters whose default differs between models.
    """
    if not docstring:  # as under `python -OO`
        return docstring
    parameters = Template(_PARAMETERS).substitute(defaults)
    template = Template(inspect.cleandoc(docstring))
    return template.safe_substitute(parameters=parameters, attributes=_ATTRIBUTES)
