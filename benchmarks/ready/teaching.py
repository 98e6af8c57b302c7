"""A teacher's tags with its probabilities, in the form that a student learns from."""

import numpy as np

from sklearn_senna import SennaTagger
from sklearn_senna._encoding.soft import SoftTags


def soft_tags(teacher: SennaTagger, tokens: list) -> list[SoftTags]:
    """A student scores IOBES tags: a span goes on as often as the next token is inside one."""
    classes = teacher.classes_.tolist()
    labels = [tag[2:] for tag in classes if tag.startswith("B-")]
    begins, insides = ([classes.index(f"{prefix}-{label}") for label in labels] for prefix in "BI")
    names = [*(f"{prefix}-{label}" for prefix in "BISE" for label in labels), "O"]
    answers = []
    for tags, rows in zip(teacher.predict(tokens), teacher.predict_proba(tokens), strict=True):
        begin, inside = rows[:, begins], rows[:, insides]
        goes_on = np.pad(inside[1:], [(0, 1), (0, 0)]) / (begin + inside + 1e-9)
        goes_on = goes_on.clip(0, 1)
        parts = [begin * goes_on, inside * goes_on, begin * (1 - goes_on), inside * (1 - goes_on)]
        marginals = np.hstack([*parts, rows[:, [classes.index("O")]]])
        answers.append(SoftTags(tags, marginals.astype(np.float16), names))
    return answers
