"""Model files: writing, reading and describing them, their formats, and the ready models."""
