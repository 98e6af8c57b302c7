"""Span F1 on each language's corpus, from raw text and on the corpus's own tokens."""

from collections.abc import Callable

from sklearn_senna.metrics import span_f1_score

from .labelled import EVALUATION, raw_texts, read_corpus


def raw_f1(find: Callable[[list[str]], list], name: str, split: str) -> float:
    """``find`` gives each text's entities, which begin with their start, end and label."""
    texts, spans = zip(*raw_texts(name, split), strict=True)
    true, found = (
        {(number, *entity[:3]) for number, entities in enumerate(side) for entity in entities}
        for side in (spans, find(list(texts)))
    )
    return 200 * len(true & found) / (len(true) + len(found))


def raw_scores(find: Callable[[list[str]], list], split: str) -> dict[str, float]:
    return {name: raw_f1(find, name, split) for name in EVALUATION[split]}


def token_scores(predict: Callable[[list], list], split: str) -> dict[str, float]:
    """FENEC has no tokens, and the models read Chinese and Japanese by character."""
    names = [name for name in EVALUATION[split] if not name.startswith(("fr_", "zh_", "ja_"))]
    corpora = {name: read_corpus(name, split) for name in names}
    return {name: 100 * span_f1_score(y, predict(X)) for name, (X, y) in corpora.items()}
