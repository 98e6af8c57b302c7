"""Unlabelled text, read from disk as often as it is needed."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from .._utils.messages import line_error
from .._utils.text_files import stream_lines
from .._utils.types import FilePath

# As in column files, a no-break space belongs to its token.
_TOKEN = re.compile(r"[^ \t]+")
_LONGEST_LINE = 2**18
_LONGEST_WORD = 2**22


def text_files(path: FilePath) -> list[Path]:
    """Give a file, or the files in a folder that are not hidden."""
    if Path(path).is_dir():
        return sorted(p for p in Path(path).iterdir() if p.is_file() and p.name[0] != ".")
    if not Path(path).exists():
        raise FileNotFoundError(f"there is no file or folder {os.fspath(path)}.")
    if not Path(path).is_file():
        raise ValueError(f"{os.fspath(path)} can be read only once; save its text to a file.")
    return [Path(path)]


class TextCorpus:
    r"""The sentences of text files, one a line. Each pass over it reads them from disk anew.

    So that memory stays bounded, a line of over 262,144 characters becomes several sentences,
    parted at spaces. With a ``tokenizer``, a stretch that long with no space is parted anywhere;
    without one, a word of over 4,194,304 characters is refused.

    Parameters
    ----------
    paths : path, or iterable of paths
        Files, gzipped if their names end in ``.gz``. A folder stands for the files directly in
        it that are not hidden, in the order of their names.
    encoding : str, default="utf-8"
        The files' encoding.
    tokenizer : callable, optional
        Turns a line into a list of tokens; ``list`` gives characters. By default tokens are
        separated by spaces and tabs. Blank lines are skipped.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "notes.txt").write_text("Orla left .\n\nShe came back .\n")
    ...     list(TextCorpus(folder))
    [['Orla', 'left', '.'], ['She', 'came', 'back', '.']]
    """

    def __init__(
        self,
        paths: FilePath | Iterable[FilePath],
        *,
        encoding: str = "utf-8",
        tokenizer: Callable[[str], list[str]] | None = None,
    ) -> None:
        given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        self.paths = [file for path in given for file in text_files(path)]
        if not self.paths:
            raise ValueError(f"there are no files in {paths!r}; name at least one.")
        if not (tokenizer is None or callable(tokenizer)):
            raise ValueError(f"tokenizer must be a function of a line of text, not {tokenizer!r}.")
        self.encoding = encoding
        self.tokenizer = tokenizer

    def __iter__(self) -> Iterator[list[str]]:
        split = self.tokenizer or _TOKEN.findall
        for path in self.paths:
            yield from map(split, filter(str.strip, self._lines(path)))

    def _lines(self, path: Path) -> Iterator[str]:
        """Give a file's lines, with an overlong one cut at spaces."""
        rest, number = "", 1
        for piece in stream_lines(path, self.encoding, _LONGEST_LINE):
            line, rest = rest + piece, ""
            if len(piece) == _LONGEST_LINE and not piece.endswith("\n"):
                cut = max(line.rfind(" "), line.rfind("\t")) + 1
                if cut or not self.tokenizer:
                    line, rest = line[:cut], line[cut:]
            if len(rest) > _LONGEST_WORD:
                raise line_error(
                    path,
                    number,
                    f"over {_LONGEST_WORD:,} characters have no space between them. For text "
                    "that is written so, pass a tokenizer, such as tokenizer=list.",
                )
            number += piece.endswith("\n")
            yield line.rstrip("\n")
        yield rest

    def __repr__(self) -> str:
        return f"TextCorpus({list(map(str, self.paths))})"
