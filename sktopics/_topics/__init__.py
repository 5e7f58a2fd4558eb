"""A fitted model as plain values: its weights, words, edits and fit scores."""
