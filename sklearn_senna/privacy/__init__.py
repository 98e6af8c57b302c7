"""Hide personal details in texts and records."""

from ._redaction import redact

__all__ = ["redact"]
