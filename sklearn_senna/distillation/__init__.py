"""A slow tagger teaches a fast one."""

from ._distill import distill

__all__ = ["distill"]
