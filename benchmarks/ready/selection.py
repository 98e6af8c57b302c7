"""Choose the sentences that are worth a slow teacher's time."""

from collections import Counter
from collections.abc import Iterable

from .corpus import Sentences

LONGEST = 70


def richest(sentences: Iterable[list[str]], n_tokens: int, seen: Counter) -> Sentences:
    """Take first the sentences densest in capitalised words that ``seen`` has not yet met."""
    sentences = [words for words in sentences if len(words) <= LONGEST]
    chosen = []
    for least_density in (0.2, 0.13, 0.09, 0.06, 0.03, 0.01):
        waiting = []
        for words in sentences:
            names = [word for word in words[1:] if word[0].isupper()]
            novelty = sum(1 / (1 + seen[name]) for name in dict.fromkeys(names))
            if n_tokens > 0 and novelty >= least_density * (len(words) + 5):
                chosen.append(words)
                seen.update(names)
                n_tokens -= len(words)
            else:
                waiting.append(words)
        sentences = waiting
    return chosen
