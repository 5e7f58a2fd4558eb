"""The training targets: how well each document fits the other documents of each topic."""
