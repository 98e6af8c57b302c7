"""Texts with a class each, or with several labels."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from .._utils.messages import brief, counted, file_error, warn
from .._utils.parameters import AUTO, FLAG, STRING, check_argument, one_of
from .._utils.text_files import BYTE_ORDER_MARK, read_text, stream_lines, unpacked_name
from .._utils.types import FilePath, Json
from ..exceptions import Argument, InputError, InputWarning, Place
from ._annotations.documents import about_record
from ._annotations.records import records_in_file
from ._bad_records import BadRecords, read_blocks
from ._headings import find_column, matching_columns
from ._reading import Reading
from ._sentence_rows import listed
from ._tables import Table, file_table, fitted

Column = str | int
# A text's place, the text, its class or its list of labels, and its id.
Row = tuple[str, Any, Any, Any]

_USUAL = {
    "text": ("text", "sentence", "content", "body", "message", "review", "document", "question"),
    "label": ("label", "labels", "class", "category", "categories", "target", "cats", "accept"),
}
_MORE_USUAL = {
    "text": ("tweet", "comment", "utterance", "description", "title", "data"),
    "label": ("tags", "tag", "intent", "sentiment", "topic", "topics", "y"),
}
_MOST_HEADING_WORDS = 3
_FAST_TEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


def _usual(names: Sequence[str], role: str, given: Column) -> int | None:
    wanted = [*_USUAL[role], *_MORE_USUAL[role]] if given == "auto" else [str(given)]
    return next((at for name in wanted for at in matching_columns(names, role, name)), None)


def _unnamed(role: str, names: Sequence[Any], where: Place | None = None) -> InputError:
    return InputError(
        f"none of {brief(list(names))} is known to hold the {role}.",
        *("Name the one that does with ", Argument(role), "."),
        where=where,
    )


def _by_content(table: Table, text: int | None, label: int | None) -> tuple[int, int] | None:
    """Of two columns, the texts are the longer, and the labels repeat or are short."""
    if len(table.header) != 2:
        return None
    if text is None and label is None:
        rows = [cells for _, cells in table.rows if len(cells) == 2]
        sizes = [sum(len(cells[at] or "") for cells in rows) for at in (0, 1)]
        kinds = [len({cells[at] for cells in rows}) for at in (0, 1)]
        text = int((kinds[1], sizes[1]) > (kinds[0], sizes[0]))
    text = 1 - label if text is None and label is not None else text or 0
    return text, 1 - text


def _is_indicator(table: Table, at: int) -> bool:
    values = {str(cells[at]).lower() for _, cells in table.rows if len(cells) > at and cells[at]}
    return bool(values) and values <= {"0", "1", "0.0", "1.0", "true", "false"}


def _table_rows(
    path: FilePath,
    text: Column,
    label: Column | Sequence[Column],
    header: bool | str,
    encoding: str,
    bad: BadRecords,
) -> Iterator[Row]:
    first_label = label if isinstance(label, str | int) else label[0]

    def n_roles(cells: list[str]) -> int:
        """Count the roles that a row names, if it may be a header."""
        if len(cells) < 2 or any(len(cell.split()) > _MOST_HEADING_WORDS for cell in cells):
            return 0
        roles = ("text", text), ("label", first_label)
        return sum(_usual(cells, *role) is not None for role in roles)

    def names_both(cells: list[str]) -> bool:
        return n_roles(cells) == 2

    def is_no_title(cells: list[str]) -> bool:
        return sum(map(bool, cells)) > 1

    # One usual name makes a header only of the first row: below it, that may be a class.
    name, table = os.fspath(path), file_table(path, encoding, None, bool(header), names_both)
    if not names_both(table.header):
        table = file_table(path, encoding, None, bool(header), is_no_title)
        if header == "auto" and not n_roles(table.header):
            table = file_table(path, encoding, None, False, is_no_title)
    if not table.rows:
        return

    def position(role: str, given: Column) -> int | None:
        if given == "auto":
            return _usual(table.header, role, given)
        return find_column(name, table.header, role, given)

    id_at = next(iter(matching_columns(table.header, "id", "id")), None)
    several = [] if isinstance(label, str | int) else [position("label", one) for one in label]
    text_at = position("text", text)
    label_at = position("label", label) if isinstance(label, str | int) else None
    if label_at is None and not several and text_at is not None and len(table.header) > 2:
        others = [at for at in range(len(table.header)) if at not in (text_at, id_at)]
        several = [at for at in others if _is_indicator(table, at)]
        if len(others) == 1:
            label_at, several = others[0], []
        elif len(several) == 1:  # a flag, beside what may be the class
            several = []
    if text_at is None or (label_at is None and not several):
        if id_at is not None or (both := _by_content(table, text_at, label_at)) is None:
            names = table.header if any(table.header) else range(len(table.header))
            raise _unnamed("text" if text_at is None else "label", names, Place(name))
        text_at, label_at = both
        if header == "auto" and not any(table.header):
            _refuse_possible_header(table, label_at)
    if wrong := [at for at in several if at is None or not _is_indicator(table, at)]:
        raise file_error(path, f"of several columns of labels, {wrong[0]} holds more than 0 and 1.")
    filled = (row for row in table.rows if any(row[1]))
    for number, cells in bad.good(partial(fitted, table), filled):
        if label_at is None:
            marked = (
                at for at in several if at is not None and (cells[at] or "0")[0].lower() in "1t"
            )
            own: Any = [table.header[at] or str(at) for at in marked]
        else:
            own = [] if cells[label_at] == "[]" else listed(cells[label_at]) or cells[label_at]
        yield str(table.place(number)), cells[text_at], own, None if id_at is None else cells[id_at]


def _refuse_possible_header(table: Table, label_at: int) -> None:
    counts = Counter(cells[label_at] for _, cells in table.rows if len(cells) > label_at)
    number, first = table.rows[0]
    is_alone = counts[first[label_at]] == 1 and counts.total() > 3 * len(counts)
    if is_alone and all(len(str(cell).split()) <= 2 for cell in first):
        raise InputError(
            f"{brief(first)} may be a header, or a text with a label that no other has.",
            *("Pass ", Argument("header", True), " or ", Argument("header", False), "."),
            where=table.place(number),
        )


def _choices(task: Json) -> Any:
    """Give the classes of a Label Studio task's last annotation, or None."""
    done = [one for one in task.get("annotations") or () if not one.get("was_cancelled")]
    if not done:
        return None
    values = (result.get("value", {}) for result in done[-1].get("result", ()))
    return [choice for value in values for choice in value.get("choices", ())]


def _record_row(where: str, record: Any, text: Column, label: Column) -> Row:
    if not isinstance(record, Mapping):
        raise InputError(f"{brief(record)} is no record with a text and a label.")
    if isinstance(record.get("data"), Mapping) and label == "auto":
        record = {"id": record.get("id"), **record["data"], "label": _choices(record)}
    if label == "auto" and isinstance(record.get("accept"), list):  # Prodigy's correction
        label = "accept"
    keys, values = list(map(str, record)), list(record.values())
    if (text_at := _usual(keys, "text", text)) is None:
        raise _unnamed("text", keys)
    label_at, id_at = _usual(keys, "label", label), _usual(keys, "id", "id")
    own = None if label_at is None else values[label_at]
    if isinstance(own, Mapping):  # spaCy's cats, or Label Studio's choices
        own = own["choices"] if "choices" in own else [k for k, v in own.items() if v in (1, True)]
    if record.get("answer") in ("reject", "ignore"):
        own = None
    return where, values[text_at], own, None if id_at is None else values[id_at]


def _fast_text_rows(path: FilePath, encoding: str, bad: BadRecords) -> Iterator[Row]:
    for number, line in enumerate(read_blocks(path, encoding, bad, by_line=True), 1):
        if line.strip():
            text = _FAST_TEXT_LABEL.sub("", line).strip().removeprefix(", ")
            yield (
                str(Place(os.fspath(path), number)),
                text,
                _FAST_TEXT_LABEL.findall(line) or None,
                None,
            )


def class_folders(path: FilePath) -> list[Path]:
    folders = Path(path).iterdir() if Path(path).is_dir() else iter(())
    return sorted(one for one in folders if one.is_dir() and one.name[0] not in "._")


def _folder_rows(path: FilePath, encoding: str, bad: BadRecords) -> Iterator[Row]:
    if not (folders := class_folders(path)):
        raise file_error(path, "it has no folders.", "Put each class's texts in one of its name.")
    for folder in folders:
        if inner := class_folders(folder):
            problem = f"it holds the folder {inner[0].name!r}, and not only texts."
            raise file_error(folder, problem, "Name the folder that holds one for each class.")
        for file in sorted(one for one in folder.iterdir() if one.is_file() and one.name[0] != "."):
            with bad.guard():
                text = read_text(file, encoding).removeprefix(BYTE_ORDER_MARK)
                yield str(file), text, folder.name, None


def _rows(
    path: FilePath,
    text: Column,
    label: Column | Sequence[Column],
    header: bool | str,
    encoding: str,
    bad: BadRecords,
) -> tuple[str, Iterator[Row]]:
    if Path(path).is_dir():
        return "a folder a class", _folder_rows(path, encoding, bad)
    first = next((line for line in stream_lines(path, encoding, 10_000) if line.strip()), "")
    is_json = unpacked_name(path).suffix in (".json", ".jsonl", ".ndjson")
    if is_json or re.match(r'\s*(\[\s*)?\{\s*"', first):
        if not isinstance(label, str):
            raise ValueError("in JSON, label is the name of one key.")

        def read(placed: tuple[str, Any]) -> Row:
            with about_record(placed[0]):
                return _record_row(*placed, text, label)

        return "JSON", iter(bad.good(read, records_in_file(path, encoding, bad)))
    if _FAST_TEXT_LABEL.search(first):
        return "fastText's format", _fast_text_rows(path, encoding, bad)
    return "a table", _table_rows(path, text, label, header, encoding, bad)


def _checked(row: Row, separator: str | None) -> Row:
    where, text, label, name = row
    place = Place(item=where if name is None else f"{where} (id {brief(name)})")
    if not isinstance(text, str):
        raise InputError(f"the text is {brief(text)}.", "Fill it in.", where=place)
    if separator is not None and isinstance(label, str | None):
        label = [part for part in (label or "").split(separator) if part.strip()]
    members = label if isinstance(label, list | tuple) else [] if label is None else [label]
    if not all(isinstance(member, str | int | float) for member in members):
        problem = f"{brief(label)} is no class, nor a list of them."
        raise InputError(problem, "For spans, use read_annotations.", where=place)
    if isinstance(label, list | tuple):
        label = [member.strip() if isinstance(member, str) else member for member in label]
    elif isinstance(label, str):
        label = label.strip() or None
    return where, text, label, where if name is None else name


def _warn_of_joined_labels(path: FilePath, labels: Sequence[object]) -> None:
    """A class such as "delay;rude" may be two labels, if one of its parts recurs in another."""
    classes = sorted({label for label in labels if isinstance(label, str)})
    for separator in ";|,":
        parts = Counter(part.strip() for name in classes for part in name.split(separator))
        for name in classes:
            if separator in name and any(parts[part.strip()] > 1 for part in name.split(separator)):
                advice = "If it is several labels, pass ", Argument("label_separator", separator)
                problem = f"{brief(name)} is read as one class."
                warn(InputWarning(problem, *advice, ".", where=Place(os.fspath(path))))
                return


def _warn_of_like_labels(path: FilePath, labels: Sequence[object]) -> None:
    members = (one for own in labels for one in (own if isinstance(own, list) else [own]))
    by_look: dict[str, str] = {}
    for name in dict.fromkeys(one for one in members if isinstance(one, str)):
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
        A CSV or TSV file; JSON or JSON Lines, as doccano, Label Studio and Prodigy export them
        too; fastText's format; or a folder with one folder of text files for each class.
    text, label : str or int, default="auto"
        The columns or keys, where they do not have usual names. ``label`` may also list columns
        of 0 and 1, one for each label.
    label_separator : str, optional
        What parts several labels in one cell, such as ``"|"``.
    header : bool or "auto", default="auto"
        Whether a table has a header.
    encoding : str, default="utf-8"
        The files' encoding.
    return_ids : bool, default=False
        Whether to return ``ids`` too.
    on_error : {"raise", "skip"}, default="raise"
        Whether a record that cannot be read stops the reading, or is left out, with one warning
        that counts and locates them all.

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
    bad = BadRecords(on_error, "text")
    layout, given = _rows(path, text, label, header, encoding, bad)
    rows = bad.good(partial(_checked, separator=label_separator), given)
    is_multilabel = any(isinstance(row[2], list) and len(row[2]) > 1 for row in rows)
    texts, labels, ids, unlabelled = [], [], [], []
    for where, own_text, own, name in rows:
        members = own if isinstance(own, list) else [own]
        if own is None or not (members or is_multilabel):
            unlabelled.append(where)
        else:
            texts.append(own_text)
            labels.append(members if is_multilabel else members[0])
            ids.append(name)
    if unlabelled and not texts:
        advice = "If they are under an unusual key, name it with ", Argument("label"), "."
        raise InputError("no text has a label.", *advice, where=Place(os.fspath(path)))
    if unlabelled:
        problem = f"{counted(len(unlabelled), 'text')} left out for having no label"
        warn(InputWarning(f"{problem}, the first at {unlabelled[0]}."))
    _warn_of_like_labels(path, labels)
    if not is_multilabel and label_separator is None:
        _warn_of_joined_labels(path, labels)
    bad.warn()
    reading = Reading((texts, labels, ids) if return_ids else (texts, labels))
    reading.layout = layout
    return reading
