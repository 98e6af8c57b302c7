"""The default student, and how any student is fitted on a stream."""

from collections.abc import Iterator
from itertools import islice, tee
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from .._estimators.composition import parts_of, seeded_clone, steps_and_tagger
from .._finding import finder_of
from .._saving.ready import shared_table
from .._utils.messages import brief, warn
from .._utils.parameters import check_params
from .._utils.types import Sentence, State, Tags
from ..exceptions import InputWarning
from ..features import TransformerFeature
from ..tagging import EnsembleTagger, HubTagger, LLMTagger, SennaTagger, SpanTagger
from ..tagging._base import NetworkTagger
from ..tags import Span
from ..tags._span_lists import SPANS
from ..tags._spelling import IO
from ..text._tokenizer import Tokenizer, as_tokenizer
from ..vectors import WordVectors

_TABLE_WIDTH = 256
_FEATURE_SENTENCES = 20_000
# The ready models' tables of words, each with the share of a text's words that it must know.
_READY_WORDS = {"en_words": 0.85, "multilingual_words": 0.6}


def _tables_for(teacher: BaseEstimator) -> list[WordVectors]:
    """Give the tables by which a language model's student knows words that its text lacks."""
    for part in parts_of(teacher):
        if isinstance(part, LLMTagger):
            return list(map(shared_table, ["multilingual_pieces", *_READY_WORDS]))
        if isinstance(part, HubTagger | TransformerFeature):
            try:
                pieces = WordVectors.from_hub(part.model_name, revision=part.revision)
            except ValueError as error:
                warn(InputWarning(f"The student does without its teacher's word pieces: {error}"))
                break
            return [pieces._reduced(_TABLE_WIDTH), *map(shared_table, _READY_WORDS)]
    return []


def choose_ready_words(student: BaseEstimator, words: list[str]) -> None:
    """Leave a default student only the first ready table that suits its text, if any does."""
    tagger = steps_and_tagger(student)[1]
    tables = getattr(tagger, "word_vectors", None)
    if not isinstance(tables, list) or len(tables) <= len(_READY_WORDS):
        return
    ready = {name: shared_table(name) for name in _READY_WORDS}
    if tables[-len(ready) :] == list(ready.values()):
        words = list(filter(str.isalpha, words)) or [""]
        suited = [t for name, t in ready.items() if t.lookup(words)[1].mean() >= _READY_WORDS[name]]
        tagger.set_params(word_vectors=[*tables[: -len(ready)], *suited[:1]])


def default_student(teacher: BaseEstimator, has_span_lists: bool = False) -> BaseEstimator:
    """Give the unfitted student that :func:`distill` would choose, to change its parameters.

    Parameters
    ----------
    teacher : fitted tagger
        As for :func:`distill`.
    has_span_lists : bool, default=False
        Whether it must learn spans that overlap, even if the teacher's do not.

    Examples
    --------
    >>> from sklearn_senna import RuleTagger
    >>> default_student(RuleTagger(terms={"LOC": ["Tarn"]})).set_params(max_iter=5)
    SennaTagger(context='auto', max_iter=5, word_dropout=0.4)
    """
    finder = finder_of(teacher, "teacher", allows_plain=True)
    params: State = {"word_vectors": _tables_for(teacher) or None, "context": "auto"}
    if finder.terms:  # or it would learn the list by heart
        params["word_dropout"] = 0.4
    if not has_span_lists and finder.scheme != SPANS:
        return SennaTagger().set_params(**params)
    tagger = steps_and_tagger(teacher)[1]
    for name in "max_length", "threshold":  # of the teacher's spans
        if hasattr(tagger, name):
            params[name] = getattr(tagger, name)
    return SpanTagger().set_params(**params)


class Example(NamedTuple):
    """A sentence to learn from."""

    sentence: Sentence
    tags: Tags | list[Span]


def unfitted_student(
    student: BaseEstimator, tokenizer: Tokenizer, rng: np.random.Generator
) -> tuple[BaseEstimator, Tokenizer]:
    """Give a seeded clone, and what splits raw text for it: its own tokenizer, or ``tokenizer``."""
    tagger = steps_and_tagger(student)[1]
    if not isinstance(tagger, NetworkTagger | EnsembleTagger) or hasattr(
        student, "best_estimator_"
    ):
        raise ValueError(
            f"student must be a tagger that can be fitted, such as SennaTagger(), or a Pipeline "
            f"that ends in one; it is {brief(student)}."
        )
    student = seeded_clone(student, rng)
    steps, tagger = steps_and_tagger(student)
    if isinstance(tagger, NetworkTagger):
        check_params(tagger, tagger._rules)  # now, and not after the labelling
    if steps and isinstance(steps[0], Tokenizer):
        return student, steps[0]
    if getattr(tagger, "tokenizer", None) is not None:
        return student, as_tokenizer(tagger.tokenizer)
    if hasattr(tagger, "tokenizer") and tokenizer.get_params() != Tokenizer().get_params():
        tagger.set_params(tokenizer=tokenizer)
    return student, tokenizer


def _with_features(steps: list[BaseEstimator], examples: Iterator[Example]) -> Iterator[Example]:
    """Fit the steps on the first examples, and transform them all."""
    is_first = True
    while batch := list(islice(examples, _FEATURE_SENTENCES)):
        X, y = map(list, zip(*batch, strict=True))
        for step in steps:
            X = step.fit_transform(X, y) if is_first else step.transform(X)
        yield from map(Example, X, y)
        is_first = False


def fit_student(
    student: BaseEstimator, examples: Iterator[Example], scheme: str | None, verbose: bool
) -> None:
    """Fit a tagger, or a pipeline, on examples that can be read only once."""
    steps, tagger = steps_and_tagger(student)
    if features := [step for step in steps if not isinstance(step, Tokenizer)]:
        examples = _with_features(features, examples)
    params = tagger.get_params(deep=False)
    wanted = {"verbose": verbose or params.get("verbose")}
    # Plain tags (scheme None) and IO tags could be misread by "auto", so name the scheme.
    if params.get("tag_scheme") == "auto" and scheme in (None, IO):
        wanted["tag_scheme"] = scheme or "plain"
    wanted = {name: value for name, value in wanted.items() if name in params}
    for_X, for_y = tee(examples)
    tagger.set_params(**wanted).fit((X for X, _ in for_X), (y for _, y in for_y))
    if "verbose" in params:
        tagger.set_params(verbose=params["verbose"])
