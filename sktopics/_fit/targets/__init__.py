"""Compute the training targets: how well each document fits the other documents of each topic.

`teacher.Teacher` gives the scores. `leave_out` holds its inner loop, and `neighbour_scores` adds
what a document's nearest neighbours tell.
"""
