"""Plumbing that knows nothing of taggers: parameters, messages, progress, files and threads."""
