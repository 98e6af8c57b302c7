"""Keep a teacher's answers on disk for distillation, in a folder for each teacher.

A document is one raw text or one sentence. A ``Finder`` wraps any tagger in a common interface.
"""

import io
import re
from collections.abc import Mapping, Set
from itertools import count, groupby, pairwise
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

# To check a cache, the teacher labels this share of its documents again, within these bounds.
_CHECKED_SHARE, _FEWEST_CHECKED, _MOST_CHECKED = 0.08, 4, 32
_PLAIN_DATA = (str, bytes, Number, np.ndarray, np.generic, PurePath, re.Pattern, range, Set)


class Answers(NamedTuple):
    """What a teacher gave for a batch."""

    targets: SoftTargets  # its tags or spans, with their probabilities
    unanswered: np.ndarray  # the indices in the batch of the documents that it could not label


class AnswerFolder:
    """A folder of answers: one ``.npz`` file for each batch, named by a hash of the batch."""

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

    The folder is named by a hash of the teacher's parameters and weights. A caller's code cannot be
    hashed, so a teacher that runs some and has no ``name`` must repeat a few cached answers, or it
    gets a new folder. The old one stays, in case the change is undone.
    """
    outside_code: list[str] = []
    key = joblib.hash((_description(teacher, outside_code), name))
    if name is not None or not outside_code:
        return AnswerFolder(Path(cache, key), as_spans)
    finder = finder_of(teacher, allows_plain=True)
    for version in count():
        is_new = not (path := Path(cache, f"{key}-{version}")).exists()
        with labelling(cache):  # so that an LLM in the teacher finds its cached replies
            if _repeats_answers(finder, folder := AnswerFolder(path, as_spans), text):
                break
    if is_new and version:
        problem = f"{outside_code[0]} answers otherwise than before, so all is labelled again."
        advice = "If its answers vary by chance, keep them from now on with "
        warn(InputWarning(problem, advice, Argument("teacher_name"), "."))
    return folder


def _description(value: Any, outside_code: list[str]) -> Any:
    """Give an estimator as plain data to hash. Add names of foreign code to ``outside_code``."""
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
    """Tell whether the teacher still gives the folder's answers for a few of the documents."""
    cached = [stored for stored in text.batches if folder.has_all_of(stored)]
    n_documents = sum(stored.n_documents for stored in cached)
    n_checked = min(max(int(_CHECKED_SHARE * n_documents), _FEWEST_CHECKED), _MOST_CHECKED)
    rng = np.random.default_rng(0)
    probes = range(n_checked if cached else 0)  # which are spread evenly over the batches
    for stored, turns in groupby(probes, lambda turn: cached[turn * len(cached) // n_checked]):
        answers = folder.read(stored)
        assert answers is not None
        expected = _by_document(teacher, text.read(stored), answers.targets)
        is_marked = [bool(set(answer) - {"O"}) for answer in expected]
        # Every second pick prefers a document with a span, since a change seldom shows in others.
        places = [
            max(
                rng.permutation(len(expected)).tolist(),
                key=lambda place: (is_marked[place] != turn % 2, len(expected[place]) > 0),
            )
            for turn in turns
        ]
        for place, document in zip(places, text.read_documents(stored, places), strict=True):
            targets = teacher.soft_targets(document, folder.as_spans)
            if _by_document(teacher, document, targets) != [expected[place]]:
                return False
    return True


def _by_document(teacher: Finder, batch: Batch, targets: SoftTargets) -> list[list[Any]]:
    """Give each document's tags, or its spans."""
    sentences: list[Any] = list(targets.by_sentence(batch.splits.sentence_offsets, teacher.tagset))
    bounds = pairwise(batch.splits.text_offsets.tolist())
    return [[item for answer in sentences[first:stop] for item in answer] for first, stop in bounds]
