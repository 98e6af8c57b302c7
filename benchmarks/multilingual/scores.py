"""Span F1 on each language's corpus, from raw text and on the corpus's own tokens."""

from collections.abc import Callable

from sklearn_senna.metrics import span_f1_score

from ..ready.written import written_lines
from .labelled import EVALUATION, raw_texts, read_corpus

_WRITTEN = ("de", "es", "fr", "it", "nl", "pl", "ru", "zh")


def raw_f1(find: Callable[[list[str]], list], pairs: list[tuple[str, list]]) -> float:
    """``find`` gives each text's entities, which begin with their start, end and label."""
    texts, spans = zip(*pairs, strict=True)
    true, found = (
        {(number, *entity[:3]) for number, entities in enumerate(side) for entity in entities}
        for side in (spans, find(list(texts)))
    )
    return 200 * len(true & found) / (len(true) + len(found))


def raw_scores(find: Callable[[list[str]], list], split: str) -> dict[str, float]:
    """Model-written texts are the only development data in some languages."""
    corpora = {name: raw_texts(name, split) for name in EVALUATION[split]}
    if split == "dev":
        corpora |= {f"{code}_written": written_lines(code, "dev") for code in _WRITTEN}
    return {name: raw_f1(find, pairs) for name, pairs in corpora.items()}


def token_scores(predict: Callable[[list], list], split: str) -> dict[str, float]:
    """FENEC has no tokens, and the models read Chinese and Japanese by character."""
    names = [name for name in EVALUATION[split] if not name.startswith(("fr_", "zh_", "ja_"))]
    corpora = {name: read_corpus(name, split) for name in names}
    return {name: 100 * span_f1_score(y, predict(X)) for name, (X, y) in corpora.items()}
