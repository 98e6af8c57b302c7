"""Decoding and likelihood where each token is allowed only some tags.

Scores are (n_tokens, n_tags), for sentences laid end to end with ``offsets`` as their bounds. A
``Chain`` scores the transitions. The network's *tags* map to *classes*, the caller's spelling.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy.optimize import minimize_scalar

from ..._encoding.partial import Choices, choices_among, first_named, named_tags
from ..._encoding.sentences import check_sentences, check_tags, is_sequence
from ..._encoding.tagset import TagSet
from ..._runtime.decoding import FORBIDDEN, Chain, viterbi
from ..._runtime.lattice import ChainOdds, Lattice
from ..._utils.types import Labels, Tag, Tags
from .decoder import Decoder, Request, Scored

_TEMPERATURES = (0.05, 20.0)  # the range searched; a temperature divides all scores
_BLOCK = 1000  # sentences

# The tags that each token may have; None leaves a whole sentence free.
Pins = Iterable[Tags | None]


def _masked(
    chunk: Scored, scores: np.ndarray, y: list[Tags], choose: Callable[[Sequence[Tags]], Choices]
) -> np.ndarray:
    """Forbid, in a chunk's scores, the tags that ``y`` does not allow."""
    ids, table = choose(y[chunk.numbers.start : chunk.numbers.stop])
    return np.where(table[ids], scores, FORBIDDEN)


def _first_without_path(scores: np.ndarray, offsets: np.ndarray, chain: Chain) -> int | None:
    """Give the first sentence in which no legal path avoids the forbidden tags."""

    def only_legality(values: np.ndarray) -> np.ndarray:
        return np.where(values > FORBIDDEN / 2, np.float32(0), FORBIDDEN)

    lattice = Lattice(only_legality(scores), offsets, Chain(*map(only_legality, chain)))
    impossible = np.flatnonzero(np.isinf(lattice.log_partition()))
    return int(impossible[0]) if len(impossible) else None


def refuse_contradictions(
    choices: Choices, offsets: np.ndarray, tagset: TagSet, numbers: np.ndarray
) -> None:
    """Refuse a sentence whose partial labels agree with no legal path."""
    table = np.where(choices.table, np.float32(0), FORBIDDEN)
    chain = Chain.among(tagset.legal_transitions())
    for first in range(0, len(numbers), _BLOCK):
        bounds = offsets[first : first + _BLOCK + 1]
        scores = table[choices.ids[bounds[0] : bounds[-1]]]
        sentence = _first_without_path(scores, bounds - bounds[0], chain)
        if sentence is not None:
            raise ValueError(
                f"sentence {numbers[first + sentence]}: no legal {tagset.scheme} sequence agrees "
                "with its tags. Mend the span that is left open or has no start, or make it None."
            )


def _checked_pins(allowed: Pins, request: Request, classes: np.ndarray) -> list[Tags]:
    """Check ``allowed``, and give it with an entry for every token."""
    sentences = check_sentences(request.X)
    filled: Labels = allowed  # type: ignore[assignment]  # what is no list is refused below
    if is_sequence(allowed):
        given = list(allowed)
        lengths = itertools.chain(map(len, sentences), itertools.repeat(0))
        filled = [
            [None] * n if tags is None else tags for tags, n in zip(given, lengths, strict=False)
        ]
    pins = check_tags(filled, sentences, y_name="allowed")
    if unknown := named_tags(pins) - set(classes.tolist()):
        index, position, tag = first_named(pins, unknown)
        raise ValueError(
            f"sentence {index}, token {position} of allowed: {tag!r} is not among the tagger's "
            "classes_."
        )
    return pins


def pinned_tags(decoder: Decoder, request: Request, allowed: Pins) -> list[list[Tag]]:
    """Give the best paths among those whose classes are ``allowed``."""
    classes = decoder.tagset.classes
    pins = _checked_pins(allowed, request, classes)
    # An IOB1 class depends on the tag before, so a state here is a tag with the class it gets.
    tags = np.broadcast_to(np.arange(len(decoder.tagset.tags)), decoder.class_after.shape)
    tag_of, class_of = np.divmod(np.unique(tags * len(classes) + decoder.class_after), len(classes))
    follows = decoder.class_after[:, tag_of] == class_of
    transitions, start, end = decoder.chain
    chain = Chain(
        np.ascontiguousarray(np.where(follows[tag_of], transitions[tag_of][:, tag_of], FORBIDDEN)),
        np.where(follows[-1], start[tag_of], FORBIDDEN),
        end[tag_of],
    )
    written = np.tile(class_of.astype(np.int32), (len(class_of) + 1, 1))

    def choose(y: Sequence[Tags]) -> Choices:
        ids, table = choices_among(y, classes.tolist())
        return Choices(ids, table[:, class_of])

    def answer(chunk: Scored) -> list[list[Tag]]:
        scores = np.ascontiguousarray(_masked(chunk, chunk.scores[:, tag_of], pins, choose))
        sentence = _first_without_path(scores, chunk.offsets, chain)
        if sentence is not None:
            raise ValueError(
                f"sentence {chunk.numbers[sentence]}: allowed rules out every legal sequence of "
                "tags, as an inside tag after O would. Leave more of its tokens free with None."
            )
        path = viterbi(scores, chunk.offsets, *chain, written)
        return chunk.by_sentence(classes[path].tolist())

    return decoder.answers(request, answer)


def _likelihoods(decoder: Decoder, chunk: Scored, y: list[Tags]) -> Callable[[float], np.ndarray]:
    """Give a function from a temperature to the log probability of each sentence's tags."""
    agreeing = _masked(chunk, chunk.scores, y, decoder.tagset.choices)

    def at_temperature(temperature: float) -> np.ndarray:
        odds = ChainOdds(decoder.chain, temperature)
        part, whole = (
            Lattice(scores, chunk.offsets, odds).log_partition()
            for scores in (agreeing, chunk.scores)
        )
        return np.minimum(part - whole, 0)

    return at_temperature


def log_likelihoods(decoder: Decoder, request: Request, y: Labels) -> np.ndarray:
    """Give the log probability of each sentence's tags."""
    y = check_tags(y, check_sentences(request.X))
    decoder.tagset.check(y)
    return np.array(
        decoder.answers(request, lambda chunk: _likelihoods(decoder, chunk, y)(decoder.temperature))
    )


def best_temperature(decoder: Decoder, request: Request, y: Labels) -> float | None:
    """Give the temperature at which the tags are likeliest, or None if they cannot tell."""
    y = check_tags(y, check_sentences(request.X))
    decoder.tagset.check(y)
    parts = [_likelihoods(decoder, chunk, y) for chunk in decoder.scored(request)]

    def likelihoods(temperature: float) -> np.ndarray:
        return np.concatenate([part(temperature) for part in parts])

    # A sentence with a tag that the tagger lacks is impossible at any temperature.
    is_labelled = np.array([any(tag is not None for tag in tags) for tags in y], bool)
    telling = np.isfinite(likelihoods(1)) & is_labelled
    return temperature_of_best(lambda tried: -likelihoods(tried)[telling].sum())


def temperature_of_best(loss: Callable[[float], float]) -> float | None:
    """Give the temperature of least loss, or None where there is no error to learn it from."""
    found = minimize_scalar(
        lambda log_temperature: loss(np.exp(log_temperature)),
        bounds=np.log(_TEMPERATURES),
        options={"xatol": 1e-3},
    )
    return None if loss(_TEMPERATURES[0]) <= found.fun + 1e-3 else float(np.exp(found.x))
