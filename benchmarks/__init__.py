"""Accuracy, speed and memory on real corpora. Run ``python -m benchmarks --help``."""
