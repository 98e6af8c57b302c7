"""The CRF layer on whichever backend Keras has. The last tests run this file on the other two."""

import os
import subprocess
import sys

import numpy as np
import pytest
from oracles import best_path, path_log_probability, path_marginals, run_python

from sklearn_senna.layers import CRF, CRFLoss

# isort: split
import keras
from keras import ops

BACKEND = keras.backend.backend()
LENGTHS = [4, 1, 3]
ALLOWED = np.array([[1, 1, 0], [0, 1, 1], [1, 0, 1]], bool)
STARTS, ENDS = np.array([1, 1, 0], bool), np.array([0, 1, 1], bool)
PATHS = [[0, 1, 2, 2], [1], [1, 1, 2]]
numpy = ops.convert_to_numpy
# Keras turns PyTorch's tensors into arrays in a way that NumPy has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")


def random_case(seed, constrained, side, scale=2):
    rng = np.random.default_rng(seed)
    crf = CRF(3, ALLOWED, allowed_starts=STARTS, allowed_ends=ENDS) if constrained else CRF(3)
    crf.set_weights([scale / 2 * rng.normal(size=(3, 3)), rng.normal(size=3)])
    tags = keras.utils.pad_sequences(PATHS, padding=side, value=-1)
    return crf, (scale * rng.normal(size=(3, 4, 3))).astype("f"), tags, tags >= 0


def chain_of(crf, transitions, start):
    return (
        np.where(crf.allowed_transitions, transitions, -np.inf),
        np.where(crf.allowed_starts, start, -np.inf),
        np.where(crf.allowed_ends, 0, -np.inf),
    )


def enumerated(crf, mask, scores, *weights):
    chain = chain_of(crf, *weights)
    return [path_log_probability(path, scores[i, mask[i]], *chain) for i, path in enumerate(PATHS)]


def gradients(function, arrays):
    tensors = list(map(ops.convert_to_tensor, arrays))
    if BACKEND == "jax":
        import jax

        return jax.grad(function, (0, 1, 2))(*tensors)
    if BACKEND == "torch":
        import torch

        return torch.autograd.grad(function(*(t.requires_grad_() for t in tensors)), tensors)
    import tensorflow as tf

    with tf.GradientTape() as tape:
        tape.watch(tensors)
        total = function(*tensors)
    return tape.gradient(total, tensors)


@pytest.mark.parametrize("side", ["pre", "post"])
@pytest.mark.parametrize(("constrained", "scale"), [(False, 2), (True, 2), (True, 200)])
def test_against_enumeration(constrained, scale, side):
    crf, scores, tags, mask = random_case(0, constrained, side, scale)
    scores[~mask] = np.nan
    expected = enumerated(crf, mask, scores, *crf.get_weights())
    found = numpy(crf.log_likelihood(scores, tags, mask=mask))
    np.testing.assert_allclose(found, expected, atol=1e-4 * scale)
    paths, marginals = (numpy(method(scores, mask=mask)) for method in (crf.decode, crf.marginals))
    chain = chain_of(crf, *crf.get_weights())
    for i, own in enumerate(mask):
        assert paths[i, own].tolist() == best_path(scores[i, own], *chain)
        expected = path_marginals(scores[i, own], *chain)
        np.testing.assert_allclose(marginals[i, own], expected, atol=1e-4)
    assert not paths[~mask].any()
    assert not marginals[~mask].any()


@pytest.mark.parametrize(("constrained", "scale"), [(False, 2), (True, 2), (True, 100)])
def test_gradient_against_finite_differences_of_enumeration(constrained, scale):
    crf, scores, tags, mask = random_case(5, constrained, "pre", scale)
    weights = np.array([1.0, 0.5, 2.0], "f")

    def total(scores, transitions, start):
        with keras.StatelessScope([(crf.transitions, transitions), (crf.start, start)]):
            return ops.sum(ops.multiply(weights, crf.log_likelihood(scores, tags, mask=mask)))

    arrays = [scores, *crf.get_weights()]
    values = [array.astype(float) for array in arrays]
    for value, gradient in zip(values, map(numpy, gradients(total, arrays)), strict=True):
        for index in np.ndindex(value.shape):
            sides = []
            for step in (1e-5, -2e-5):
                value[index] += step
                sides.append(weights @ enumerated(crf, mask, *values))
            value[index] += 1e-5
            assert gradient[index] == pytest.approx((sides[0] - sides[1]) / 2e-5, abs=1e-3)


def counting(side):
    """Only the first word shows its tag, and the tags count on from there: transitions must."""
    firsts_and_sizes = [(first, size) for first in range(3) for size in range(1, 6)]
    X = [[first + 1] + [4] * (size - 1) for first, size in firsts_and_sizes]
    y = [[(first + step) % 3 for step in range(size)] for first, size in firsts_and_sizes]
    return keras.utils.pad_sequences(X, padding=side), keras.utils.pad_sequences(y, padding=side)


def sequential(**options):
    keras.utils.set_random_seed(0)
    words = keras.layers.Embedding(5, 3, mask_zero=True)
    return keras.Sequential([keras.Input((None,), dtype="int32"), words, CRF(3, **options)])


def test_a_left_padded_sequential_learns_transitions_and_tags_in_a_new_process(tmp_path):
    X, y = counting("pre")
    model = sequential(output="tags")
    model.compile(keras.optimizers.Adam(0.3), CRFLoss(), metrics=[keras.metrics.Accuracy()])
    history = model.fit(X, y, validation_data=(X, y), epochs=25, verbose=0).history
    assert 0 <= history["val_loss"][-1] < 0.1 < history["val_loss"][0]
    assert history["val_accuracy"][-1] == pytest.approx(1)
    model.save(tmp_path / "model.keras")
    X, y = counting("post")
    code = (
        "import sys, sklearn_senna.layers, keras, numpy\n"
        "model = keras.saving.load_model(sys.argv[1])\n"
        f"print(model.predict(numpy.array({X.tolist()}), verbose=0).tolist())"
    )
    assert run_python(code, tmp_path / "model.keras").stdout.strip() == str(y.tolist())


def test_the_loss_obeys_sample_weight():
    (X, y), model = counting("pre"), sequential(output="marginals")
    model.compile(loss=CRFLoss())
    table, transitions, start = model.get_weights()
    losses = [
        -path_log_probability(tags[words > 0], table[words[words > 0]], transitions, start)
        for words, tags in zip(X, y, strict=True)
    ]
    weights = np.arange(len(X), dtype="f")
    found = model.evaluate(X, y, sample_weight=weights, verbose=0)
    assert found == pytest.approx(np.mean(weights * losses), rel=1e-4)


def test_symbolic_decoding_and_marginals_take_the_mask():
    X, _ = counting("pre")
    words, crf = keras.Input((None,), dtype="int32"), CRF(3, ALLOWED)
    scores = keras.layers.Embedding(5, 3, mask_zero=True)(words)
    model = keras.Model(words, [scores, crf.decode(scores), crf.marginals(scores)])
    scores, paths, marginals = model.predict(X, verbose=0)
    np.testing.assert_array_equal(paths, numpy(crf.decode(scores, mask=X > 0)))
    np.testing.assert_allclose(marginals, numpy(crf.marginals(scores, mask=X > 0)), atol=1e-5)


@pytest.mark.parametrize(
    ("output", "compiled", "fitted", "message"),
    [
        (None, {"loss": "sparse_categorical_crossentropy"}, {}, "transitions cannot learn"),
        ("tags", {"loss": "mse"}, {}, "transitions cannot learn"),
        ("tags", {"metrics": ["accuracy"]}, {}, "tags for probabilities"),
        ("tags", {}, {"sample_weight": np.ones((15, 5))}, "one weight for each"),
        ("scores", {}, {}, "needs the very output"),
    ],
)
def test_a_fit_that_cannot_work_is_refused(output, compiled, fitted, message):
    model = sequential(output=output)
    model.compile(**{"loss": CRFLoss(), "jit_compile": False, **compiled})
    with pytest.raises(Exception, match=message):  # each backend wraps it in its own class
        model.fit(*counting("pre"), verbose=0, **fitted)


@pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")
def test_a_lost_mask_and_a_gap_are_refused():
    words = keras.layers.Embedding(5, 3, mask_zero=True)(keras.Input((None,), dtype="int32"))
    convolved = keras.layers.Conv1D(3, 3, padding="same")(words)
    with pytest.raises(ValueError, match="cannot tell tokens from padding"):
        CRF(3, output="tags")(convolved)
    assert CRF(3, output="tags", padded=False)(convolved).dtype == "int32"
    with pytest.raises(ValueError, match="has a gap"):
        CRF(3).decode(np.zeros((1, 3, 3)), mask=[[True, False, True]])


WITHOUT_TENSORFLOW = "import sys; sys.modules['tensorflow'] = None\n"


@pytest.mark.skipif(BACKEND != "tensorflow", reason="this is the other backend's run")
@pytest.mark.slow
@pytest.mark.parametrize("backend", ["jax", "torch"])
def test_all_of_this_on_another_backend_without_tensorflow(backend):
    pytest.importorskip(backend)
    code = f"{WITHOUT_TENSORFLOW}import pytest; sys.exit(pytest.main(['-q', {__file__!r}]))"
    environment = os.environ | {"KERAS_BACKEND": backend}
    run = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert run.returncode == 0, run.stdout.decode()


@pytest.mark.skipif(BACKEND == "tensorflow", reason="these work on TensorFlow")
def test_what_needs_tensorflow_says_so():
    from sklearn_senna import SennaTagger

    with pytest.raises(ImportError, match="LearnedPadding needs Keras's tensorflow backend"):
        from sklearn_senna.layers import LearnedPadding  # noqa: F401
    with pytest.raises(ImportError, match="Set KERAS_BACKEND=tensorflow"):
        SennaTagger().fit([["a", "b"]], [["x", "y"]])
