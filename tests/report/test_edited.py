import numpy as np

from sktopics.editing import merge_topics
from sktopics.report import TopicReport
from tests.planted import blocks, words
from tests.report.test_report import data_of


def test_the_report_of_an_edited_model_agrees_with_predict(make):
    model = make(6).fit(blocks(480, k=6, length=8, noise=0.4)[0], vocabulary=words(6))
    model = merge_topics(model, [[0, 1, 2, 3]])
    documents = blocks(150, k=6, length=8, noise=0.9, seed=1)[0]
    predicted = model.predict(documents)
    largest = model.transform(documents).argmax(axis=1)
    assert np.any((predicted != largest) & (predicted >= 0))

    texts = [f"text{row}" for row in range(150)]
    report = TopicReport(model, documents, texts=texts, n_documents=150)
    for topic in data_of(report)["topics"]:
        members = np.flatnonzero(predicted == topic["number"])
        assert topic["documents"] == len(members)
        assert sorted(int(example["id"]) for example in topic["examples"]) == members.tolist()
