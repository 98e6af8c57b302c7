"""Lists of terms, and of labels for Label Studio."""

from collections.abc import Iterable
from xml.sax.saxutils import quoteattr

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


def label_studio_config(
    labels: Iterable[object], *, label_key: str = "label", choice: str | None = None
) -> str:
    """Give a labelling configuration for Label Studio, which refuses labels that it lacks.

    Parameters
    ----------
    labels : iterable
        The model's labels.
    label_key : str, default="label"
        The control's name, as the tasks have it.
    choice : {"single", "multiple"}, optional
        For a classifier, how many labels a text may have. By default they mark spans.

    Examples
    --------
    >>> print(label_studio_config(["PER"]))
    <View>
      <Labels name="label" toName="text">
        <Label value="PER"/>
      </Labels>
      <Text name="text" value="$text"/>
    </View>
    """
    item, mode = ("Choice", f" choice={quoteattr(choice)}") if choice else ("Label", "")
    lines = [
        "<View>",
        f'  <{item}s name={quoteattr(label_key)} toName="text"{mode}>',
        *(f"    <{item} value={quoteattr(str(label))}/>" for label in labels),
        f"  </{item}s>",
        '  <Text name="text" value="$text"/>',
        "</View>",
    ]
    return "".join(f"{line}\n" for line in lines)
