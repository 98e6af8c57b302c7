"""A slow tagger teaches a fast one."""

from ._distill import distill
from ._student import default_student

__all__ = ["default_student", "distill"]
