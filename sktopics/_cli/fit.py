"""`sktopics fit`: from a file of documents to a model, two tables and a report."""

from argparse import Namespace
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopics._analysis.corpus import run_model
from sktopics._analysis.refitted import with_refits
from sktopics._base.progress import progress_bar
from sktopics._cli.formats import check_file_name
from sktopics._cli.inputs import make_model, read_with_groups
from sktopics._cli.labels import Labels
from sktopics._cli.output import say
from sktopics._cli.passages import Rows
from sktopics._cli.results import claim_results, write_results
from sktopics._cli.words import make_analyzer, make_vectorizer, split_words
from sktopics._estimators.classifier.estimator import topics_for
from sktopics._estimators.unknown_words import vectorize
from sktopics._estimators.vectorizer import readable
from sktopics._estimators.wrappers import split_model
from sktopics._fit.devices import resolve_device
from sktopics.embeddings import WordVectors, encode_documents
from sktopics.evaluation import sweep_topics, topic_stability

_N_REFITS = 10
_PASSAGE_WORDS = 200
_ENCODER_OPTIONS = ("encoder_cache", "max_encoded", "encoder_prompt", "trust_remote_code")


def run(options: Namespace) -> None:
    """Run the command."""
    claim_results(options, [options.file, options.stop_words])
    if options.encoder_cache:
        check_file_name(options.encoder_cache, [".npz"])
    model = make_model(options.model, options)
    if options.embeddings and "embeddings" not in model.get_params():
        raise ValueError("Only NSTM uses word vectors. Add --model nstm, or drop --embeddings.")
    if not options.encoder and any(getattr(options, name) for name in _ENCODER_OPTIONS):
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in _ENCODER_OPTIONS)
        raise ValueError(f"The options {flags} need an --encoder.")
    resolve_device(options.device)  # A wrong device is refused before the long steps.
    documents = read_with_groups(options)
    if not any(documents.texts):
        raise ValueError("Every document is empty. Choose another column with --text-column.")
    labels = Labels.read(documents, options)
    analyzer = make_analyzer(options, documents.texts)
    n_words = options.passage_words or _PASSAGE_WORDS * options.split
    rows = Rows.of(documents, analyzer, n_words)
    vectorizer = make_vectorizer(options, analyzer, len(rows.units))
    if n_words:
        say(options, f"Cut them into {len(rows.units):,} passages, which count as the documents.")
    counts, n_unknown = _count_words(vectorizer, rows.units.texts, options)
    if n_words:
        vectorizer.passage_words_ = n_words

    model.set_params(random_state=options.random_state, verbose=int(not options.quiet))
    if options.seed_words:
        model.set_params(seed_words=_seed_words(options.seed_words, vectorizer))
    if options.embeddings:
        model.set_params(embeddings=WordVectors.from_file(options.embeddings))
    words, stability = vectorizer.get_feature_names_out(), None
    notes = {"language": options.language}
    refits = {
        "vocabulary": words,
        "n_jobs": options.jobs,
        "random_state": options.random_state % 2**32,
        "progress": not options.quiet,
    }
    if options.topics == "auto":
        say(options, "Trying numbers of topics on two halves of the documents.")
        sweep = sweep_topics(model, counts, **refits)
        say(options, str(sweep))
        n_topics, notes["number of topics"] = sweep.suggestion, sweep.reason
    else:
        n_topics = choose_topic_count(options, counts)
        if labels and options.topics is None:
            n_topics = max(n_topics, topics_for(len(labels.classes), counts.shape[0]))
    known = {"vocabulary": words, "n_unknown": n_unknown}
    if options.encoder:
        known["document_embeddings"] = _encode(options, readable(vectorizer, rows.units.texts))
        notes["encoder"] = options.encoder
    model.set_params(n_components=n_topics).fit(counts, **known)
    pipeline = make_pipeline(vectorizer, model.set_params(verbose=0))
    if options.stability:
        stability = topic_stability(model, counts, **refits)

    corpus = run_model(split_model(pipeline), counts, n_unknown)
    running = {name: value for name, value in refits.items() if name != "vocabulary"}
    corpus = with_refits(corpus, _N_REFITS * options.refit_intervals, **running)

    write_results(options, pipeline, corpus, rows, notes, labels, stability)


def choose_topic_count(options: Namespace, counts: Any) -> int:
    """Return `--topics`, or else one topic for every 20 documents, from 2 up to 20."""
    n_seeded = len(options.seed_words or ())
    if options.topics is None:
        return max(2, min(20, counts.shape[0] // 20), n_seeded + 1)
    if options.topics < n_seeded:
        raise ValueError(f"{n_seeded} lists of --seed-words need --topics {n_seeded} or more.")
    if options.topics > (n_documents := int((counts.sum(axis=1) > 0).sum())):
        raise ValueError(
            f"--topics {options.topics} is more than the {n_documents:,} document(s) with words, "
            "and a topic needs documents of its own. Split long texts into passages with "
            "--split, or lower --topics."
        )
    return int(options.topics)


def _count_words(
    vectorizer: CountVectorizer, texts: list[str], options: Namespace
) -> tuple[Any, Any]:
    progress = progress_bar(texts, desc="Counting words", unit=" documents", disable=options.quiet)
    with progress:
        try:
            counts, n_unknown = vectorize(vectorizer, progress, fit=True)
        except ValueError as error:
            raise ValueError(
                f"No word is left after dropping stop words and those in fewer than "
                f"{vectorizer.min_df} documents or in most. Check --text-column and --language, "
                "lower --min-df, or add --keep-boilerplate."
            ) from error
    n_empty = int((counts.getnnz(axis=1) == 0).sum())
    empty = f" {n_empty:,} document(s) have none of them, and get no topic." if n_empty else ""
    say(options, f"Kept {counts.shape[1]:,} distinct words.{empty}")
    return counts, n_unknown


def _encode(options: Namespace, texts: list[str]) -> np.ndarray:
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


def _seed_words(lists: list[str], vectorizer: CountVectorizer) -> list[list[str]]:
    """Spell the words as the vocabulary does. The model names any that it does not know."""
    analyze = vectorizer.build_analyzer()

    def forms(word: str) -> list[str]:
        lemmas, written = analyze(word), word.lower()  # "WHO" alone is a stop word
        is_own = written in vectorizer.vocabulary_ and not (word.islower() and lemmas)
        return [written] if is_own else lemmas or [word]

    seeds = [[form for word in split_words(text) for form in forms(word)] for text in lists]
    if not all(seeds):
        raise ValueError('--seed-words needs at least one word, as in --seed-words "film,actor".')
    return [list(dict.fromkeys(words)) for words in seeds]
