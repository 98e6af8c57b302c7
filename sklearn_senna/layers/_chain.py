"""The recursions of a linear-chain CRF.

``scores`` is (batch, time, tags) and ``mask`` (batch, time). Each run of true values in a row of
``mask`` is a sentence of its own, so a row may hold several with padding between them.
``transitions[i, k]`` scores tag ``k`` after tag ``i``. "Logadd" is log-sum-exp, and log Z is the
logadd of all paths' scores. A sweep is the forward recursion; on flipped inputs, the backward one.
``shift(x, 1)`` gives each position the value before it, and ``shift(x, -1)`` the value after it.
"""

from collections.abc import Callable
from functools import lru_cache, partial

from keras import ops

from ._backend import Tensor
from ._control import array_ops, compiled, scan, shift, take_rows

# From the scores of the paths that end in each tag, to those of the paths that lead into each.
Step = Callable[[Tensor], Tensor]
Sweep = Callable[[Tensor, Tensor, Tensor], Tensor]

# What a forbidden tag or transition scores: finite, so that differences never give NaN.
FORBIDDEN = -1e9
# Training clips transitions to this far below the best, so a logadd by product cannot underflow.
PRODUCT_RANGE = 45.0
# Where no logadd by product came out below this, what underflowed in it is too small to show.
_LEAST_SAFE_LOGADD = -60.0


def _logadd_exactly(transitions: Tensor) -> Step:
    """Give ``logadd_i(states[..., i] + transitions[i, k])`` for each ``k``."""
    return lambda states: array_ops.logsumexp(states[..., None] + transitions, axis=-2)


def _logadd_by_product(transitions: Tensor) -> Step:
    """Give the logadd as one matrix product. States and transitions must peak near zero."""
    odds = ops.exp(transitions)
    return lambda states: array_ops.log(array_ops.matmul(array_ops.exp(states), odds))


def _maximum(transitions: Tensor) -> Step:
    return lambda states: array_ops.amax(states[..., None] + transitions, axis=-2)


def _centred(states: Tensor) -> Tensor:
    return states - array_ops.amax(states, axis=-1, keepdims=True)


def _sweep(
    scores: Tensor, mask: Tensor, transitions: Tensor, combine: Callable[[Tensor], Step]
) -> Tensor:
    """Give the score of all paths that lead into each tag, up to a constant for each position."""
    onward = combine(transitions)

    def step(incoming: Tensor, scores: Tensor, carries_on: Tensor) -> Tensor:
        return array_ops.where(carries_on, onward(_centred(incoming + scores)), 0.0)

    carries_on = (mask & shift(mask, -1))[..., None]
    return shift(scan(step, ops.zeros_like(scores[:, 0]), scores, carries_on), 1)


_exact_sweep = partial(_sweep, combine=_logadd_exactly)
_product_sweep = partial(_sweep, combine=_logadd_by_product)


@lru_cache(maxsize=32)
def _compiled_sweep(n_tags: int) -> Sweep:
    """Give the sweep under XLA: five times as fast, but compiled again for each batch shape."""
    scores, mask = ((None, None, n_tags), "float32"), ((None, None), "bool")
    return compiled(_product_sweep, [scores, mask, ((n_tags, n_tags), "float32")])


def _both_ways(
    scores: Tensor, mask: Tensor, transitions: Tensor, sweep: Sweep
) -> tuple[Tensor, Tensor]:
    """Give the scores of the paths into each tag and out of it, both without the tag's own."""
    outgoing = sweep(ops.flip(scores, 1), ops.flip(mask, 1), ops.transpose(transitions))
    return sweep(scores, mask, transitions), ops.flip(outgoing, 1)


def _probabilities(forward: Tensor, outgoing: Tensor, mask: Tensor) -> Tensor:
    return ops.where(mask[..., None], ops.softmax(_centred(forward) + _centred(outgoing)), 0.0)


def marginals(scores: Tensor, mask: Tensor, transitions: Tensor) -> Tensor:
    """Give the probability of each tag at each position, with zeros at padding."""
    incoming, outgoing = _both_ways(scores, mask, transitions, _exact_sweep)
    return _probabilities(incoming + scores, outgoing, mask)


def _dropped_constants(forward: Tensor, mask: Tensor) -> Tensor:
    """Give terms that add up to log Z: what the sweep took off each position, and a last logadd."""
    goes_on = mask & shift(mask, -1)
    constants = ops.where(goes_on, ops.amax(forward, -1), ops.logsumexp(forward, -1))
    return ops.where(mask, constants, 0.0)


def _expectations(scores: Tensor, mask: Tensor, transitions: Tensor) -> tuple[Tensor, ...]:
    """Give each row's log Z, its tags' marginals, and how often it expects each transition."""
    follows = (mask & shift(mask, 1))[..., None]

    def parts(incoming: Tensor, outgoing: Tensor) -> tuple[Tensor, ...]:
        forward = incoming + scores
        log_z = ops.sum(_dropped_constants(forward, mask), 1)
        probabilities = _probabilities(forward, outgoing, mask)
        return (
            log_z,
            probabilities,
            shift(_centred(forward), 1),
            ops.where(follows, probabilities, 0.0),
        )

    def by_product() -> tuple[Tensor, ...]:
        log_z, probabilities, previous, arrivals = parts(*quick)
        pairs = ops.matmul(ops.swapaxes(ops.exp(previous), 1, 2), arrivals * ops.exp(-quick[0]))
        return log_z, probabilities, pairs * ops.exp(transitions)

    def exactly() -> tuple[Tensor, ...]:
        log_z, probabilities, previous, arrivals = parts(
            *_both_ways(scores, mask, transitions, _exact_sweep)
        )
        came_from = ops.softmax(previous[..., None] + transitions, axis=-2)
        return log_z, probabilities, ops.sum(came_from * arrivals[..., None, :], 1)

    quick = _both_ways(scores, mask, transitions, _product_sweep)
    is_safe = ops.all(quick[0] > _LEAST_SAFE_LOGADD) & ops.all(quick[1] > _LEAST_SAFE_LOGADD)
    return ops.cond(is_safe, by_product, exactly)


def path_terms(scores: Tensor, tags: Tensor, mask: Tensor, transitions: Tensor) -> Tensor:
    """Give (batch, time) scores of the path ``tags``: each tag's plus the transition into it."""
    follows = mask & shift(mask, 1)
    chosen = ops.one_hot(tags, scores.shape[-1], dtype="float32")
    links = ops.where(follows[..., None], ops.matmul(shift(chosen, 1), transitions), 0.0)
    return ops.where(mask, ops.sum(chosen * (scores + links), -1), 0.0)


def log_likelihood(scores: Tensor, tags: Tensor, mask: Tensor, transitions: Tensor) -> Tensor:
    """Give the log probability of each row's tags, exactly for scores of any size."""
    transitions = transitions - ops.stop_gradient(ops.amax(transitions))
    held_scores, held_transitions = ops.stop_gradient(scores), ops.stop_gradient(transitions)
    log_z, probabilities, counts = _expectations(held_scores, mask, held_transitions)
    # These equal zero but have log Z's gradient, so that no loop is differentiated.
    of_scores = ops.sum(probabilities * (scores - held_scores), (1, 2))
    of_transitions = ops.sum(counts * (transitions - held_transitions), (1, 2))
    path = ops.sum(path_terms(scores, tags, mask, transitions), 1)
    return path - log_z - of_scores - of_transitions


def log_partition_terms(scores: Tensor, mask: Tensor, transitions: Tensor) -> Tensor:
    """Give terms whose sum over a sentence is log Z, the logadd of all its paths' scores.

    Transitions must lie between ``-PRODUCT_RANGE`` and zero.
    """
    held = ops.stop_gradient(scores), mask, ops.stop_gradient(transitions)
    incoming, outgoing = _both_ways(*held, _compiled_sweep(scores.shape[-1]))
    forward = incoming + held[0]
    # log Z's gradient is the tag and transition marginals. One more step of the recursion, with
    # its neighbours held constant, has exactly that gradient, so no loop is differentiated.
    onward = _logadd_by_product(transitions)(shift(_centred(forward), 1))
    incoming = ops.where((mask & shift(mask, 1))[..., None], onward, 0.0)
    local = ops.where(mask, ops.logsumexp(incoming + scores + outgoing, axis=-1), 0.0)
    return _dropped_constants(forward, mask) + (local - ops.stop_gradient(local))


def expected_terms(
    scores: Tensor, marginals: Tensor, mask: Tensor, transitions: Tensor, legal: Tensor
) -> Tensor:
    """Give terms of the expected score of a path under a teacher's marginals.

    The teacher's paths are taken as a chain in which a tag's legal successors share its mass.
    """
    legal = ops.cast(legal, "float32")
    mass = ops.maximum(ops.matmul(marginals, ops.transpose(legal)), 1e-9)
    links = ops.matmul(shift(marginals, 1) / mass, legal * transitions)
    links = ops.where((mask & shift(mask, 1))[..., None], links, 0.0)
    terms = ops.sum(ops.where(marginals > 0, marginals * (scores + links), 0.0), -1)
    return ops.where(mask, terms, 0.0)


def viterbi(scores: Tensor, mask: Tensor, transitions: Tensor) -> Tensor:
    """Give each sentence's best path, with zeros at padding."""
    scores, transitions = ops.stop_gradient(scores), ops.stop_gradient(transitions)
    links_into = ops.transpose(transitions)

    def step_back(following: Tensor, forward: Tensor, goes_on: Tensor) -> Tensor:
        return array_ops.argmax(forward + take_rows(links_into, following) * goes_on, axis=-1)

    forward = _sweep(scores, mask, transitions, _maximum) + scores
    goes_on = ops.cast(mask & shift(mask, -1), forward.dtype)[..., None]
    last = ops.zeros_like(mask[:, 0], "int32")
    backwards = scan(step_back, last, ops.flip(forward, 1), ops.flip(goes_on, 1))
    return ops.cast(ops.where(mask, ops.flip(backwards, 1), 0), "int32")
