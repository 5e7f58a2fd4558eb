"""Matrices of word counts: sparse rows, weighting, copies, and words that come together."""
