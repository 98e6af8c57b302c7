"""A teacher's answers on disk, and how those of one teacher are told from another's."""

import io
import re
from collections.abc import Mapping, Set
from itertools import count, pairwise
from numbers import Number
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from .._finding import Batch, Finder, finder_of
from .._finding.labelling import labelling
from .._finding.soft_targets import SoftTargets, SpanTargets, TagTargets
from .._utils.messages import warn
from .._utils.text_files import replace_file
from .._utils.types import FilePath
from ..exceptions import Argument, InputWarning
from ._text import StoredBatch, StoredText

# So many cached documents are put to the teacher again: this share, within these bounds.
_CHECKED_SHARE, _FEWEST_CHECKED, _MOST_CHECKED = 0.08, 4, 32
_PLAIN_DATA = (str, bytes, Number, np.ndarray, np.generic, PurePath, re.Pattern, range, Set)


class Answers(NamedTuple):
    """What a teacher gave for a batch."""

    targets: SoftTargets
    unanswered: np.ndarray  # the places of the documents that it could not label


class AnswerFolder:
    """One file for each batch, named by its content. They hold arrays, and no pickle."""

    def __init__(self, path: Path, as_spans: bool) -> None:
        self.as_spans = as_spans
        self._path = path
        path.mkdir(parents=True, exist_ok=True)

    def read(self, stored: StoredBatch) -> Answers | None:
        """Give a batch's answers, or None where the file is missing or damaged."""
        kind = SpanTargets if self.as_spans else TagTargets
        try:
            with np.load(self._file(stored)) as arrays:
                targets = kind(*(arrays[name] for name in kind._fields))
                return Answers(targets, arrays["unanswered"])
        except Exception:  # a flipped bit can make a zip reader raise anything
            return None

    def has_all_of(self, stored: StoredBatch) -> bool:
        """Tell whether every document of a batch has its answer here."""
        answers = self.read(stored)
        return answers is not None and not len(answers.unanswered)

    def write(self, stored: StoredBatch, answers: Answers) -> None:
        arrays = answers.targets._asdict() | {"unanswered": answers.unanswered}
        np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, **arrays)
        replace_file(self._file(stored), buffer.getvalue())

    def _file(self, stored: StoredBatch) -> Path:
        return self._path / f"{stored.digest}.{'spans' if self.as_spans else 'tags'}.npz"


def folder_in_cache(
    cache: FilePath, teacher: BaseEstimator, name: str | None, text: StoredText, as_spans: bool
) -> AnswerFolder:
    """Give the folder that holds this teacher's answers.

    A teacher is known by its parameters and weights. What a caller's code will do cannot be known
    so. Unless the caller vouches for it with a ``name``, it must repeat some cached answers, or it
    gets a new folder. The old one stays, in case the change is undone.
    """
    outside_code: list[str] = []
    key = joblib.hash((_description(teacher, outside_code), name))
    if name is not None or not outside_code:
        return AnswerFolder(Path(cache, key), as_spans)
    finder = finder_of(teacher, allows_plain=True)
    for version in count():
        is_new = not (path := Path(cache, f"{key}-{version}")).exists()
        with labelling(cache):  # where a language model inside has its answers
            if _repeats_answers(finder, folder := AnswerFolder(path, as_spans), text):
                break
    if is_new and version:
        problem = f"{outside_code[0]} answers otherwise than before, so all is labelled again."
        advice = "If its answers vary by chance, keep them from now on with "
        warn(InputWarning(problem, advice, Argument("teacher_name"), "."))
    return folder


def _description(value: Any, outside_code: list[str]) -> Any:
    """Give an estimator as plain data. Code from outside is only named, here and in the list."""
    if value is None or isinstance(value, _PLAIN_DATA):
        return set(value) if isinstance(value, Set) else value  # which joblib puts in order
    if isinstance(value, list | tuple | Mapping):
        items = value.items() if isinstance(value, Mapping) else value
        return [_description(item, outside_code) for item in items]
    kind = type(value)
    if kind.__module__.partition(".")[0] not in ("sklearn", "sklearn_senna"):
        outside_code.append(getattr(value, "__qualname__", kind.__qualname__))
        if not isinstance(value, BaseEstimator):
            return outside_code[-1]
    if hasattr(value, "_identity"):  # it has weights elsewhere, or parameters that do not count
        return kind.__qualname__, value._identity()
    return kind.__qualname__, _description(value.__getstate__(), outside_code)


def _repeats_answers(teacher: Finder, folder: AnswerFolder, text: StoredText) -> bool:
    """Ask the teacher again about a few of the documents that a folder has answers to."""
    cached = [stored for stored in text.batches if folder.has_all_of(stored)]
    n_documents = sum(stored.n_documents for stored in cached)
    n_checked = min(max(int(_CHECKED_SHARE * n_documents), _FEWEST_CHECKED), _MOST_CHECKED)
    rng = np.random.default_rng(0)
    # Every other one has a span, since a change seldom shows in a document that has none.
    for turn in range(n_checked if cached else 0):
        stored = cached[turn * len(cached) // n_checked]
        answers = folder.read(stored)
        assert answers is not None
        expected = _by_document(teacher, text.read(stored), answers.targets)
        is_marked = [bool(set(answer) - {"O"}) for answer in expected]
        order = rng.permutation(len(expected)).tolist()
        place = max(
            order, key=lambda place: (is_marked[place] != turn % 2, len(expected[place]) > 0)
        )
        document = text.read_document(stored, place)
        targets = teacher.soft_targets(document, folder.as_spans)
        if _by_document(teacher, document, targets) != [expected[place]]:
            return False
    return True


def _by_document(teacher: Finder, batch: Batch, targets: SoftTargets) -> list[list[Any]]:
    """Give each document's tags, or its spans."""
    sentences: list[Any] = list(targets.by_sentence(batch.splits.sentence_offsets, teacher.tagset))
    bounds = pairwise(batch.splits.text_offsets.tolist())
    return [[item for answer in sentences[first:stop] for item in answer] for first, stop in bounds]
