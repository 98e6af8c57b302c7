"""A classifier's errors."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._encoding.targets import check_labels, refuse_other_names
from .._utils.messages import counted
from ..classification._answers import ClassAnswers
from ._spans import checked_ids

_MOST_LISTED = 20


class ClassError(NamedTuple):
    """A sample that a classifier got wrong, and how sure it was. Several labels come as a tuple.

    Examples
    --------
    >>> ClassError(7, "t-7", "Not bad at all", "praise", "complaint", 0.8).predicted
    'complaint'
    """

    sample: int
    id: Hashable
    text: str
    true: Hashable
    predicted: Hashable
    probability: float


@dataclass(repr=False)
class ClassErrorReport:
    """What ``error_report`` found of a classifier. It prints the commonest confusions.

    Attributes
    ----------
    counts : dict
        How many samples have each ``(true, predicted)``, right ones too.
    errors : list of ClassError
        Every error, the surest first; ``pandas.DataFrame`` takes it.

    Examples
    --------
    >>> ClassErrorReport({("a", "a"): 9}, [])
    0 errors in 9 samples
    """

    counts: dict[tuple[Hashable, Hashable], int]
    errors: list[ClassError]

    def __repr__(self) -> str:
        lines = [f"{counted(len(self.errors), 'error')} in {sum(self.counts.values()):,} samples"]
        examples = {(error.true, error.predicted): error.text for error in reversed(self.errors)}
        confusions = Counter({pair: self.counts[pair] for pair in examples})
        for (true, predicted), count in confusions.most_common(_MOST_LISTED):
            example = examples[true, predicted][:60]
            lines.append(f"{count:>6}  {true!r} taken for {predicted!r}  {example!r}")
        return "\n".join(lines)


def texts_of(X: Any) -> list[str]:
    """Give each sample as text, which is empty for a row of numbers."""
    if len(getattr(X, "shape", ())) > 1:
        return [""] * X.shape[0]
    return [
        sample if isinstance(sample, str) else " ".join(t for t in sample if isinstance(t, str))
        for sample in X
    ]


def hashable(labels: list[Any]) -> list[Hashable]:
    """Turn each list of several labels into a tuple."""
    return [tuple(label) if isinstance(label, list) else label for label in labels]


def true_labels(answers: ClassAnswers, y: Any) -> list[Hashable]:
    """Check a classifier's ``y``, and give each sample's class, or its tuple of labels."""
    refuse_other_names(y, np.array(answers.classes, object), "y")
    y = check_labels(y, len(answers.probabilities))
    return hashable(list(map(answers.named, y)) if y.ndim > 1 else y.tolist())


def class_errors(
    answers: ClassAnswers, texts: list[str], true: list[Any], ids: Iterable[Hashable] | None
) -> ClassErrorReport:
    """Count a classifier's confusions, and list its errors."""
    pairs = list(zip(hashable(true), hashable(answers.labels), strict=True))
    names, confidence = checked_ids(ids, len(texts)), answers.confidence.tolist()
    errors = [
        ClassError(index, names[index], texts[index], *pair, confidence[index])
        for index, pair in enumerate(pairs)
        if pair[0] != pair[1]
    ]
    return ClassErrorReport(dict(Counter(pairs)), sorted(errors, key=lambda e: -e.probability))
