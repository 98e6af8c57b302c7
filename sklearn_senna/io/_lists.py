"""Lists of terms."""

from .._utils.text_files import unpacked_name
from .._utils.types import FilePath
from . import _entries


def read_terms(
    path: FilePath, *, label: str | None = None, encoding: str = "utf-8"
) -> dict[str, list[str]]:
    r"""Read a file with a term on each line, as :class:`~sklearn_senna.RuleTagger` takes them.

    Parameters
    ----------
    path : path
        The file.
    label : str, optional
        By default what follows a tab on each line, or else the file's name in capitals.
    encoding : str, default="utf-8"
        Of the file.

    Returns
    -------
    dict
        The terms by label.

    Examples
    --------
    >>> read_terms("boats.txt")  # doctest: +SKIP
    {'BOATS': ['Grey Heron']}
    """
    terms: dict[str, list[str]] = {}
    for _, term, given in _entries.read_terms(path, encoding, label):
        terms.setdefault(given or unpacked_name(path).stem.upper(), []).append(str(term))
    return terms
