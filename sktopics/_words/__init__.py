"""Rules on the text of a document: markup, scripts, words, lemmas, lines and personal details."""
