"""The scikit-learn estimators, and the code that finds a topic model inside any wrapper."""
