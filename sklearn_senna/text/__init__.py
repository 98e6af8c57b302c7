"""Raw text to tokens, and to features of style. The public names are in ``sklearn_senna``."""

from ._style import StyleVectorizer
from ._tokenizer import Tokenizer

__all__ = ["StyleVectorizer", "Tokenizer"]
