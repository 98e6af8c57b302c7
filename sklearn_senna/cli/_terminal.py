from .._utils.terminal import printable, write

__all__ = ["printable", "write"]
