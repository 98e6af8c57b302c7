"""Find spans by rules (term lists and regular expressions), alone or with a tagger's finder."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..tags import Entity
from ..tags._span_lists import SPANS
from ..text._tokenizer import Tokenizer
from .batch import Batch
from .finder import Finder
from .patterns import Pattern
from .spans import Spans, Wanted
from .terms import Terms


class RuleFinder(Finder):
    """Matches terms and patterns. The matches win, and ``inner`` finds the spans around them."""

    has_rules = True

    def __init__(
        self,
        rules: Sequence[Terms | Pattern],
        terms: Mapping[str, list[str]],
        labels: set[str],
        inner: Finder | None,
    ) -> None:
        if inner is None:
            super().__init__(Tokenizer())
            self.terms = terms
        else:
            super().__init__(inner.tokenizer, can_nest=inner.scheme == SPANS)
            self.encoder, self.n_jobs = inner.encoder, inner.n_jobs
            self.has_budget, self.sentence_hashes = inner.has_budget, inner.sentence_hashes
        self._rules = rules
        self._rule_labels = labels
        self._inner = inner

    @property
    def labels(self) -> set[str] | None:
        if self._inner is None:
            return self._rule_labels
        return None if self._inner.labels is None else self._rule_labels | self._inner.labels

    def _find(self, batch: Batch, wanted: Wanted, fixed: Spans | None) -> Spans:
        def match(texts: list[str]) -> list[list[Entity]]:
            found = [[hit for rule in self._rules for hit in rule.find(text)] for text in texts]
            return found if wanted.keeps_overlaps else list(map(_longest, found))

        matches = batch.search(match)
        if self._inner is None:
            return matches.merged_with(Spans.of([]))  # which sorts them, and drops repeats
        if wanted.keeps_overlaps:  # nothing is settled, as a match may be a part of a longer name
            return matches.merged_with(self._inner.find(batch, wanted))
        settled = matches if fixed is None else fixed.merged_with(matches.clear_of(fixed))
        return matches.merged_with(self._inner.find(batch, wanted, settled).clear_of(matches))

    def _confidence(self, batch: Batch) -> np.ndarray:
        """Rules are sure, so only the inner finder can be in doubt."""
        if self._inner is None:
            return np.zeros(len(batch.texts))
        return self._inner.confidence(batch)


def _longest(matches: list[Entity]) -> list[Entity]:
    """Keep the matches that overlap no longer one, in order. Of equals, the first given stays."""
    if len(matches) < 2:
        return matches
    is_taken, kept = bytearray(max(match.end for match in matches)), []
    for match in sorted(matches, key=lambda match: (match.start - match.end, match.start)):
        # What was kept is no shorter, so it cannot lie wholly inside this match.
        if not (is_taken[match.start] or is_taken[match.end - 1]):
            is_taken[match.start : match.end] = b"\1" * (match.end - match.start)
            kept.append(match)
    return sorted(kept)
