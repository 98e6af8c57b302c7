"""What an Analyzer found: for one text as lists, and for a batch as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..._utils.types import Tag
from ...tags import Entity, Span
from ...text._bulk import Splits


class AnalyzedSentence(NamedTuple):
    words: list[str]
    offsets: list[tuple[int, int]]  # of each word in its text
    tags: dict[str, list[Tag]]  # by layer
    roles: list[list[Span]] | None  # of each predicate, if a model finds them


class Analysis(NamedTuple):
    """What an :class:`Analyzer` found in one text.

    Attributes
    ----------
    text : str
        The text.
    sentences : list
        Each has its ``words``, their ``offsets`` in the text, their ``tags`` by the name of each
        model, and as ``roles`` a list of :class:`Span` for each predicate.
    entities : dict of lists of Entity
        By the name of each model that marks spans.
    roles : list of lists of Entity
        Each predicate's semantic roles, with the predicate itself as ``V``.
    label, probability
        A classifier's class or list of labels, and the probability that all of it is right.

    Examples
    --------
    >>> from sklearn_senna import Analyzer, RuleTagger
    >>> (analysis,) = Analyzer(RuleTagger(terms={"LOC": ["Tarn"]})).analyze(["To Tarn"])
    >>> analysis.sentences[0].tags
    {'entities': ['O', 'B-LOC']}
    """

    text: str
    sentences: list[AnalyzedSentence]
    entities: dict[str, list[Entity]]
    roles: list[list[Entity]]
    label: Any = None
    probability: float | None = None


@dataclass
class Analyses(Sequence[Analysis]):
    """An Analyzer's answers for a batch of texts. Indexing builds one text's ``Analysis``."""

    texts: list[str]
    splits: Splits | None = None  # all texts' tokens end to end; None if not asked for
    # By layer (a model or one of its tasks): its distinct tags, and each token's index into them.
    columns: dict[str, tuple[list[Tag], np.ndarray]] = field(default_factory=dict)
    entities: dict[str, list[list[Entity]]] = field(default_factory=dict)  # by layer and text
    roles_by_text: list[list[list[Entity]]] | None = None
    roles_by_sentence: list[list[list[Span]]] | None = None
    classes: list[tuple[Any, float]] | None = None  # each text's label and its probability

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index := range(len(self))[index], range):
            return [self[number] for number in index]
        return Analysis(
            self.texts[index],
            list(self._sentences(index)),
            {name: by_text[index] for name, by_text in self.entities.items()},
            self.roles_by_text[index] if self.roles_by_text else [],
            *(self.classes[index] if self.classes else ()),
        )

    def __repr__(self) -> str:
        return repr(list(self))

    def _sentences(self, index: int) -> Iterator[AnalyzedSentence]:
        if (splits := self.splits) is None:
            return
        first, stop = splits.text_offsets[index : index + 2].tolist()
        bounds = pairwise(splits.sentence_offsets[first : stop + 1].tolist())
        for number, (start, end) in enumerate(bounds, first):
            starts, ends = splits.starts[start:end].tolist(), splits.ends[start:end].tolist()
            tags = {
                name: [different[place] for place in places[start:end].tolist()]
                for name, (different, places) in self.columns.items()
            }
            roles = None if self.roles_by_sentence is None else self.roles_by_sentence[number]
            offsets = list(zip(starts, ends, strict=True))
            yield AnalyzedSentence(splits.words[start:end], offsets, tags, roles)
