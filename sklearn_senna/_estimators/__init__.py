"""Base classes and helpers that estimators of every kind share."""
