"""The RuleTagger estimator."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from sklearn.base import BaseEstimator

from .._estimators.composition import KeepsFitted
from .._finding import finder_of
from .._finding.patterns import Expression, Pattern
from .._finding.rules import RuleFinder
from .._finding.terms import Terms
from .._utils.messages import brief
from .._utils.packed_strings import pack_strings, unpack_strings
from .._utils.parameters import FLAG, STRING, Rule, check_params, instance_of, one_of
from .._utils.types import State
from ..io._entries import LONGEST_ENTRY, Entries, rule_entries
from ._text_tagger import TextTagger

_BY_LABEL = one_of(None) | instance_of(Mapping, description="a dict by label")


def _listed(expressions: Expression | Iterable[Expression]) -> list[Expression]:
    if isinstance(expressions, list | tuple | set | frozenset):
        return list(expressions)
    return [expressions]  # type: ignore[list-item]  # what is no expression is refused later


def _listed_terms(terms: Mapping[str, Entries], encoding: str) -> dict[str, list[str]]:
    """Give each label's terms as a list, reading any that are in a file."""
    by_label: dict[str, list[str]] = {}
    for label, entries in terms.items():
        if type(entries) is list and set(map(type, entries)) <= {str}:
            by_label[label] = list(entries)
            continue
        by_label[label] = []
        for place, entry, _ in rule_entries(entries, encoding, label):
            words = [entry] if isinstance(entry, str) else entry
            if not (isinstance(words, list | tuple) and all(isinstance(w, str) for w in words)):
                raise ValueError(f"{place} is {brief(entry)}; give each term as a str.")
            by_label[label].append(" ".join(words))
        if isinstance(entries, set | frozenset):
            by_label[label].sort()
    return by_label


class _Index(NamedTuple):
    """A tagger's rules, made ready for matching."""

    given: tuple[Any, ...]  # the parameters that it was made from
    listed: dict[str, list[str]]  # the terms by label
    rules: list[Terms | Pattern]


@dataclass(eq=False, repr=False, kw_only=True)
class RuleTagger(KeepsFitted, TextTagger):
    """Mark terms and regular expressions, alone or around a model. It needs no :meth:`fit`.

    Where two matches overlap the longer wins; of equals, a term, and then the earlier label. In raw
    text a match is exact to the character. Among tokens it is widened to whole ones. After changing
    a file or a list in place, call :meth:`fit` to read it again.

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

    terms: Mapping[str, Entries] | None = None
    patterns: Mapping[str, Expression | Iterable[Expression]] | None = None
    tagger: BaseEstimator | None = None
    lowercase: bool = False
    encoding: str = "utf-8"

    _kept_fitted = "tagger"
    _rules: ClassVar[dict[str, Rule]] = {
        "terms": _BY_LABEL,
        "patterns": _BY_LABEL,
        "lowercase": FLAG,
        "encoding": STRING,
    }

    def _prepare(self) -> None:
        self._runtime_index = self._new_index()
        self._finder()

    def _finder(self) -> RuleFinder:
        inner = None if self.tagger is None else finder_of(self.tagger, "tagger")
        self._runtime_index = self._kept_index() or self._new_index()
        labels = {*(self.terms or ()), *(self.patterns or ())}
        return RuleFinder(self._runtime_index.rules, self._runtime_index.listed, labels, inner)

    def _given(self) -> tuple[Any, ...]:
        return self.terms, self.patterns, self.lowercase, self.encoding

    def _new_index(self) -> _Index:
        """Check the parameters, read the terms and compile the patterns."""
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
        for label, label_terms in listed.items():
            if too_long := terms.add(label_terms, label):
                raise ValueError(
                    f"the term {brief(too_long[0])} of {label!r} has over {LONGEST_ENTRY} words, "
                    "which is the limit. Give each term an entry, or a line, of its own."
                )
        return _Index(self._given(), listed, [terms, *patterns])

    def _kept_index(self) -> _Index | None:
        """Give the index that was made last, unless a parameter has been set since."""
        index = getattr(self, "_runtime_index", None)
        is_current = index and all(a is b for a, b in zip(index.given, self._given(), strict=True))
        return index if is_current else None

    def __getstate__(self) -> State:
        """Give the state with its terms packed, since a model file is slow with a long list."""
        state = super().__getstate__()
        state.pop("_runtime_index", None)
        if isinstance(self.terms, Mapping):
            index = self._kept_index()
            listed = index.listed if index else _listed_terms(self.terms, self.encoding)
            state["terms"] = {label: pack_strings(terms) for label, terms in listed.items()}
        if isinstance(self.patterns, Mapping):
            state["patterns"] = {label: _plain(value) for label, value in self.patterns.items()}
        return state

    def __setstate__(self, state: State) -> None:
        super().__setstate__(state)
        if isinstance(self.terms, Mapping):
            self.terms = {label: unpack_strings(packed) for label, packed in state["terms"].items()}
        if isinstance(self.patterns, Mapping):
            self.patterns = {label: _compiled(value) for label, value in state["patterns"].items()}


def _plain(value: Any) -> Any:
    """Write compiled patterns as dicts, since a model file cannot hold them."""
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(_plain, value))
    if isinstance(value, re.Pattern):
        return {"pattern": value.pattern, "flags": int(value.flags)}
    return value


def _compiled(value: Any) -> Any:
    """Undo :func:`_plain`."""
    if isinstance(value, list):
        return list(map(_compiled, value))
    return re.compile(**value) if isinstance(value, dict) else value
