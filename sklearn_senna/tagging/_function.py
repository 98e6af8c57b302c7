"""The FunctionTagger estimator."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar

from .._encoding.sentences import is_sequence
from .._finding import Batch, Spans
from .._finding.alignment import Mention, align
from .._finding.function import FunctionFinder
from .._utils.messages import brief, counted, located, warn
from .._utils.parameters import Rule, check_params
from ..exceptions import InputWarning
from ..tags import Entity
from ..text._tokenizer import TOKENIZER, GivenTokenizer, as_tokenizer
from ._text_tagger import TextTagger

# Gives each text's spans, in any of the forms that ``_parts`` takes.
SpanFunction = Callable[[list[str]], Iterable[Iterable[Any]]]


def _parts(answer: Any) -> tuple[Any, ...]:
    """Give an answer as (start, end, label, probability), or Mention(text, label, probability)."""
    if isinstance(answer, Entity):
        return answer.start, answer.end, answer.label, answer.probability
    if isinstance(answer, Mapping) and "label" in answer:
        rest = answer["label"], answer.get("score", answer.get("probability", 1.0))
        if answer.keys() >= {"start", "end"}:
            return answer["start"], answer["end"], *rest
        if isinstance(answer.get("text"), str):
            return Mention(answer["text"], *rest)
    fields = tuple(answer) if is_sequence(answer) else ()
    if len(fields) in (2, 3) and isinstance(fields[0], str):
        return Mention(*fields)
    if len(fields) in (3, 4):
        return (*fields, 1.0)[:4]
    raise ValueError(
        f"the function gave {brief(answer)}, which is no (start, end, label) or (string, label)."
    )


def _entities_of(text: str, answers: Iterable[Any]) -> tuple[list[Entity], list[Mention]]:
    """Check what the function gave for a text. Give its entities, and the strings not in it."""
    entities, mentions = [], []
    for answer in answers:
        *place, label, probability = _parts(answer)
        if not (isinstance(label, str) and label.strip()):
            raise ValueError(f"the function gave the label {brief(label)}; give each span a name.")
        if not (isinstance(probability, Real) and 0 <= float(probability) <= 1 + 1e-6):
            raise ValueError(
                f"the function gave {brief(probability)}; a probability is from 0 to 1."
            )
        label, probability = label.strip(), min(float(probability), 1)
        if len(place) == 1:
            mentions.append(Mention(place[0], label, probability))
            continue
        start, end = place
        are_whole = isinstance(start, Integral) and isinstance(end, Integral)
        if not (are_whole and 0 <= start < end <= len(text)):
            raise ValueError(
                f"the function gave the span {brief(answer)}, but the text has {len(text)} "
                "characters. A span needs whole numbers with 0 <= start < end <= that, its end "
                "excluded."
            )
        entities.append(Entity(int(start), int(end), label, text[start:end], probability))
    placed, missing = align(text, mentions) if mentions else ([], [])
    return entities + placed, missing


@dataclass(eq=False, repr=False)
class FunctionTagger(TextTagger):
    """Any function that finds spans in text, as a tagger. It needs no :meth:`fit`.

    This is the door for spaCy, GLiNER or a language model. :func:`extract` and :func:`distill`
    give the function raw texts as they are. A list of tokens is joined with spaces; its spans are
    then widened to whole tokens, and of two that overlap the likelier or longer stays.

    Parameters
    ----------
    function : callable
        Takes a list of texts, and gives for each a list of ``(start, end, label)`` in characters,
        or of ``(string, label)``, which is marked wherever the text has it. A probability
        may follow the label. Dicts with those keys and ``score``, as GLiNER gives, serve too. To
        be saved, the function must be importable.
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

    function: SpanFunction
    _: KW_ONLY
    tokenizer: GivenTokenizer = None

    _rules: ClassVar[dict[str, Rule]] = {
        "function": Rule(callable, "a function"),
        "tokenizer": TOKENIZER,
    }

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
        by_text, missing = [], []
        for number, (text, spans) in enumerate(zip(texts, found, strict=True), first):
            with located(f"text {number}, {brief(text)}"):
                if not isinstance(spans, Iterable):
                    raise ValueError(f"the function gave {brief(spans)}, not a list of spans.")
                entities, strings = _entities_of(text, spans)
            by_text.append(entities)
            missing += strings
        if missing:
            problem = f"Dropped {counted(len(missing), 'string')} that the text does not have,"
            warn(InputWarning(f"{problem} such as {brief(missing[0].text)}."))
        return by_text
