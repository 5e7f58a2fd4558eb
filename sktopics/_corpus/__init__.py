"""What is computed from the corpus itself, before and after a network trains."""
