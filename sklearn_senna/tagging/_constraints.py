"""Decoding and likelihood where each token is allowed only some tags."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from .._encoding.partial import Choices, choices_among, first_named, named_tags
from .._encoding.sentences import check_tags, is_sequence
from .._encoding.tagset import TagSet
from .._runtime.decoding import FORBIDDEN, Chain, viterbi
from .._runtime.lattice import Lattice
from ._decoder import Decoder, Request, Scored, by_sentence

_TEMPERATURES = (0.05, 20.0)
_BLOCK = 1000  # sentences


def _masked(chunk: Scored, scores: np.ndarray, y: list[Any], choose: Callable) -> np.ndarray:
    ids, table = choose(y[chunk.numbers.start : chunk.numbers.stop])
    return np.where(table[ids], scores, FORBIDDEN)


def _pathless(scores: np.ndarray, offsets: np.ndarray, chain: Chain) -> np.ndarray:
    """Give the sentences in which no legal path avoids the forbidden tags."""
    flat = [np.where(part > FORBIDDEN / 2, np.float32(0), FORBIDDEN) for part in (scores, *chain)]
    return np.flatnonzero(np.isinf(Lattice(flat[0], offsets, Chain(*flat[1:])).log_partition()))


def refuse_contradictions(
    choices: Choices, offsets: np.ndarray, tagset: TagSet, numbers: np.ndarray
) -> None:
    table = np.where(choices.table, np.float32(0), FORBIDDEN)
    chain = Chain.among(tagset.legal_moves())
    for first in range(0, len(numbers), _BLOCK):
        bounds = offsets[first : first + _BLOCK + 1]
        scores = table[choices.ids[bounds[0] : bounds[-1]]]
        for sentence in _pathless(scores, bounds - bounds[0], chain)[:1]:
            raise ValueError(
                f"sentence {numbers[first + sentence]}: no legal {tagset.scheme} sequence agrees "
                "with its tags. Mend the span that is left open or has no start, or make it None."
            )


def pinned_tags(decoder: Decoder, request: Request, allowed: Any) -> list[Any]:
    """Give the best paths among those whose classes are ``allowed``."""
    if is_sequence(allowed) and len(allowed := list(allowed)) == len(request.X):
        pairs = zip(allowed, request.X, strict=True)
        allowed = [[None] * len(sentence) if own is None else own for own, sentence in pairs]
    allowed = check_tags(allowed, request.X, y_name="allowed")
    classes = decoder.tagset.classes
    if unknown := named_tags(allowed) - set(classes.tolist()):
        place, tag = first_named(allowed, unknown)
        raise ValueError(f"{place} of allowed: {tag!r} is not among the tagger's classes_.")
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

    def choose(y: list[Any]) -> Choices:
        ids, table = choices_among(y, classes.tolist())
        return Choices(ids, table[:, class_of])

    def answer(chunk: Scored) -> list[Any]:
        scores = np.ascontiguousarray(_masked(chunk, chunk.scores[:, tag_of], allowed, choose))
        for sentence in _pathless(scores, chunk.offsets, chain)[:1]:
            raise ValueError(
                f"sentence {chunk.numbers[sentence]}: allowed rules out every legal sequence of "
                "tags, as an inside tag after O would. Leave more of its tokens free with None."
            )
        return by_sentence(chunk, classes[viterbi(scores, chunk.offsets, *chain, written)].tolist())

    return decoder.answers(request, answer)


def _likelihoods(decoder: Decoder, chunk: Scored, y: list[Any]) -> Callable[[float], np.ndarray]:
    agreeing = _masked(chunk, chunk.scores, y, decoder.tagset.choices)

    def at(temperature: float) -> np.ndarray:
        part, whole = (
            Lattice(scores, chunk.offsets, decoder.chain, temperature).log_partition()
            for scores in (agreeing, chunk.scores)
        )
        return np.minimum(part - whole, 0)

    return at


def log_likelihoods(decoder: Decoder, request: Request, y: Any) -> np.ndarray:
    y = decoder.tagset.checked(check_tags(y, request.X))
    return np.array(
        decoder.answers(request, lambda chunk: _likelihoods(decoder, chunk, y)(decoder.temperature))
    )


def best_temperature(decoder: Decoder, request: Request, y: Any) -> float:
    """Give the temperature at which the tags are likeliest."""
    y = decoder.tagset.checked(check_tags(y, request.X))
    parts = [_likelihoods(decoder, chunk, y) for chunk in decoder.scored(request)]

    def likelihoods(log_temperature: float) -> np.ndarray:
        return np.concatenate([part(np.exp(log_temperature)) for part in parts])

    # A sentence with a tag that the tagger lacks is impossible at any temperature.
    is_labelled = np.array([any(tag is not None for tag in tags) for tags in y], bool)
    telling = np.isfinite(likelihoods(0)) & is_labelled
    if not telling.any():
        raise ValueError("calibrating needs labelled sentences whose tags are all in classes_.")
    found = minimize_scalar(
        lambda log_temperature: -likelihoods(log_temperature)[telling].sum(),
        bounds=np.log(_TEMPERATURES),
        options={"xatol": 1e-3},
    )
    if likelihoods(np.log(_TEMPERATURES[0]))[telling].sum() >= -found.fun - 1e-3:
        warnings.warn(
            "The tagger makes next to no error on these sentences, so they cannot show how far to "
            "doubt it; the temperature stays. Calibrate on more, which it was not trained on.",
            stacklevel=3,
        )
        return decoder.temperature
    return float(np.exp(found.x))
