"""Read texts with a class each, or with several labels."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .._utils.messages import brief, counted, file_error, warn
from .._utils.parameters import AUTO, FLAG, STRING, check_argument, one_of
from .._utils.text_files import BYTE_ORDER_MARK, read_text, stream_lines, unpacked_name
from .._utils.types import FilePath, Json
from ..exceptions import Argument, InputError, InputWarning, Place, Reader
from ._annotations.documents import Record
from ._annotations.records import records_in_file
from ._corpus import text_files
from ._headings import find_column, matching_columns
from ._parquet import is_parquet
from ._reading import Reading
from ._report import Report, read_blocks
from ._sentence_rows import listed
from ._tables import Table, file_table, parquet_table

# A column or a key, by its name or position.
Column = str | int

_MOST_HEADING_WORDS = 3
_FAST_TEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


class _Example(NamedTuple):
    where: str
    text: Any
    label: Any  # a class, a list of labels, or None
    id: Any = None


def _position(names: Sequence[str], role: str, given: Column) -> int | None:
    """Find the name that is given, or for ``"auto"`` the most usual one for the role."""
    return next(iter(matching_columns(names, role, str(given))), None)


def _unnamed(role: str, names: Sequence[Any], where: Place | None = None) -> InputError:
    problem = f"none of {brief(list(names))} is known to hold the {role}."
    return InputError(problem, "Name the one that does with ", Argument(role), ".", where=where)


def _cells(table: Table, column: int) -> list[str]:
    """Give the filled cells of a column, as text."""
    cells = (row[column] for _, row in table.rows if len(row) > column)
    return [str(cell) for cell in cells if cell is not None]


def _is_indicator(table: Table, column: int) -> bool:
    values = set(map(str.lower, _cells(table, column)))
    return bool(values) and values <= {"0", "1", "0.0", "1.0", "true", "false"}


def _csv_table(
    path: FilePath, text: Column, label: Column, header: bool | str, encoding: str
) -> Table:
    """Read a CSV file, with a header if the caller or the names in it say that it has one."""

    def n_roles(cells: list[str]) -> int:
        if len(cells) < 2 or any(len(cell.split()) > _MOST_HEADING_WORDS for cell in cells):
            return 0
        roles = ("text", text), ("label", label)
        return sum(_position(cells, *role) is not None for role in roles)

    read = partial(file_table, path, encoding, None)
    table = read(bool(header), lambda cells: n_roles(cells) == 2)
    # One usual name makes a header only of the first row: below it, that may be a class.
    if header and n_roles(table.header) < 2:
        table = read(True, lambda cells: sum(map(bool, cells)) > 1)
        if header == "auto" and not n_roles(table.header) and not _has_unusual_header(table):
            table = read(False, bool)
    return table


def _has_unusual_header(table: Table) -> bool:
    """Tell a header from a first text: single words, found nowhere below, over longer texts."""
    columns = [_cells(table, column) for column in range(len(table.header))]
    n_words = max((len(heading.split()) for heading in table.header), default=0)
    if n_words > 2 or any(name in cells for name, cells in zip(table.header, columns, strict=True)):
        return False
    if n_words == 1 and any(
        10 * sum(" " in c for c in cells) > 9 * len(cells) for cells in columns
    ):
        return True
    if any(len(cells) > 3 * len(set(cells)) for cells in columns):
        raise file_error(
            table.name,
            f"{brief(table.header)} may be a header, or a text with a label that no other has.",
            *("Pass ", Argument("header", True), " or ", Argument("header", False), "."),
        )
    return False


def _find_columns(
    table: Table, text: Column, label: Column | Sequence[Column], id_column: int | None
) -> tuple[int, int | list[int]]:
    """Give the column of texts, and that of classes or else those of 0 and 1, one a label."""
    find: Any = partial(find_column, table.name, table.header)
    texts = find("text", text)
    if isinstance(label, str | int):
        labels = find("label", label)
    else:
        labels = [find("label", given) for given in label]
        if wrong := [column for column in labels if not _is_indicator(table, column)]:
            problem = f"of several columns of labels, {wrong[0]} holds more than 0 and 1."
            raise file_error(table.name, problem)
    others = [n for n in range(len(table.header)) if n not in (texts, labels, id_column)]
    if texts is None and len(table.header) == 2 and id_column is None:
        # Texts differ more than labels do, and are longer.
        texts = max(others, key=lambda n: (len(set(c := _cells(table, n))), len("".join(c))))
        others.remove(texts)
    if texts is not None and labels is None:
        flags = [column for column in others if _is_indicator(table, column)]
        # One 0/1 column among others is not taken for the label: another may hold the class.
        labels = others[0] if len(others) == 1 else flags if len(flags) > 1 else None
    if texts is None or labels is None:
        names = table.header if any(table.header) else range(len(table.header))
        raise _unnamed("text" if texts is None else "label", names, Place(table.name))
    return texts, labels


def _rejoin_spilled_texts(table: Table) -> None:
    """Mend the rows whose last column, the text, was cut at separators for want of quotes."""
    last = len(table.header) - 1
    spilled = [row for row in table.rows if any(row[1][last + 1 :])]
    for _, cells in spilled:
        cells[last:] = [f"{table.separator} ".join(filter(None, cells[last:]))]
    if spilled:
        problem = f"{counted(len(spilled), 'text')} spilled into further cells, now joined again."
        advice = "If those cells are no text, give their columns headings."
        warn(InputWarning(problem, advice, where=table.place(spilled[0][0])))


def _table_examples(
    table: Table, text: Column, label: Column | Sequence[Column], report: Report
) -> Iterator[_Example]:
    if not table.rows:
        return
    ids = _position(table.header, "id", "id")
    texts, labels = _find_columns(table, text, label, ids)
    if texts == len(table.header) - 1:
        _rejoin_spilled_texts(table)
    for number, cells in report.good(table.fitted, table.filled_rows()):
        if isinstance(labels, list):
            marked = (column for column in labels if str(cells[column])[0].lower() in "1t")
            found: Any = [table.header[column] or str(column) for column in marked]
        elif (found := listed(cells[labels])) is None:
            found = cells[labels]
        yield _Example(
            str(table.place(number)), cells[texts], found, None if ids is None else cells[ids]
        )


def _choices(task: Json) -> Any:
    """Give the classes of a Label Studio task's last annotation, or None."""
    done = [work for work in task.get("annotations") or () if not work.get("was_cancelled")]
    if not done:
        return None
    values = (result.get("value", {}) for result in done[-1].get("result", ()))
    return [choice for value in values for choice in value.get("choices", ())]


def _json_example(record: Record, text: Column, label: Column) -> _Example:
    """Take the text and its classes from a record, as the labelling tools write them too."""
    fields = record.fields
    if not isinstance(fields, Mapping):
        raise InputError(f"{brief(fields)} is no record with a text and a label.")
    if isinstance(fields.get("data"), Mapping) and label == "auto":
        fields = {"id": fields.get("id"), **fields["data"], "label": _choices(fields)}
    if label == "auto" and isinstance(fields.get("accept"), list):  # Prodigy's correction
        label = "accept"
    keys, values = list(map(str, fields)), list(fields.values())
    positions = [_position(keys, *r) for r in (("text", text), ("label", label), ("id", "id"))]
    if positions[0] is None:
        raise _unnamed("text", keys)
    content, found, name = (None if index is None else values[index] for index in positions)
    if isinstance(found, Mapping):  # Label Studio's choices, or spaCy's cats
        found = found.get("choices", [key for key, score in found.items() if score == 1])
    is_refused = fields.get("answer") in ("reject", "ignore")
    return _Example(record.where, content, None if is_refused else found, name)


def _fast_text_examples(path: FilePath, encoding: str, report: Report) -> Iterator[_Example]:
    for number, line in enumerate(read_blocks(path, encoding, report, by_line=True), 1):
        if line.strip():
            text = _FAST_TEXT_LABEL.sub("", line).strip().removeprefix(", ")
            yield _Example(f"{path}, line {number}", text, _FAST_TEXT_LABEL.findall(line) or None)


def class_folders(path: FilePath) -> list[Path]:
    """Give the folders in a folder, of which each may hold one class's texts."""
    entries = Path(path).iterdir() if Path(path).is_dir() else iter(())
    return sorted(entry for entry in entries if entry.is_dir() and entry.name[0] not in "._")


def _folder_examples(path: FilePath, encoding: str, report: Report) -> Iterator[_Example]:
    if not (folders := class_folders(path)):
        raise file_error(path, "it has no folders.", "Put each class's texts in one of its name.")
    for folder in folders:
        if inner := class_folders(folder):
            problem = f"it holds the folder {inner[0].name!r}, and not only texts."
            raise file_error(folder, problem, "Name the folder that holds one for each class.")
        yield from report.good(partial(_file_example, encoding=encoding), text_files(folder))


def _file_example(file: Path, encoding: str) -> _Example:
    """Read a text whose class is the name of its folder."""
    text = read_text(file, encoding).removeprefix(BYTE_ORDER_MARK)
    return _Example(str(file), text, file.parent.name)


def _examples(
    path: FilePath, text: Column, label: Any, header: bool | str, encoding: str, report: Report
) -> tuple[str, Iterable[_Example]]:
    """Say what kind of file it is, and give its texts."""
    if Path(path).is_dir():
        return "a folder a class", _folder_examples(path, encoding, report)
    if is_parquet(path):
        return "a table", _table_examples(parquet_table(path), text, label, report)
    first = next((line for line in stream_lines(path, encoding, 10_000) if line.strip()), "")
    is_json = unpacked_name(path).suffix in (".json", ".jsonl", ".ndjson")
    if is_json or re.match(r'\s*(\[\s*)?\{\s*"', first):
        if not isinstance(label, str):
            raise ValueError("in JSON, label is the name of one key.")
        read = partial(_json_example, text=text, label=label)
        return "JSON", report.each(read, records_in_file(path, encoding, report))
    if _FAST_TEXT_LABEL.search(first):
        return "fastText's format", _fast_text_examples(path, encoding, report)
    first_label = label if isinstance(label, str | int) else label[0]
    table = _csv_table(path, text, first_label, header, encoding)
    return "a table", _table_examples(table, text, label, report)


def _checked(example: _Example, separator: str | None) -> _Example:
    """Refuse what is no text or no class. Give a list of trimmed labels, or None for no answer."""
    where, text, label, name = example
    place = Place(item=where if name is None else f"{where} (id {brief(name)})")
    if not isinstance(text, str):
        raise InputError(f"the text is {brief(text)}.", "Fill it in.", where=place)
    if separator is not None and isinstance(label, str | None):
        label = [part for part in (label or "").split(separator) if part.strip()]
    if not isinstance(label, list | tuple):
        label = None if label is None or not str(label).strip() else [label]
    if not all(isinstance(member, str | int | float) for member in label or ()):
        problem = f"{brief(label)} is no class, nor a list of them."
        raise InputError(problem, "For spans, use ", Reader("annotations"), ".", where=place)
    label = label and [member.strip() if isinstance(member, str) else member for member in label]
    return _Example(where, text, label, where if name is None else name)


def _warn_of_joined_labels(path: FilePath, classes: Sequence[str]) -> None:
    """Notice a class such as "delay;rude", which may be two labels if a part of it recurs."""
    for separator in ";|,":
        parts = Counter(part.strip() for name in classes for part in name.split(separator))
        for name in classes:
            if separator in name and any(parts[part.strip()] > 1 for part in name.split(separator)):
                advice = "If it is several labels, pass ", Argument("label_separator", separator)
                problem = f"{brief(name)} is read as one class."
                warn(InputWarning(problem, *advice, ".", where=Place(os.fspath(path))))
                return


def _warn_of_like_labels(path: FilePath, classes: Sequence[str]) -> None:
    """Notice two classes that differ only in letter case, accents' form or a last dot."""
    by_look: dict[str, str] = {}
    for name in classes:
        look = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if (first := by_look.setdefault(look, name)) != name:
            problem = f"{first!a} and {name!a} are read as two classes."
            advice = "If they are one, spell them alike."
            warn(InputWarning(problem, advice, where=Place(os.fspath(path))))
            return


def read_labelled_texts(
    path: FilePath,
    *,
    text: Column = "auto",
    label: Column | Sequence[Column] = "auto",
    label_separator: str | None = None,
    header: bool | str = "auto",
    encoding: str = "utf-8",
    return_ids: bool = False,
    on_error: str = "raise",
) -> tuple[Any, ...]:
    r"""Read texts and their classes, for a classifier.

    Texts that nobody has labelled are left out, and counted in a warning.

    Parameters
    ----------
    path : str or path-like
        A CSV, TSV or Parquet file; JSON or JSON Lines, as doccano, Label Studio and Prodigy export
        them too; fastText's format; or a folder with one folder of text files for each class.
    text, label : str or int, default="auto"
        The columns or keys, where they do not have usual names. ``label`` may also list columns
        of 0 and 1, one for each label.
    label_separator : str, optional
        What parts several labels in one cell, such as ``"|"``.
    header : bool or "auto", default="auto"
        Whether a table has a header.
    return_ids : bool, default=False
        Whether to return ``ids`` too.
    encoding, on_error
        As for :func:`read_conll`. What may be left out is a text.

    Returns
    -------
    texts : list of str
        The texts.
    labels : list
        Each text's class. If any text has several labels, each has a list, for
        ``MultiLabelBinarizer``.
    ids : list
        Each record's ``"id"``, or else its place in the file. Only with ``return_ids=True``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "tickets.csv")
    >>> _ = path.write_text("Text;Label\nThe ferry is late;delay\nRefund me;money\n")
    >>> read_labelled_texts(path)
    (['The ferry is late', 'Refund me'], ['delay', 'money'])
    >>> folder.cleanup()
    """
    check_argument("label_separator", label_separator, one_of(None) | STRING)
    check_argument("header", header, AUTO | FLAG)
    report = Report(on_error, "text")
    layout, given = _examples(path, text, label, header, encoding, report)
    examples = report.good(partial(_checked, separator=label_separator), given)
    is_multilabel = any(len(example.label or ()) > 1 for example in examples)
    texts, labels, ids = [], [], []
    for example in examples:
        if example.label is None or not (example.label or is_multilabel):
            report.note(example.where, "text", "left out for having no label")
        else:
            texts.append(example.text)
            labels.append(example.label if is_multilabel else example.label[0])
            ids.append(example.id)
    if examples and not texts:
        advice = "If they are under an unusual key, name it with ", Argument("label"), "."
        raise file_error(path, "no text has a label.", *advice)
    report.warn()
    names = [name for example in examples for name in example.label or ()]
    classes = sorted({name for name in names if isinstance(name, str)})
    _warn_of_like_labels(path, classes)
    if not is_multilabel and label_separator is None:
        _warn_of_joined_labels(path, classes)
    reading = Reading((texts, labels, ids) if return_ids else (texts, labels))
    reading.layout = layout
    return reading
