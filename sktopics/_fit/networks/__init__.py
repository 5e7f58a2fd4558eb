"""Layers, priors, losses, and the base class of every model's network."""
