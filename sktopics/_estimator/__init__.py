"""The scikit-learn face that all models share, and the fit behind it."""
