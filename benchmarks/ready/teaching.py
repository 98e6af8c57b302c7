"""A teacher's tags with its probabilities, in the form that a student learns from."""

import numpy as np

from sklearn_senna import SennaTagger
from sklearn_senna._encoding.soft import SoftTags
from sklearn_senna.tags import spans_to_tags, tags_to_spans

from .corpus import Corpus, renamed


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


def likeliest_tags(marginals: np.ndarray, names: list[str]) -> list[str]:
    """Give each token's likeliest tag, as a legal path in IOB2."""
    spans = tags_to_spans([names[best] for best in marginals.argmax(axis=1)])
    return spans_to_tags(spans, len(marginals), "IOB2")


def with_only(corpus: Corpus, labels: dict[str, str]) -> Corpus:
    """Keep some of the types of a taught corpus. The others' probability goes to O."""
    names = corpus[1][0].names
    kept_names = [name for name in names if name == "O" or name[2:] in labels]
    merging = np.zeros((len(names), len(kept_names)), np.float32)
    for row, name in zip(merging, names, strict=True):
        row[kept_names.index(name if name in kept_names else "O")] = 1
    return corpus[0], [
        SoftTags(renamed(tags, labels), (tags.marginals @ merging).astype(np.float16), kept_names)
        for tags in corpus[1]
    ]
