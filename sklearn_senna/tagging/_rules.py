"""The RuleTagger estimator."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Self

from sklearn.base import BaseEstimator

from .._encoding.sentences import Tokens, check_sentences
from .._estimators.composition import KeepsFitted
from .._finding.patterns import Expression, Pattern
from .._finding.terms import Terms
from .._utils.messages import brief, located
from .._utils.packed_strings import pack_strings, unpack_strings
from .._utils.parameters import FLAG, STRING, Rule, check_params, instance_of, one_of
from .._utils.types import Labels, Sentences, State
from ..io._entries import LONGEST_ENTRY, Entries, read_terms
from ..tags import Entity, Span
from ..tags._span_lists import SPANS, in_order
from ..text._bulk import Splits
from ..text._tokenizer import Split, Tokenizer
from ._around import clear_of, spans_around
from ._decoding.decoder import USUAL, Found, Wanted
from ._extraction import Stages, entities_of, span_stages
from ._text_tagger import TextTagger, token_spans

_BY_LABEL = one_of(None) | instance_of(Mapping, description="a dict by label")


def _listed(expressions: Expression | Iterable[Expression]) -> list[Expression]:
    if isinstance(expressions, list | tuple | set | frozenset):
        return list(expressions)
    return [expressions]  # type: ignore[list-item]  # what is no expression is refused later


def _listed_terms(terms: Mapping[str, Entries], encoding: str) -> dict[str, list[str]]:
    by_label: dict[str, list[str]] = {}
    for label, entries in terms.items():
        if type(entries) is list and set(map(type, entries)) <= {str}:
            by_label[label] = list(entries)
            continue
        by_label[label] = []
        for place, entry, _ in read_terms(entries, encoding, label):
            words = [entry] if isinstance(entry, str) else entry
            if not (isinstance(words, list | tuple) and all(isinstance(w, str) for w in words)):
                raise ValueError(f"{place} is {brief(entry)}; give each term as a str.")
            by_label[label].append(" ".join(words))
        if isinstance(entries, set | frozenset):
            by_label[label].sort()
    return by_label


def _longest_first(entities: list[Entity]) -> list[Entity]:
    """Keep those that overlap no longer one; of equals, the first given."""
    if len(entities) < 2:
        return entities
    is_taken, kept = bytearray(max(entity.end for entity in entities)), []
    for entity in sorted(entities, key=lambda one: (one.start - one.end, one.start)):
        # What was kept is no shorter, so it cannot lie wholly inside this one.
        if not (is_taken[entity.start] or is_taken[entity.end - 1]):
            is_taken[entity.start : entity.end] = b"\1" * (entity.end - entity.start)
            kept.append(entity)
    return sorted(kept)


def _by_sentence(splits: Splits, by_text: Sequence[Sequence[Entity]]) -> list[list[Span]]:
    """Widen entities to whole tokens, and cut them where a sentence ends."""
    offsets = splits.sentence_offsets
    taken: list[list[Span]] = [[] for _ in offsets[1:]]
    bounds = pairwise(offsets[splits.text_offsets].tolist())
    for entities, (first, stop) in zip(by_text, bounds, strict=True):
        done = first
        for entity in entities:
            start = max(first + splits.ends[first:stop].searchsorted(entity.start, "right"), done)
            end = first + splits.starts[first:stop].searchsorted(entity.end)
            while start < end:
                sentence = offsets.searchsorted(start, "right") - 1
                done, shift = min(end, offsets[sentence + 1]), offsets[sentence]
                taken[sentence].append(Span(int(start - shift), int(done - shift), entity.label))
                start = done
    return taken


class _Index(NamedTuple):
    given: tuple[Any, ...]  # the parameters that it was made from
    listed: dict[str, list[str]]
    finders: list[Terms | Pattern]

    def find(self, text: str) -> list[Entity]:
        return [entity for finder in self.finders for entity in finder.find(text)]


class RuleTagger(KeepsFitted, TextTagger[None]):
    """Mark terms and regular expressions, alone or around a model. It needs no :meth:`fit`.

    Where two matches overlap the longer wins; of equals, a term, and then the earlier label. In raw
    text a match is exact to the character. Among tokens it is widened to whole ones.

    Parameters
    ----------
    terms : dict, optional
        For each label a list of terms, or a file with one a line. A term matches whole words,
        however they are spaced, and has at most 100. A saved tagger holds its terms, and needs no
        file. Matching is as quick with a million as with ten.
    patterns : dict, optional
        For each label a regular expression, or a list of them, such as ``presets.PATTERNS``. What
        a group named ``luhn``, ``iban`` or ``ip_address`` matches must also pass that check.
    tagger : fitted tagger, optional
        Any tagger of spans, or a ``Pipeline`` that ends in one. Rules win, and it finds the best
        tags for the words around them. It stays fitted through ``clone``.
    lowercase : bool, default=False
        Whether terms match in any case. A pattern says so itself, with ``(?i)``.
    encoding : str, default="utf-8"
        The files' encoding.

    Examples
    --------
    >>> from sklearn_senna import extract, presets
    >>> rules = RuleTagger(terms={"BOAT": ["Grey Heron"]}, patterns=presets.PATTERNS)
    >>> (found,) = extract(rules, ["Book the Grey Heron at orla@example.org."])
    >>> [(entity.label, entity.text) for entity in found]
    [('BOAT', 'Grey Heron'), ('EMAIL', 'orla@example.org')]
    """

    _kept_fitted = "tagger"
    _rules: ClassVar[dict[str, Rule]] = {
        "terms": _BY_LABEL,
        "patterns": _BY_LABEL,
        "lowercase": FLAG,
        "encoding": STRING,
    }

    def __init__(
        self,
        *,
        terms: Mapping[str, Entries] | None = None,
        patterns: Mapping[str, Expression | Iterable[Expression]] | None = None,
        tagger: BaseEstimator | None = None,
        lowercase: bool = False,
        encoding: str = "utf-8",
    ) -> None:
        self.terms = terms
        self.patterns = patterns
        self.tagger = tagger
        self.lowercase = lowercase
        self.encoding = encoding

    def fit(self, X: Sentences | None = None, y: Labels | None = None) -> Self:
        """Read the terms and check the patterns, as the first use would.

        Call it again after changing a file or a list in place. Nothing is trained.

        Parameters
        ----------
        X, y : ignored
            Present for the sake of pipelines and cross-validation.

        Returns
        -------
        self
        """
        self._runtime_index = self._new_index()
        self._model()
        return self

    @property
    def tag_scheme_(self) -> str:
        """``"IOB2"``, or ``"spans"`` around a tagger whose spans nest."""
        is_nested = self.tagger is not None and self._inner().last.tag_scheme_ == SPANS
        return SPANS if is_nested else "IOB2"

    def _inner(self) -> Stages:
        return span_stages(self.tagger, "tagger")

    def _model(self) -> Stages | None:
        return None if self.tagger is None else self._inner()

    def _labels(self) -> set[str] | None:
        own = {*(self.terms or ()), *(self.patterns or ())}
        if (model := self._model()) is None:
            return own
        return None if (others := model.labels) is None else own | others

    def _given(self) -> tuple[Any, ...]:
        return self.terms, self.patterns, self.lowercase, self.encoding

    def _new_index(self) -> _Index:
        check_params(self, self._rules)
        if not (self.terms or self.patterns or self.tagger is not None):
            raise ValueError("this RuleTagger has nothing to find; give it terms or patterns.")
        for label in [*(self.terms or ()), *(self.patterns or ())]:
            if not (isinstance(label, str) and label and label == label.strip()):
                raise ValueError(f"the label {brief(label)} is no name; give one such as 'DRUG'.")
        patterns = [
            Pattern(expression, label)
            for label, expressions in (self.patterns or {}).items()
            for expression in _listed(expressions)
        ]
        listed, terms = _listed_terms(self.terms or {}, self.encoding), Terms(self.lowercase)
        for label, own in listed.items():
            if too_long := terms.add(own, label):
                raise ValueError(
                    f"the term {brief(too_long[0])} of {label!r} has over {LONGEST_ENTRY} words, "
                    "which is the limit. Give each term an entry, or a line, of its own."
                )
        return _Index(self._given(), listed, [terms, *patterns])

    def _kept_index(self) -> _Index | None:
        index = getattr(self, "_runtime_index", None)
        is_current = index and all(a is b for a, b in zip(index.given, self._given(), strict=True))
        return index if is_current else None

    def _index(self) -> _Index:
        self._runtime_index = self._kept_index() or self._new_index()
        return self._runtime_index

    def _entities(
        self, texts: list[str], first: int = 0, wanted: Wanted = USUAL
    ) -> list[list[Entity]]:
        matches = list(map(self._index().find, texts))
        ruled = list(map(_longest_first, matches))
        if (model := self._model()) is None:
            found: list[list[Entity]] = [[] for _ in texts]
        elif model.reads_text:
            found = model.entities(texts, first, wanted)
            found = found if wanted.keeps_overlaps else list(map(clear_of, ruled, found))
        else:
            splits = model.tokenizer._splits(texts)
            with located(f"document {first} of texts"):
                X, taken = model.samples(splits), _by_sentence(splits, ruled)
                found = entities_of(splits, spans_around(model, X, taken, wanted))
                if wanted.keeps_overlaps and any(ruled):  # a rule may hide a part of a name
                    free = entities_of(splits, model.spans(X, wanted))
                    found = list(map(_with_overlapping, found, free, ruled))
        pairs = zip(matches if wanted.keeps_overlaps else ruled, found, strict=True)
        return [sorted({*own, *others}, key=_place) for own, others in pairs]

    def _spans(self, X: Sentences, may_overlap: bool) -> list[Found]:
        model = self._model()
        if model is None or model.reads_text:
            return super()._spans(X, may_overlap)
        # The model keeps the caller's tokens, with their columns and documents.
        X = check_sentences(X)
        tokens, index = Tokens(X, getattr(model.last, "word_column", "word")), self._index()
        ruled = [
            token_spans(_longest_first(index.find(text)), split.extents)
            for text, split in map(Split.joined, tokens.by_sentence(tokens.required_words()))
        ]
        taken = [[span for span, _ in own] for own in ruled]
        found = spans_around(model, model.with_features(X), taken, USUAL)
        both = (dict(own + others) for own, others in zip(ruled, found, strict=True))
        return [[(span, chances[span]) for span in in_order(chances)] for chances in both]

    def _tokenizer(self) -> Tokenizer:
        return Tokenizer() if self.tagger is None else self._inner().tokenizer

    def __getstate__(self) -> State:
        """Terms are packed, since a file of models is slow to hold a long list."""
        state = super().__getstate__()
        state.pop("_runtime_index", None)
        if isinstance(self.terms, Mapping):
            index = self._kept_index()
            listed = index.listed if index else _listed_terms(self.terms, self.encoding)
            state["terms"] = {label: pack_strings(own) for label, own in listed.items()}
        if isinstance(self.patterns, Mapping):
            state["patterns"] = {label: _plain(own) for label, own in self.patterns.items()}
        return state

    def __setstate__(self, state: State) -> None:
        super().__setstate__(state)
        if isinstance(self.terms, Mapping):
            self.terms = {label: unpack_strings(own) for label, own in state["terms"].items()}
        if isinstance(self.patterns, Mapping):
            self.patterns = {label: _compiled(own) for label, own in state["patterns"].items()}


def _place(entity: Entity) -> tuple[int, int, str]:
    return entity.start, -entity.end, entity.label


def _with_overlapping(found: list[Entity], free: list[Entity], ruled: list[Entity]) -> list[Entity]:
    clear = set(clear_of(ruled, free))
    return found + [entity for entity in free if entity not in clear]


def _plain(value: Any) -> Any:
    """A file of models cannot hold a compiled pattern."""
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(_plain, value))
    if isinstance(value, re.Pattern):
        return {"pattern": value.pattern, "flags": int(value.flags)}
    return value


def _compiled(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_compiled, value))
    return re.compile(**value) if isinstance(value, dict) else value
