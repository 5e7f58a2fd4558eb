"""Layers, priors, and the network and loss of each model."""
