"""A record as a source has it, and the document that every tool's records are turned into."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ..._utils.messages import brief
from ..._utils.types import Json
from ...exceptions import Argument, InputError

CODE_POINTS, UTF16, TOKENS = "code_points", "utf-16", "tokens"


class Asked(NamedTuple):
    """The arguments of ``read_annotations`` that say how records are laid out."""

    text_key: str | None
    label_keys: Sequence[str]
    label_names: Mapping[int, str] | None
    offsets: str
    ends: str


class Record(NamedTuple):
    """One text's JSON value as the source has it, with its place for messages in ``where``."""

    where: str
    fields: Any
    annotator: str | None = None  # the name of its file in an archive
    regions: Json | None = None  # a Label Studio task's spans, by name of labelling widget

    @property
    def id(self) -> int | str | None:
        """The record's id. An id imported with the text is preferred to Label Studio's own."""
        if not isinstance(self.fields, Mapping):
            return None
        data = self.fields.get("data")
        given = data["id"] if isinstance(data, Mapping) and "id" in data else self.fields.get("id")
        if (number := as_whole_number(given)) is not None:
            return number
        return given if isinstance(given, str) and given else None

    @property
    def is_label_studio(self) -> bool:
        return self.regions is not None or "annotation_id" in self.fields

    @property
    def is_reviewed(self) -> bool:
        """Whether a person has submitted it. If so, a missing key of spans means no spans."""
        return self.is_label_studio or "answer" in self.fields


class Mark(NamedTuple):
    """A labelled stretch of a text, with the text it covers if the export repeats that."""

    start: int
    end: int
    label: str
    quote: str | None = None
    is_further_piece: bool = False  # whether it continues the mark before it, after a gap

    def describe(self, text: str) -> str:
        covered = brief(text[self.start : self.end])
        return f"{covered} ({self.start} to {self.end}, {brief(self.label)})"


class Document(NamedTuple):
    """One person's version of a text, with the spans that were marked in it."""

    where: str
    text: str
    marks: list[Mark]
    unit: str = CODE_POINTS  # what the offsets most likely count
    is_unit_known: bool = True
    is_partial: bool = False  # whether the tokens outside its spans are unlabelled
    is_reviewed: bool = False  # whether the export shows that somebody has opened it
    has_sentence_lines: bool = False
    identity: Hashable = None  # shared by all the versions of one text
    author: Hashable = None  # one author's records of a text are passes over it, and are merged
    annotator: str | None = None  # whose file of an archive it is in
    sentences: list[list[str]] | None = None  # where the export gives the tokens
    tags: list[Any] | None = None  # where it gives one sentence with a tag a token, and no spans
    fields: Mapping[str, Any] = MappingProxyType({})  # what came with the text, such as its id

    @property
    def name(self) -> Hashable:
        """The record's id, or else its place."""
        return name if isinstance(name := self.fields.get("id"), int | str) else self.where

    def place_of(self, mark: Mark) -> str:
        return f"{self.where}, {mark.describe(self.text)}"


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def as_whole_number(value: Any) -> int | None:
    """Give the integer that a value spells, as pandas' ``3.0`` and a spreadsheet's ``"3"`` do."""
    if isinstance(value, str):
        return int(value) if len(value) < 19 and value.removeprefix("-").isdecimal() else None
    is_whole = isinstance(value, int | Integral) or (
        isinstance(value, float) and value.is_integer()
    )
    return int(value) if is_whole and not isinstance(value, bool) and abs(value) < 2**63 else None


def label_name(label: Any, names: Mapping[int, str] | None) -> str:
    """Give a label or a tag as text, trimmed. A number is looked up, if there are ``names``."""
    number = as_whole_number(label)
    if number is None and not (isinstance(label, str) and label.strip()):
        raise ValueError(f"{brief(label)} is no label. Give it a name, such as 'PER'.")
    if number is None or names is None:
        return str(label).strip() if isinstance(label, str) else str(number)
    if number not in names:
        raise InputError(
            f"label {number} is not among the {len(names)} label names, which count from 0.",
            *("Pass them all with ", Argument("label_names"), ", in a list or a dict by number."),
        )
    return names[number]
