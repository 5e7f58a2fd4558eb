"""Define the models' networks, and the layers, priors and losses that they are built from.

`network.TopicNetwork` is the base class. `s2wtm` and `nstm` hold one network each.
"""
