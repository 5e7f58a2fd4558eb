"""Helpers that know nothing of topics, and import nothing from the other folders."""
