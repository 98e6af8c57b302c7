import numpy as np
import pytest

from sklearn_senna import layers

# isort: split
import keras
import tensorflow as tf

MASK = np.array([[1] * 9 + [0, 1, 0, 1, 1, 0], [0, 1, 1, 1] + [0] * 11], bool)
SENTENCES = [(0, 0, 9), (0, 10, 11), (0, 12, 14), (1, 1, 4)]


def randomised(layer, inputs, rng):
    layer(inputs)
    layer.set_weights([rng.normal(size=weight.shape) for weight in layer.weights])
    return layer


def value_and_gradients(function, variables):
    with tf.GradientTape() as tape:
        value = function()
        total = tf.reduce_sum(tf.sin(value))
    return [value, *map(tf.convert_to_tensor, tape.gradient(total, variables))]


@pytest.mark.parametrize(("padding", "dilation"), [("valid", 1), ("same", 1), ("same", 4)])
def test_product_convolution_equals_keras(padding, dilation):
    rng = np.random.default_rng(0)
    inputs = tf.Variable(rng.normal(size=(2, 7, 3)).astype(np.float32))
    results = []
    for kind in (keras.layers.Conv1D, layers.ProductConv1D):
        layer = kind(4, 3, padding=padding, dilation_rate=dilation, activation="tanh")
        randomised(layer, inputs, np.random.default_rng(1))
        results.append(value_and_gradients(lambda f=layer: f(inputs), [inputs, *layer.weights]))
    for expected, got in zip(*results, strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-4)


def plainly_pooled(layer, values):
    """One convolution over the whole sentence for each tagged word, as the paper has it."""
    pooled = []
    for row, start, end in SENTENCES:
        for tagged in range(start, end):
            distances = np.arange(start - 1, end + 1) - tagged
            table_rows = (
                distances.clip(-layer.max_distance, layer.max_distance) + layer.max_distance
            )
            vectors = tf.gather(layer.embeddings.value, table_rows)[None]
            convolved = values[row, start:end] + tf.nn.conv1d(vectors, layer.kernel, 1, "VALID")[0]
            pooled.append(
                (tf.reduce_max if layer.pooling == "max" else tf.reduce_mean)(convolved, 0)
            )
    return tf.stack(pooled)


@pytest.mark.parametrize(("pooling", "training"), [("max", False), ("max", True), ("mean", False)])
def test_sentence_pooling_equals_its_definition_and_padding_never_wins(pooling, training):
    rng = np.random.default_rng(0)
    values = np.where(MASK[..., None], rng.normal(-50, 4, (*MASK.shape, 6)), 1000)
    values = tf.Variable(values.astype(np.float32))
    inputs = [values, tf.constant(MASK)]
    layer = randomised(layers.SentencePooling(3, 2, 4, pooling), inputs, rng)
    variables = [values, *layer.weights]
    got = value_and_gradients(lambda: layer(inputs, training=training)[MASK], variables)
    expected = value_and_gradients(lambda: plainly_pooled(layer, values), variables)
    for one, other in zip(got, expected, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-3)


def test_byte_dropout_keeps_the_mean_and_draws_anew():
    layer, ones = layers.ByteDropout(0.3, seed=0), tf.ones((301, 333))
    first, second = (layer(ones, training=True).numpy() for _ in range(2))
    assert (first == 0).mean() == pytest.approx(0.3, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert (first != second).any()
    np.testing.assert_array_equal(layer(ones), ones)


def test_settings_that_mean_nothing_are_refused():
    with pytest.raises(ValueError, match="pooling must be 'max' or 'mean', not 'Max'"):
        layers.SentencePooling(3, 2, 4, "Max")
    for rate in (-0.1, 1, 20):
        with pytest.raises(ValueError, match="rate must be at least 0 and below 1"):
            layers.ByteDropout(rate)


@pytest.mark.parametrize("training", [False, True])
def test_the_recurrence_and_its_gradient_equal_a_plain_loop(training):
    values = np.where(
        MASK[..., None], np.random.default_rng(0).normal(size=(*MASK.shape, 15)), 1000
    )
    gates = tf.Variable(values.astype(np.float32))

    def plainly():
        outputs = []
        for row, start, end in SENTENCES:
            forget, candidates, output = tf.split(gates[row, start:end], 3, axis=1)
            kept, times, sides = tf.sigmoid(forget + 1), range(end - start), []
            for order in (times, reversed(times)):
                state, states = 0.0, {}
                for time in order:
                    states[time] = state = kept[time] * state + (1 - kept[time]) * candidates[time]
                sides.append(tf.stack([states[time] for time in times]))
            outputs.append(tf.concat([sides[0][:, :2], sides[1][:, 2:]], 1) * tf.nn.silu(output))
        return tf.concat(outputs, 0)

    def in_layer():
        return layers.GatedRecurrence()([gates[:], MASK], training=training)[MASK]

    results = (value_and_gradients(function, [gates]) for function in (plainly, in_layer))
    for expected, got in zip(*results, strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-5)
