"""Tables that explain the topics of any fitted model. Topic k is row k of `components_`."""

from sktopics.inspection._documents import explain_document, top_documents
from sktopics.inspection._prevalence import prevalence
from sktopics.inspection._topics import relevant_words, topic_table

__all__ = ["explain_document", "prevalence", "relevant_words", "top_documents", "topic_table"]
