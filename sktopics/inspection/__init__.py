"""Tables that explain the topics of any fitted model. Topic k is row k of `components_`."""

from sktopics.inspection._changes import changes, new_subjects
from sktopics.inspection._documents import document_table, top_documents
from sktopics.inspection._explanation import explain_document
from sktopics.inspection._group_words import words_by_group
from sktopics.inspection._pieces import pair_table, passage_table
from sktopics.inspection._prevalence import prevalence
from sktopics.inspection._regressions import drivers, effects, trends
from sktopics.inspection._topics import relevant_words, topic_table

__all__ = [
    "changes",
    "document_table",
    "drivers",
    "effects",
    "explain_document",
    "new_subjects",
    "pair_table",
    "passage_table",
    "prevalence",
    "relevant_words",
    "top_documents",
    "topic_table",
    "trends",
    "words_by_group",
]
