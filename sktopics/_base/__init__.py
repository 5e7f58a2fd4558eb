"""Plumbing that knows nothing of topics: files, checks of arguments, progress and compiling."""
