"""Tokens and tags to integer arrays, and back."""
