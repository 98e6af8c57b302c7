"""Raw text to tokens. The public names are in ``sklearn_senna``."""

from ._tokenizer import Tokenizer

__all__ = ["Tokenizer"]
