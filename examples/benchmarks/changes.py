"""Check `changes` and `new_subjects` on random halves of a corpus, and time the results.

The earlier texts are always those of the fit, which is the harder case.
"""

import subprocess
import sys
import time
import warnings
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from answers import each_model, show_means
from common import held_file, main, read_lines
from several_subjects import text_model

from sktopics._analysis.changes import Comparison
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.snapshots import take_snapshot
from sktopics.editing import add_topics
from sktopics.inspection import changes, new_subjects

REQUESTS = ["feedback/banking77", "feedback/clinc150"]
N_LATER = 1100

# The command, which at its end prints when it began to write its results, and when it had done so.
TIMED_FIT = """
import time
from sktopics._cli import fit, main
def timed(*arguments, write_results=fit.write_results):
    begun = time.time()
    write_results(*arguments)
    print(begun, time.time())
fit.write_results = timed
main()
"""


def shuffled(corpus, seed):
    if corpus.startswith("lounges"):
        table = pd.read_csv(held_file("feedback/lounges.csv.gz")).rename(
            columns={"content": "text"}
        )
    else:
        table = read_lines(corpus)
    return table.sample(frac=1, random_state=seed)


def false_alarms(args):
    """How often anything is called a change, or new, where the texts were split at random."""
    corpora = [*REQUESTS, "lounges by sentence", "lounges", "raw/tagmynews_part", "raw/reuters"]
    for corpus in args.corpora or corpora:
        rows = []
        split = "sentences" if corpus.endswith("sentence") else None
        for name, seed in each_model(args):
            texts = shuffled(corpus, seed)["text"].tolist()
            for n_fitted in (400, 1100):
                model = text_model(name, 20, seed, split).fit(texts[:n_fitted])
                before = read_corpus(model, texts[:n_fitted])
                after = read_corpus(model, texts[n_fitted : n_fitted + N_LATER])
                snapshot = take_snapshot(before, before.choose_count("auto"), 0.95)
                comparison = Comparison.of(snapshot, after, 0.95)
                figures = {
                    "any_change": (comparison.tabulate_topics()["direction"] != "unclear").any(),
                    "more_without_topic": comparison.tabulate_no_topic()["direction"][0] == "up",
                    "any_new_subject": not new_subjects(model, after).empty,
                }
                rows.append({"corpus": corpus, **figures})
        show_means(rows, "corpus")


def planted(args):
    """A known subject that triples, and two new ones with 70 texts each among 1,200."""
    for corpus in args.corpora or REQUESTS:
        rows = []
        for name, seed in each_model(args):
            table = shuffled(corpus, seed)
            labels = np.random.default_rng(seed).permutation(table["label"].unique())
            known = table[table["label"].isin(labels[2:32])]
            before, after, spare = known[:2000], known[2000:3200], known[3200:]
            model = text_model(name, 30, seed).fit(before["text"])

            commonest = spare["label"].value_counts().index[0]
            growing = after[after["label"] == commonest]
            risen = pd.concat([after, *[growing] * 2], ignore_index=True)
            # The copies stand for other people's texts.
            found = changes(model, before["text"], risen["text"], cluster=risen.index)
            topic = pd.Series(model.predict(growing["text"])).mode()[0]

            new = table[table["label"].isin(labels[:2])].groupby("label").head(70)
            mixed = pd.concat([after, new], ignore_index=True)
            subjects = new_subjects(model, mixed["text"])
            named = {mixed["label"][positions].mode()[0] for positions in subjects["positions"]}
            edited = add_topics(model, mixed["text"], max(len(subjects), 1))
            figures = {
                "rise_found": found["direction"][topic] == "up",
                "new_found": len(named & set(labels[:2])) / 2,
                "false_subjects": len(named - set(labels[:2])),
                "new_texts_placed": np.mean(edited.predict(new["text"]) >= 30),
                "old_texts_moved": np.mean(
                    edited.predict(after["text"]) != model.predict(after["text"])
                ),
            }
            rows.append({"corpus": corpus, **figures})
        show_means(rows, "corpus")


def writing(args):
    """The seconds that the results add to `sktopics fit` on the raw 20 Newsgroups posts."""
    file = held_file("raw/20news.jsonl.gz")
    for _ in range(args.seeds):
        with TemporaryDirectory() as folder:
            start = time.time()
            line = [sys.executable, "-c", TIMED_FIT, "fit", file, "--out", folder, "--quiet"]
            printed = subprocess.run(line, check=True, capture_output=True, text=True).stdout
        begun, ended = (float(seconds) for seconds in printed.split()[-2:])
        before, results = begun - start, ended - begun
        print(f"{before:.1f} s, and {results:.1f} s for the results: {results / before:.0%}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "These documents seem|The vocabulary lacks")
    main(__doc__, false_alarms, planted, writing)
