"""Write to standard output, escaping control characters that a terminal would act on."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Control characters but tab and line feed, and those that reorder the text around them.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Write control characters as JSON would."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def write(text: str) -> None:
    """Write to standard output, at once. A file or a pipe gets the text unchanged."""
    with naming_standard_output():
        sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
        sys.stdout.flush()


@contextmanager
def naming_standard_output() -> Iterator[None]:
    """Make an error in writing, such as a full disk, say where it arose."""
    try:
        yield
    except OSError as error:
        error.filename = "standard output"
        raise
