"""The spans of the best path and their probabilities, in an exported graph."""

import numpy as np
import tensorflow as tf

from ..tagging._decoding.decoder import Decoder
from ._tokens import GraphTokens


def _sums_before(scores: tf.Tensor, first: np.ndarray, transitions: np.ndarray) -> tf.Tensor:
    """Give, for each tag at each position, the log of the sum over all the paths that lead to it.

    ``scores`` is (texts, positions, tags). A position's own score is not in its sum.
    """

    def step(sums: tf.Tensor, previous_scores: tf.Tensor) -> tf.Tensor:
        return tf.reduce_logsumexp((sums + previous_scores)[:, :, None] + transitions, axis=1)

    opening = tf.zeros_like(scores[:, 0]) + first
    later = tf.transpose(tf.scan(step, tf.transpose(scores, [1, 0, 2]), opening), [1, 0, 2])
    return tf.concat([opening[:, None], later[:, :-1]], axis=1)


def graph_spans(
    decoder: Decoder, tokens: GraphTokens, scores: tf.Tensor, path: tf.Tensor
) -> dict[str, tf.Tensor]:
    """Give each text's spans, padded on the right, with their number."""
    lengths = tokens.words.row_lengths()
    transitions, start, end = (part.astype(float) / decoder.temperature for part in decoder.chain)
    scores = tf.cast(scores, tf.float64) / decoder.temperature

    def backwards(values: tf.Tensor) -> tf.Tensor:
        return tf.reverse_sequence(values, lengths, seq_axis=1)

    def along_path(values: tf.Tensor) -> tf.Tensor:
        """Give the best tag's value at each token, with the texts end to end."""
        return tf.RaggedTensor.from_tensor(tf.gather(values, path, batch_dims=2), lengths).values

    before = _sums_before(scores, start, transitions)
    after = backwards(_sums_before(backwards(scores), end, transitions.T))
    total = tf.reduce_logsumexp((before + scores + after)[:, 0], axis=1)

    tags = tf.RaggedTensor.from_tensor(path, lengths).values
    opens, closes, labels = decoder.tagset.span_parts
    firsts, lasts = (tf.where(tf.gather(flags, tags))[:, 0] for flags in (opens, closes))
    texts = tf.gather(tokens.words.value_rowids(), firsts)
    # The log of the sum over the paths that hold a span: before it, along it, and after it.
    inner = tf.ragged.range(firsts + 1, lasts + 1)
    steps = tf.gather_nd(transitions, tf.stack([tf.roll(tags, 1, 0), tags], axis=1))
    logs = tf.gather(along_path(before + scores), firsts) + tf.gather(along_path(after), lasts)
    logs += tf.reduce_sum(tf.gather(steps + along_path(scores), inner), axis=1)

    flat = {
        "span_starts": tf.gather(tokens.starts.values, firsts),
        "span_ends": tf.gather(tokens.ends.values, lasts),
        "span_labels": tf.gather(labels.tolist(), tf.gather(tags, firsts)),
        "span_probabilities": tf.cast(tf.exp(logs - tf.gather(total, texts)), tf.float32),
    }
    by_text = tf.RaggedTensor.from_value_rowids(firsts, texts, tokens.words.nrows())
    padded = {name: by_text.with_values(values).to_tensor() for name, values in flat.items()}
    return padded | {"n_spans": by_text.row_lengths()}
