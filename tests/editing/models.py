"""Builders of small seeded models.

Edits, readouts and fit scores are the same code for both models. So most of their tests use one,
and those that reach into the network (its decoder, its embeddings, further training) use both.
"""

from sktopics import NSTMTransformer, S2WTMTransformer

DEFAULTS = {"max_iter": 5, "random_state": 0, "device": "cpu"}


def s2wtm(n_components=4, **params):
    return S2WTMTransformer(n_components, **DEFAULTS | params)


def nstm(n_components=4, **params):
    return NSTMTransformer(n_components, **DEFAULTS | params)
