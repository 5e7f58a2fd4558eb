"""Compute the training targets: how well each document fits the other documents of each topic.

`teacher.Teacher` gives the scores. `leave_out` holds its inner loop, and `embedding_scores` adds
what a sentence encoder's vectors tell.
"""
