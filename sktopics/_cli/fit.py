"""`sktopics fit`: from a file of documents to a model, tables and a report."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from sktopics import TopicVectorizer
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.refitted import with_refits
from sktopics._cli.answers import read_variables
from sktopics._cli.findings import Findings
from sktopics._cli.formats import check_file_name
from sktopics._cli.inputs import make_model, read_inputs
from sktopics._cli.labels import labels_to_learn, learn_classes
from sktopics._cli.output import say
from sktopics._cli.results import claim_results, write_results
from sktopics._cli.subjects import seem_to_hold_several_subjects
from sktopics._cli.words import describe_words, make_vectorizer, split_words
from sktopics._estimators.classifier.labels import training_classes
from sktopics._estimators.classifier.topics import topics_for
from sktopics._fit.devices import resolve_device
from sktopics.embeddings import WordVectors, encode_documents
from sktopics.evaluation import topic_stability

_N_REFITS = 10  # for --with-refits

_ENCODER_OPTIONS = ("encoder_cache", "max_encoded", "encoder_prompt", "trust_remote_code")


def run(options: Namespace) -> None:
    """Run the command."""
    own_files = [options.file, options.stop_words, options.keep_words]
    claim_results(options, own_files, options.sentences)
    _check_options(options)
    model = _make_text_model(options)
    inputs = read_inputs(options)
    documents = inputs.documents
    if not any(documents.texts):
        raise ValueError("Every document is empty. Choose another column with --text-column.")
    labels = labels_to_learn(documents, options)
    variables = read_variables(options, documents)

    prepared = model.prepare(documents.texts)
    describe_words(options, prepared)
    settings = {"language": options.language}
    n_topics = _count_topics(options, prepared.counts, labels)
    vectors = None
    if options.encoder:
        vectors = _encode(options, prepared.readable_rows())
        settings["encoder"] = options.encoder
    model.set_params(model__n_components=n_topics).fit(prepared, document_embeddings=vectors)
    if n_topics == "auto":
        settings["number of topics"] = f"{model.n_components_}, chosen by the fit"
        say(
            options, f"Chose {model.n_components_} topics. For broader or finer ones, set --topics."
        )
    # Neither the refits nor those who load the model should get progress bars.
    for step in (model.model, model.model_, model.vectorizer, model.vectorizer_):
        step.set_params(verbose=0)

    stability = None
    if options.stability:
        counts = prepared.for_fit().counts
        stability = topic_stability(model.model_, counts, **_refit_options(options))
    corpus = read_corpus(model, prepared).sampled_with(variables.cluster, variables.weights)
    if options.refit_intervals:
        corpus = with_refits(corpus, _N_REFITS, **_refit_options(options))
    learned = model if labels is None else learn_classes(options, model, corpus, documents, labels)
    findings = Findings(learned, corpus, inputs, labels, variables.outcome, settings, stability)
    write_results(options, replace(findings, has_new_classes=labels is not None))
    is_plain = model.split is None and labels is None
    if is_plain and not options.quiet and seem_to_hold_several_subjects(corpus, documents.texts):
        say(
            options,
            "These texts seem to be about several things each. Add --sentences to find those "
            "subjects, and the share of the texts that mention each.",
        )


def _check_options(options: Namespace) -> None:
    """Refuse, before the long steps, options that cannot work."""
    if options.encoder_cache:
        check_file_name(options.encoder_cache, [".npz"])
    if not options.encoder and any(getattr(options, name) for name in _ENCODER_OPTIONS):
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in _ENCODER_OPTIONS)
        raise ValueError(f"The options {flags} need an --encoder.")
    if options.sentences and (options.split or options.passage_words):
        raise ValueError(
            "--sentences cannot go with --split or --passage-words. Choose sentences for feedback, "
            "and passages for long texts."
        )
    resolve_device(options.device)


def _make_text_model(options: Namespace) -> TopicVectorizer:
    """Return the unfitted model that the options describe, but for its number of topics."""
    verbose = int(not options.quiet)
    topics = make_model(options.model, options)
    topics.set_params(random_state=options.random_state, verbose=verbose)
    if options.seed_words:
        seed_words = [split_words(text) for text in options.seed_words]
        if not all(seed_words):
            raise ValueError(
                '--seed-words needs at least one word, as in --seed-words "film,actor".'
            )
        topics.set_params(seed_words=seed_words)
    if options.embeddings:
        if "embeddings" not in topics.get_params():
            raise ValueError("Only NSTM uses word vectors. Add --model nstm, or drop --embeddings.")
        topics.set_params(embeddings=WordVectors.from_file(options.embeddings))
    model = TopicVectorizer(topics, make_vectorizer(options).set_params(verbose=verbose))
    if options.sentences:
        model.set_params(split="sentences")
    if options.split or options.passage_words:
        model.set_params(
            split="passages", passage_words=options.passage_words or model.passage_words
        )
    return model


def _refit_options(options: Namespace) -> dict[str, Any]:
    return {
        "n_jobs": options.jobs,
        "random_state": options.random_state % 2**32,  # NumPy's legacy generator takes no more.
        "progress": not options.quiet,
    }


def _count_topics(options: Namespace, counts: Any, labels: np.ndarray | None) -> int | str:
    """Return `--topics` if it can work. Without it, a number that suits any classes, or "auto"."""
    n_seeded = len(options.seed_words or ())
    if options.topics is None and labels is not None:
        classes, _ = training_classes(labels, len(labels), unlabelled=())
        return max(topics_for(len(classes), counts.shape[0]), n_seeded + 1)
    if options.topics in (None, "auto"):
        return "auto"
    if options.topics < n_seeded:
        raise ValueError(f"{n_seeded} lists of --seed-words need --topics {n_seeded} or more.")
    n_with_words = np.count_nonzero(counts.getnnz(axis=1))
    if options.topics > n_with_words:
        raise ValueError(
            f"--topics {options.topics} is more than the {n_with_words:,} document(s) with words, "
            "and a topic needs documents of its own. Split long texts into passages with "
            "--split, or lower --topics."
        )
    return int(options.topics)


def _encode(options: Namespace, texts: list[str]) -> np.ndarray:
    """Return the encoder's vectors for the texts, from its cache as far as that has them."""
    cache = options.encoder_cache or options.out / "vectors.npz"
    say(options, f"Encoding with {options.encoder}. The vectors are kept in {cache} for reuse.")
    limit = {"max_documents": options.max_encoded} if options.max_encoded else {}
    vectors = encode_documents(
        texts,
        options.encoder,
        cache=cache,
        progress=not options.quiet,
        device=options.device,
        prompt=options.encoder_prompt,
        trust_remote_code=options.trust_remote_code,
        **limit,
    )
    say(options, f"{np.isfinite(vectors[:, 0]).sum():,} of {len(texts):,} documents have a vector.")
    return vectors
