"""`sktopics fit`: from a file of documents to a model, two tables and a report."""

from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from tqdm import tqdm

import sktopics
from sktopics._cli.inputs import make_model, make_vectorizer, read_all, split_words
from sktopics._cli.output import (
    check_outputs,
    document_table,
    open_csv,
    print_topics,
    say,
    write_csv,
)
from sktopics._pipeline import split_model
from sktopics._unknown import vectorize
from sktopics._utils.files import atomic_path
from sktopics.embeddings import WordVectors
from sktopics.evaluation import sweep_topics, topic_stability
from sktopics.inspection import topic_table
from sktopics.inspection._modelled import run_model
from sktopics.inspection._refitted import with_refits
from sktopics.report import TopicReport

_RESULTS = ("model.sktopics", "topics.csv", "documents.csv", "report.html")
_N_REFITS = 10


def run(options: Namespace) -> None:
    """Run the command."""
    paths = [options.out / name for name in _RESULTS]
    check_outputs(paths, options, [options.file, options.stop_words])
    model = make_model(options.model, options)
    if options.embeddings and "embeddings" not in model.get_params():
        raise ValueError("Only NSTM uses word vectors. Add --model nstm, or drop --embeddings.")
    documents = read_all(
        options.file,
        options,
        group_column=options.group_column,
        date_column=options.date_column,
        date_format=options.date_format,
    )
    vectorizer = make_vectorizer(options, len(documents))
    counts, n_unknown = _count_words(vectorizer, documents.texts, options)

    model.set_params(random_state=options.random_state, verbose=int(not options.quiet))
    if options.seed_words:
        model.set_params(seed_words=_seed_words(options.seed_words, vectorizer))
    if options.embeddings:
        model.set_params(embeddings=WordVectors.from_file(options.embeddings))
    words, notes, stability = vectorizer.get_feature_names_out(), {}, None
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
        n_topics, notes = sweep.suggestion, {"number of topics": sweep.reason}
    else:
        n_topics = choose_topic_count(options, counts)
    model.set_params(n_components=n_topics).fit(counts, vocabulary=words, n_unknown=n_unknown)
    pipeline = make_pipeline(vectorizer, model.set_params(verbose=0))
    if options.stability:
        stability = topic_stability(model, counts, **refits)

    corpus = run_model(split_model(pipeline), counts, n_unknown)
    running = {name: value for name, value in refits.items() if name != "vocabulary"}
    corpus = with_refits(corpus, _N_REFITS * options.refit_intervals, **running)

    say(options, "Writing the results.")
    topics = topic_table(pipeline, corpus, stability=stability)
    name = options.file.absolute().name
    report = TopicReport(
        pipeline,
        corpus,
        title=options.title or f"Topics in {Path(name.removesuffix('.gz')).stem}",
        texts=documents.texts,
        ids=documents.ids,
        groups=documents.groups,
        dates=documents.dates,
        stability=stability,
        settings={
            "source": name,
            "text column": ", ".join(documents.text_columns),
            "language": options.language,
            **notes,
        },
    )
    options.out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:  # No earlier result is replaced until all four are written.
        scratch = [stack.enter_context(atomic_path(path)) for path in paths]
        sktopics.save(pipeline, scratch[0])
        with open_csv(scratch[1]) as file:
            write_csv(topics.reset_index(), file)
        with open_csv(scratch[2]) as file:
            write_csv(document_table(corpus, documents), file)
        report.write_html(scratch[3])
    print_topics(topics)
    if n_unplaced := int((~corpus.has_topic).sum()):
        say(options, f"The shares leave out {n_unplaced:,} document(s) that fit no topic.")
    say(options, f"Wrote {', '.join(_RESULTS)}. Open {paths[3]} in a browser.")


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
            "and a topic needs documents of its own. Split long texts into passages of a few "
            "hundred words, or lower --topics."
        )
    return int(options.topics)


def _count_words(
    vectorizer: CountVectorizer, texts: list[str], options: Namespace
) -> tuple[Any, Any]:
    if not any(texts):
        raise ValueError("Every document is empty. Choose another column with --text-column.")
    with tqdm(texts, "Counting words", unit=" documents", disable=options.quiet) as progress:
        try:
            counts, n_unknown = vectorize(vectorizer, progress, fit=True)
        except ValueError as error:
            raise ValueError(
                f"No word is left after dropping stop words and those in fewer than "
                f"{vectorizer.min_df} documents or in most. Check --text-column and --language, "
                "or lower --min-df."
            ) from error
    n_empty = int((counts.getnnz(axis=1) == 0).sum())
    empty = f" {n_empty:,} document(s) have none of them, and get no topic." if n_empty else ""
    say(options, f"Kept {counts.shape[1]:,} distinct words.{empty}")
    return counts, n_unknown


def _seed_words(lists: list[str], vectorizer: CountVectorizer) -> list[list[str]]:
    """Spell the words as the vocabulary does. The model names any that it does not know."""
    analyze = vectorizer.build_analyzer()
    seeds = [[f for word in split_words(text) for f in analyze(word) or [word]] for text in lists]
    if not all(seeds):
        raise ValueError('--seed-words needs at least one word, as in --seed-words "film,actor".')
    return [list(dict.fromkeys(words)) for words in seeds]
