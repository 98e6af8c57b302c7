"""Left-to-right search for the greedy tagger, whose scores depend on the tags before."""

from typing import NamedTuple, Self

import numpy as np

from .._utils.types import Weights
from .activations import CLIPS
from .decoding import FORBIDDEN
from .jit import kernel
from .windows import UNBOUNDED


class GreedyWeights(NamedTuple):
    """The weights of ``GreedyHead``, in the form that the search reads."""

    # What each tag adds to the hidden layer, as (steps back, n_tags + 1, n_units). The last row
    # is for "before the sentence".
    from_tags: np.ndarray
    bounds: tuple[float, float]  # the activation clips the hidden layer to this range
    is_tanh: bool
    top: np.ndarray  # the output layer's kernel, as (n_tags, n_units)
    bias: np.ndarray

    @classmethod
    def of(cls, activation: str, weights: Weights) -> Self:
        table, top = weights["tag_table/embeddings"], weights["scores/kernel"]
        from_tags = table @ weights["history/kernel"].reshape(-1, table.shape[1], len(top))
        bounds, bias = CLIPS.get(activation, UNBOUNDED), np.array(weights["scores/bias"])
        return cls(from_tags, bounds, activation == "tanh", top.T.copy(), bias)


@kernel
def beam_search(
    from_words: np.ndarray,
    offsets: np.ndarray,
    from_tags: np.ndarray,
    bounds: tuple[float, float],
    is_tanh: bool,
    top: np.ndarray,
    bias: np.ndarray,
    transitions: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    beam_size: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Give the best path that a beam finds, and each tag's log probability along that path.

    ``from_words`` is (n_tokens, n_units): what the words add to the hidden layer. Sentence ``i``
    has the tokens from ``offsets[i]`` up to ``offsets[i + 1]``. ``from_tags`` to ``bias`` are the
    fields of ``GreedyWeights``. ``transitions``, ``start`` and ``end`` are those of a ``Chain``,
    and only say which tags are legal: 0 allows one. After each token, the ``beam_size`` likeliest
    tag sequences ("hypotheses") are kept.

    The results are tag indices, (n_tokens,), and log probabilities, (n_tokens, n_tags).
    """
    n_tags, n_units = top.shape
    path = np.empty(len(from_words), np.int32)
    along = np.empty((len(from_words), n_tags), np.float32)
    hidden, low, high = np.empty(n_units, np.float32), np.float32(bounds[0]), np.float32(bounds[1])
    for sentence in range(len(offsets) - 1):
        first, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        # Row t + 1 has each hypothesis's tag at token t, and its place in the row before.
        tags = np.full((length + 1, beam_size), n_tags)
        parents = np.zeros((length + 1, beam_size), np.int64)
        local = np.empty((length, beam_size, n_tags), np.float32)
        totals, n_alive = np.zeros(beam_size), 1
        for step in range(length):
            candidates = np.empty(n_alive * n_tags)
            for hypothesis in range(n_alive):
                hidden[:] = from_words[first + step]
                row, rank = step, hypothesis
                # Add the effect of this hypothesis's latest tags, following its parents back.
                for back in range(len(from_tags)):
                    hidden += from_tags[back, tags[row, rank]]
                    row, rank = max(row - 1, 0), parents[row, rank]
                for unit in range(n_units):
                    value = min(max(hidden[unit], low), high)
                    hidden[unit] = np.tanh(value) if is_tanh else value
                scores = local[step, hypothesis]
                incoming = transitions[tags[step, hypothesis]] if step else start
                for tag in range(n_tags):
                    total = bias[tag]
                    for unit in range(n_units):
                        total += top[tag, unit] * hidden[unit]
                    is_legal = incoming[tag] == 0 and (step < length - 1 or end[tag] == 0)
                    scores[tag] = total if is_legal else FORBIDDEN
                scores -= scores.max()
                scores -= np.log(np.exp(scores).sum())
                candidates[hypothesis * n_tags :][:n_tags] = totals[hypothesis] + scores
            # Keep the best legal extensions, best first.
            n_alive = 0
            while n_alive < beam_size:
                best = candidates.argmax()
                if candidates[best] < FORBIDDEN / 2:
                    break
                parents[step + 1, n_alive], tags[step + 1, n_alive] = best // n_tags, best % n_tags
                totals[n_alive], candidates[best] = candidates[best], FORBIDDEN
                n_alive += 1
        # Trace the best hypothesis back from the last token.
        rank = 0
        for step in range(length - 1, -1, -1):
            path[first + step], rank = tags[step + 1, rank], parents[step + 1, rank]
            along[first + step] = local[step, rank]
    return path, along
