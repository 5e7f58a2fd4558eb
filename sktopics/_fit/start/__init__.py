"""Compute the first weights of a network from a sample of the corpus.

`start.Start` runs the steps. `spectrum` embeds the documents by an SVD, and `clustering` groups
them, with the help of `kmeans` and `merging`. `regrouping` groups short documents again, by their
neighbours. The result is a `clusters.Clusters`, which `weights` turns into the weights of an
encoder. `vectors` derives word vectors for a model that needs them. Before all that, `number`
chooses how many topics there are, if the user did not.
"""
