"""The recursions of a linear-chain CRF.

``scores`` is (batch, time, tags) and ``mask`` (batch, time). Each run of true values in a row of
``mask`` is a sentence of its own, so a row may hold several with padding between them.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import tensorflow as tf
from tensorflow import Tensor

Logadd = Callable[[Tensor, Tensor], Tensor]

# What a forbidden tag or transition scores: finite, so that differences never give NaN.
FORBIDDEN = -1e9
# logadd_by_product takes transitions this far below the best as the least, and cannot underflow.
PRODUCT_RANGE = 45.0


def logadd_exactly(states: Tensor, transitions: Tensor) -> Tensor:
    """Give ``logadd_i(states[..., i] + transitions[i, k])`` for each ``k``."""
    return tf.reduce_logsumexp(states[..., None] + transitions, axis=-2)


def logadd_by_product(states: Tensor, transitions: Tensor) -> Tensor:
    """The same as one matrix product, for ``states`` whose maximum is about zero."""
    return tf.math.log(tf.tensordot(tf.exp(states), tf.exp(transitions), 1))


def shift(values: Tensor, steps: int) -> Tensor:
    """Move values later in time, or earlier if ``steps`` is negative, filling with zeros."""
    widths = [[0, 0], [max(steps, 0), max(-steps, 0)]] + [[0, 0]] * (len(values.shape) - 2)
    padded = tf.pad(values, widths)
    return padded[:, :-steps] if steps > 0 else padded[:, -steps:]


def scan(step: Callable[..., Tensor], state: Tensor, *series: Tensor) -> Tensor:
    """Run ``state = step(state, *values at t)`` over time, and give every state."""
    n_steps = series[0].shape[1] or tf.shape(series[0])[1]
    by_time = [tf.transpose(s, [1, 0, *range(2, len(s.shape))]) for s in series]

    def body(time: Tensor, previous: Tensor, states: tf.TensorArray) -> tuple[Tensor, ...]:
        current = tf.ensure_shape(step(previous, *(s[time] for s in by_time)), state.shape)
        return time + 1, current, states.write(time, current)

    *_, states = tf.while_loop(
        lambda time, *_: time < n_steps,
        body,
        (0, state, tf.TensorArray(state.dtype, n_steps, element_shape=state.shape)),
        maximum_iterations=n_steps,
    )
    return tf.transpose(states.stack(), [1, 0, *range(2, len(state.shape) + 1)])


def _centred(states: Tensor) -> Tensor:
    return states - tf.reduce_max(states, axis=-1, keepdims=True)


def _sweep(scores: Tensor, mask: Tensor, transitions: Tensor, logadd: Logadd) -> Tensor:
    """Give the score of all paths that lead into each tag, up to a constant for each position."""

    def step(incoming: Tensor, scores: Tensor, carries_on: Tensor) -> Tensor:
        return tf.where(carries_on[:, None], logadd(_centred(incoming + scores), transitions), 0.0)

    return shift(scan(step, tf.zeros_like(scores[:, 0]), scores, mask & shift(mask, -1)), 1)


@lru_cache(maxsize=32)
def _compiled_sweep(n_tags: int) -> Callable[..., Tensor]:
    """XLA runs the loop five times as fast, and compiles this little in a fraction of a second."""
    shapes = [
        tf.TensorSpec((None, None, n_tags)),
        tf.TensorSpec((None, None), tf.bool),
        tf.TensorSpec((n_tags, n_tags)),
    ]
    sweep = tf.function(
        partial(_sweep, logadd=logadd_by_product), jit_compile=True, autograph=False
    )
    with tf.init_scope():
        return sweep.get_concrete_function(*shapes)


def _forward_backward(
    scores: Tensor, mask: Tensor, transitions: Tensor, logadd: Logadd
) -> tuple[Tensor, Tensor]:
    """Give forward scores that include each position's own, and backward scores that do not."""
    scores, transitions = tf.stop_gradient(scores), tf.stop_gradient(transitions)
    by_product = logadd is logadd_by_product
    sweep = _compiled_sweep(scores.shape[-1]) if by_product else partial(_sweep, logadd=logadd)
    forward = sweep(scores, mask, transitions) + scores
    backward = sweep(scores[:, ::-1], mask[:, ::-1], tf.transpose(transitions))[:, ::-1]
    return forward, backward


def marginals(scores: Tensor, mask: Tensor, transitions: Tensor) -> Tensor:
    forward, backward = _forward_backward(scores, mask, transitions, logadd_exactly)
    return tf.where(mask[..., None], tf.nn.softmax(_centred(forward) + _centred(backward)), 0.0)


def _log_partition_terms(
    scores: Tensor, mask: Tensor, transitions: Tensor, logadd: Logadd
) -> Tensor:
    forward, backward = _forward_backward(scores, mask, transitions, logadd)
    follows, goes_on = mask & shift(mask, 1), mask & shift(mask, -1)
    # The constants that the sweep dropped, with the last position's logadd, make up log Z.
    log_z = tf.where(goes_on, tf.reduce_max(forward, -1), tf.reduce_logsumexp(forward, -1))

    # log Z's gradient is the tag and transition marginals. One more step of the recursion, with
    # its neighbours held constant, has exactly that gradient, so no loop is differentiated.
    previous = shift(_centred(forward), 1)
    incoming = tf.where(follows[..., None], logadd(previous, transitions), 0.0)
    local = tf.reduce_logsumexp(incoming + scores + backward, axis=-1)
    return log_z + (local - tf.stop_gradient(local))


def log_likelihood_terms(
    scores: Tensor, tags: Tensor, mask: Tensor, transitions: Tensor, logadd: Logadd
) -> Tensor:
    """Give a number for each position; a sentence's numbers add up to its log-likelihood.

    Boolean ``tags``, shaped as ``scores``, allow several: all the paths through them count.
    """
    log_z = _log_partition_terms(scores, mask, transitions, logadd)
    if tags.dtype == tf.bool:
        agreeing = tf.where(tags, scores, FORBIDDEN)
        return tf.where(
            mask, _log_partition_terms(agreeing, mask, transitions, logadd) - log_z, 0.0
        )
    follows = mask & shift(mask, 1)
    chosen = tf.one_hot(tags, scores.shape[-1])
    links = tf.where(follows[..., None], tf.tensordot(shift(chosen, 1), transitions, 1), 0.0)
    return tf.where(mask, tf.reduce_sum(chosen * (scores + links), -1) - log_z, 0.0)


def expected_terms(
    scores: Tensor, marginals: Tensor, mask: Tensor, transitions: Tensor, legal: Tensor
) -> Tensor:
    """The same for a distribution over paths, in which a tag's legal successors share it."""
    legal = tf.cast(legal, tf.float32)
    mass = tf.maximum(tf.tensordot(marginals, tf.transpose(legal), 1), 1e-9)
    links = tf.tensordot(shift(marginals, 1) / mass, legal * transitions, 1)
    links = tf.where((mask & shift(mask, 1))[..., None], links, 0.0)
    own = tf.reduce_sum(tf.where(marginals > 0, marginals * (scores + links), 0.0), -1)
    return tf.where(
        mask, own - _log_partition_terms(scores, mask, transitions, logadd_by_product), 0.0
    )


def viterbi(scores: Tensor, mask: Tensor, transitions: Tensor) -> Tensor:
    def best(states: Tensor, transitions: Tensor) -> Tensor:
        return tf.reduce_max(states[..., None] + transitions, axis=-2)

    def step_back(following: Tensor, forward: Tensor, goes_on: Tensor) -> Tensor:
        links = tf.where(goes_on[:, None], tf.gather(tf.transpose(transitions), following), 0.0)
        return tf.argmax(forward + links, axis=-1, output_type=tf.int32)

    forward = _sweep(scores, mask, transitions, best) + scores
    goes_on = mask & shift(mask, -1)
    last = tf.zeros_like(mask[:, 0], tf.int32)
    return tf.where(mask, scan(step_back, last, forward[:, ::-1], goes_on[:, ::-1])[:, ::-1], 0)
