"""The FunctionTagger estimator."""

from collections.abc import Callable, Iterable, Sequence, Sized
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, Self

from .._encoding.sentences import is_sequence
from .._finding import Batch, Spans
from .._finding.function import FunctionFinder
from .._utils.messages import brief, counted, located
from .._utils.parameters import Rule, check_params
from .._utils.types import Labels, Sentences
from ..tags import Entity
from ..text._tokenizer import TOKENIZER, GivenTokenizer, as_tokenizer
from ._text_tagger import TextTagger

# Gives each text's (start, end, label), with or without a probability.
SpanFunction = Callable[[list[str]], Iterable[Iterable[Sequence[Any]]]]


def _entity(text: str, span: Any) -> Entity:
    """Check one of the spans that the function gave for a text."""
    if isinstance(span, Entity):
        span = span.start, span.end, span.label, span.probability
    if not (is_sequence(span) and isinstance(span, Sized) and len(span) in (3, 4)):
        raise ValueError(f"the function gave {brief(span)}, which is no (start, end, label).")
    start, end, label, probability = (*list(span), 1.0)[:4]  # type: ignore[call-overload]
    are_whole = isinstance(start, Integral) and isinstance(end, Integral)
    if not (are_whole and 0 <= start < end <= len(text)):
        raise ValueError(
            f"the function gave the span {brief(span)}, but the text has {len(text)} characters. "
            "A span needs whole numbers with 0 <= start < end <= that, its end excluded."
        )
    if not (isinstance(label, str) and label.strip()):
        raise ValueError(f"the function gave the label {brief(label)}; give each span a name.")
    if not (isinstance(probability, Real) and 0 <= float(probability) <= 1 + 1e-6):
        raise ValueError(f"the function gave {brief(probability)}; a probability is from 0 to 1.")
    start, end = int(start), int(end)
    return Entity(start, end, label.strip(), text[start:end], min(float(probability), 1))


class FunctionTagger(TextTagger):
    """Any function that finds spans in text, as a tagger. It needs no :meth:`fit`.

    This is the door for spaCy, GLiNER or a language model. :func:`extract` and :func:`distill`
    give the function raw texts as they are. A list of tokens is joined with spaces; its spans are
    then widened to whole tokens, and of two that overlap the likelier or longer stays.

    Parameters
    ----------
    function : callable
        Takes a list of texts, and gives for each a list of ``(start, end, label)`` in characters,
        or of ``(start, end, label, probability)``. To be saved, it must be importable.
    tokenizer : Tokenizer or str, optional
        What :func:`distill` and the command split raw text with.

    Examples
    --------
    >>> import re
    >>> def years(texts):
    ...     return [[(*m.span(), "YEAR") for m in re.finditer(r"\\d{4}", text)] for text in texts]
    >>> FunctionTagger(years).predict([["Built", "in", "1908"]])[0]
    ['O', 'O', 'B-YEAR']
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "function": Rule(callable, "a function"),
        "tokenizer": TOKENIZER,
    }

    def __init__(self, function: SpanFunction, *, tokenizer: GivenTokenizer = None) -> None:
        self.function = function
        self.tokenizer = tokenizer

    def fit(self, X: Sentences | None = None, y: Labels | None = None) -> Self:
        """Check the parameters.

        Parameters
        ----------
        X, y : ignored
            Present for the sake of pipelines and cross-validation.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        return self

    def _finder(self) -> FunctionFinder:
        check_params(self, self._rules)

        def search(batch: Batch) -> Spans:
            return batch.search(partial(self._entities, first=batch.first))

        return FunctionFinder(search, as_tokenizer(self.tokenizer))

    def _entities(self, texts: list[str], first: int) -> list[list[Entity]]:
        """Call the function, and check its answer. Messages count the texts from ``first``."""
        if not texts:
            return []
        found = self.function(list(texts))
        if not is_sequence(found) or len(found := list(found)) != len(texts):
            raise ValueError(
                f"the function gave {brief(found)} for {counted(len(texts), 'text')}; it must give "
                "one list of spans for each."
            )
        entities = []
        for number, (text, spans) in enumerate(zip(texts, found, strict=True), first):
            with located(f"text {number}, {brief(text)}"):
                if not isinstance(spans, Iterable):
                    raise ValueError(f"the function gave {brief(spans)}, not a list of spans.")
                entities.append([_entity(text, span) for span in spans])
        return entities
