"""A classifier that learns from unlabelled documents too, through their topics."""
