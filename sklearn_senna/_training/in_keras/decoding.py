"""Best paths by the CRF layer's Viterbi."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from ..._runtime.decoding import FORBIDDEN, Chain
from ...layers import CRF


def traced_viterbi(chain: Chain) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Give a function from padded scores and their mask to paths, which is traced only once."""
    between, starts, ends = (scores > FORBIDDEN for scores in chain)
    crf = CRF(len(starts), between, allowed_starts=starts, allowed_ends=ends)
    crf.set_weights([np.where(between, chain.transitions, 0), np.where(starts, chain.start, 0)])
    shapes = tf.TensorSpec((None, None, len(starts))), tf.TensorSpec((None, None), tf.bool)
    decode = tf.function(lambda scores, mask: crf.decode(scores, mask=mask), autograph=False)
    call = decode.get_concrete_function(*shapes)
    return lambda scores, mask: call(tf.constant(scores), tf.constant(mask)).numpy()
