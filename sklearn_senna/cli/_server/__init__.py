"""The web application of ``senna serve``."""
