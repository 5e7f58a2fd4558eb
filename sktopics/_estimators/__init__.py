"""The scikit-learn estimators, which join the corpus, a network and the training loop."""
