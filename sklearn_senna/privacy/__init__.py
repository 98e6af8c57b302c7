"""Hide personal details in texts and records."""

from ._pseudonyms import restore
from ._redactor import Redactor, redact
from ._stream import RedactionStream

__all__ = ["RedactionStream", "Redactor", "redact", "restore"]
