"""Where a network starts: the corpus's spectrum, its clusters, word vectors and first weights."""
