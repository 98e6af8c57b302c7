"""The text that the teacher labels. None of it is marked non-commercial or for research only."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice, pairwise

from sklearn_senna.io import TextCorpus, read_conllu

from ..corpora import data_path, read_split

# The most tokens to take of each.
_FILES = {
    "news_lm1b": 1_300_000,
    "newsgroups": 100_000,
    "abc": 40_000,
    "framenet_examples": 40_000,
    "webtext": 40_000,
}
_LONGEST = 60
_RESULT_TOKENS = 70_000
_TIMED_LINES = 45_000  # the speed benchmark times text that the model has not seen


def _richest(sentences: Iterable[list[str]], n_tokens: int, seen: Counter) -> list[list[str]]:
    """The teacher is slow, so it reads first the sentences densest in names not yet met."""
    sentences = [words for words in sentences if len(words) <= _LONGEST]
    chosen = []
    for least_density in (0.2, 0.13, 0.09, 0.06, 0.03):
        waiting = []
        for words in sentences:
            names = [word for word in words[1:] if word[0].isupper() and not word.isdigit()]
            novelty = sum(1 / (1 + seen[name]) for name in dict.fromkeys(names))
            if n_tokens > 0 and novelty >= least_density * (len(words) + 5):
                chosen.append(words)
                seen.update(names)
                n_tokens -= len(words)
            else:
                waiting.append(words)
        sentences = waiting
    return chosen


def _results(n_tokens: int) -> list[list[str]]:
    """Short lines of names and numbers, such as scores and tables, which prose seldom shows."""
    chosen: dict[tuple[str, ...], list[str]] = {}
    for name in "news_lm1b", "newsgroups":
        sentences = TextCorpus(data_path(f"unlabelled/{name}.txt.gz"))
        for words in islice(sentences, _TIMED_LINES, None):
            n_scores = sum(
                a.isalpha() and a[0].isupper() and b[0].isdigit() for a, b in pairwise(words)
            )
            if n_tokens > 0 and n_scores >= max(len(words) / 7, 1) and len(words) <= _LONGEST:
                n_tokens -= len(chosen.setdefault(tuple(words), words))
    return list(chosen.values())


def unlabelled_texts() -> dict[str, list[list[str]]]:
    texts = {"ud_ewt": read_split("ud_ewt", "train")[0], "wnut17": read_split("wnut17", "train")[0]}
    paths = sorted(data_path("gum_open").glob("*.conllu.gz"))
    texts["gum_open"] = [words for path in paths for words in read_conllu(path)[0]]
    seen: Counter = Counter()
    for name, n_tokens in _FILES.items():
        sentences = TextCorpus(data_path(f"unlabelled/{name}.txt.gz"))
        first = _TIMED_LINES if name == "news_lm1b" else 0
        texts[name] = _richest(islice(sentences, first, None), n_tokens, seen)
    return texts | {"results": _results(_RESULT_TOKENS)}
