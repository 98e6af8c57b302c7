"""The English text that the teacher labels. None has non-commercial or research-only terms."""

import gzip
from collections import Counter
from itertools import islice, pairwise

from sklearn_senna import Tokenizer
from sklearn_senna.io import TextCorpus, read_conllu

from ..corpora import data_path, read_split
from ..ready.corpus import Sentences, as_text
from ..ready.selection import LONGEST, richest

_TIMED_LINES = 45_000  # the speed benchmark times text that the model has not seen
N_NEWS_PARTS, _PART_TOKENS = 12, 50_000


def _split(relative: str) -> Sentences:
    tokenizer = Tokenizer()
    with gzip.open(data_path(relative), "rt", encoding="utf-8") as lines:
        return [words for line in lines for words in tokenizer.sentences(line)]


def _mostly_on_our_tokens(sentences: Sentences) -> Sentences:
    """Every fourth keeps its hyphenated words whole, as many corpora do."""
    ours = Tokenizer().transform([as_text(words)[0] for words in sentences])
    return [list(ours[index]) if index % 4 else words for index, words in enumerate(sentences)]


def _results(sentences: Sentences, n_tokens: int) -> Sentences:
    """Take short lines of names and numbers, such as scores, which prose seldom shows."""
    chosen = []
    for words in sentences:
        n_scores = sum(
            a.isalpha() and a[0].isupper() and b[0].isdigit() for a, b in pairwise(words)
        )
        if n_tokens > 0 and n_scores >= max(len(words) / 7, 1) and len(words) <= LONGEST:
            chosen.append(words)
            n_tokens -= len(words)
    return chosen


def unlabelled_texts() -> dict[str, Sentences]:
    """Give parts that each take the teacher a few minutes at most."""
    seen: Counter = Counter()
    web = read_split("ud_ewt", "train")[0]
    paths = sorted(data_path("gum_open").glob("*.conllu.gz"))
    gum = [words for path in paths for words in read_conllu(path)[0]]
    wikinews = richest(_split("unlabelled_open/wikinews.txt.gz"), 140_000, seen)
    texts = {
        **{f"wikinews_{part}": wikinews[part::3] for part in range(3)},
        **{f"ud_ewt_{part}": list(web[part::4]) for part in range(4)},
        "ntrex": richest(_split("languages/text/ntrex_eng.txt.gz"), 25_000, seen),
        "wnut17": richest(read_split("wnut17", "train")[0], 30_000, seen),
        "gum_open": richest(gum, 25_000, seen),
    }
    news = list(islice(TextCorpus(data_path("unlabelled/news_lm1b.txt.gz")), _TIMED_LINES, None))
    texts["results"] = _results(news, 25_000)
    news = _mostly_on_our_tokens(richest(news, N_NEWS_PARTS * _PART_TOKENS, seen))
    return texts | {f"news_{part}": news[part::N_NEWS_PARTS] for part in range(N_NEWS_PARTS)}
