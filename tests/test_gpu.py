"""What can be shown of every training step with no GPU, and what is run where there is one."""

from functools import partial

import numpy as np
import pytest
from scipy.sparse import eye_array
from sklearn.base import clone

import sklearn_senna as senna
from sklearn_senna._training import device
from sklearn_senna._training.in_keras.stepper import Stepper
from sklearn_senna.layers import CRF
from sklearn_senna.tags import predicate_samples

# isort: split
import tensorflow as tf
from tensorflow.python.framework import kernels

X = [["Orla", "left", "Tarn"], ["Rain", "fell"]] * 4
y = [["B-A", "B-V", "B-B"], ["O", "B-V"]] * 4
FRAMES, CLASSES = predicate_samples(X, [[1]] * 8), [0, 1, 2, 0] * 2
SMALL = {"embedding_size": 4, "hidden_layer_sizes": 4}
TUNED = {"word_vectors": senna.WordVectors(["left"], [[1.0]]), "fine_tune_vectors": True}
STEPS = {
    "window": (senna.SennaTagger(**SMALL, **TUNED), X, y),
    "partial-labels": (senna.SennaTagger(**SMALL), X, [[*tags[:-1], None] for tags in y]),
    "sentence": (senna.SennaTagger(**senna.presets.COLLOBERT_SENTENCE | SMALL), FRAMES, y),
    "dilated": (senna.SennaTagger(**SMALL, architecture="dilated", dilations=(2,)), FRAMES, y),
    "recurrent": (senna.SennaTagger(**SMALL, n_layers=1, likelihood="word"), FRAMES, y),
    "greedy": (senna.GreedyTagger(**SMALL), X, y),
    "multi-task": (senna.MultiTaskTagger(**SMALL), X, [{"a": tags, "b": tags} for tags in y]),
    "feed-forward": (senna.FeedForwardClassifier(hidden_layer_sizes=(4, 4)), eye_array(8), CLASSES),
    "convolutional": (senna.ConvolutionalClassifier(n_filters=4), X, CLASSES),
    "language-model": (senna.FeedForwardLanguageModel(**SMALL), X, None),
    "ranking": (senna.RankingLanguageModel(**SMALL, n_corrupt=2, subsample=None), X * 9, None),
}
# These hold or route values, and compute nothing.
STRUCTURE = {"Placeholder", "NoOp", "PartitionedCall", "StatefulPartitionedCall", "Assert"}

has_kernel_list = pytest.mark.skipif(not tf.test.is_built_with_cuda(), reason="a CPU-only build")
has_gpu = pytest.mark.skipif(not device.has_gpu(), reason="TensorFlow sees no GPU")


class Caught(Exception):
    pass


def first_step(name, monkeypatch):
    """Give an estimator's training step, its arguments and its variables."""

    def catch(stepper, batch, progress):
        raise Caught(stepper, batch)

    estimator, *data = STEPS[name]
    if not device.has_gpu():
        monkeypatch.setattr(device, "has_gpu", lambda: True)  # or the CRF's loss would be Numba's
    with monkeypatch.context() as patch, pytest.raises(Caught) as caught:  # noqa: PT012
        patch.setattr(Stepper, "__call__", catch)
        clone(estimator).set_params(random_state=0).fit(*data)
    stepper, batch = caught.value.args
    arguments = {name: tf.constant(a) for name, a in batch.arrays.items()}, tf.constant(1.0)
    return partial(stepper.step, batch.task), arguments, stepper.variables


def operations(graph):
    """Give the graph's nodes, and those of the functions that it calls, unless XLA runs them."""
    definition = graph.as_graph_def()
    functions = {function.signature.name: function for function in definition.library.function}
    waiting = list(definition.node)
    while waiting:
        yield (node := waiting.pop())
        for value in node.attr.values():
            called = functions.pop(value.func.name, None)
            if called and not (
                "_XlaMustCompile" in called.attr and called.attr["_XlaMustCompile"].b
            ):
                waiting += called.node_def


def has_gpu_kernel(node):
    defaults = {a.name: a.default_value for a in tf.Graph().op_def_for_type(node.op).attr}

    def allows(constraint):
        name = constraint.name
        value = node.attr[name] if name in node.attr else defaults[name]
        return {*(value.list.type or [value.type])} <= {*constraint.allowed_values.list.type}

    return any(
        kernel.device_type in ("GPU", "DEFAULT") and all(map(allows, kernel.constraint))
        for kernel in kernels.get_registered_kernels_for_op(node.op).kernel
    )


@pytest.fixture
def as_on_a_recent_gpu(monkeypatch):
    monkeypatch.setattr(device, "product_policy", lambda: "mixed_bfloat16")


def test_the_keras_engine_fits_and_tags_as_the_fast_path_does(sample, monkeypatch):
    X, y = sample
    fast = senna.SennaTagger(hidden_layer_sizes=32, max_iter=8, random_state=0)
    fast.fit(X[:200], y[:200])
    unseen = [*X[200:300], []]
    tags, spans = fast.predict(unseen).tolist(), fast.predict_spans(unseen)
    assert any(spans)

    def forbidden(*arguments):
        raise AssertionError("a compiled kernel did the layer's work")

    monkeypatch.setattr("sklearn_senna._training.in_keras.losses.lattice_loss", forbidden)
    monkeypatch.setattr("sklearn_senna.tagging._decoding.decoder.viterbi", forbidden)
    monkeypatch.setattr("sklearn_senna.tagging._decoding.predictor.viterbi", forbidden)
    in_keras = clone(fast).set_params(engine="keras").fit(X[:200], y[:200])
    np.testing.assert_allclose(in_keras.loss_curve_, fast.loss_curve_, rtol=1e-3)
    assert in_keras.predict(unseen).tolist() == tags
    assert in_keras.predict(unseen[:1]).tolist() == tags[:1]
    for found, expected in zip(in_keras.predict_spans(unseen), spans, strict=True):
        assert dict(found) == pytest.approx(dict(expected), abs=1e-3)


@has_kernel_list
def test_the_layers_viterbi_is_a_while_loop_with_gpu_kernels():
    crf, shapes = CRF(3), [tf.TensorSpec((None, None, 3)), tf.TensorSpec((None,), tf.int32)]
    graph = tf.function(crf.decode, autograph=False).get_concrete_function(*shapes).graph
    nodes = [node for node in operations(graph) if node.op not in STRUCTURE]
    assert {"While", "StatelessWhile"} & {node.op for node in nodes}
    lacking = [node for node in nodes if not has_gpu_kernel(node)]
    assert all(node.attr["dtype"].type == tf.string for node in lacking)  # the checks' messages


@has_kernel_list
@pytest.mark.parametrize("name", STEPS)
def test_every_operation_has_a_gpu_kernel(name, monkeypatch, as_on_a_recent_gpu):
    step, arguments, _ = first_step(name, monkeypatch)
    nodes = list(
        operations(tf.function(step, autograph=False).get_concrete_function(*arguments).graph)
    )
    assert "MatMul" in {node.op for node in nodes}
    lacking = [node for node in nodes if node.op not in STRUCTURE and not has_gpu_kernel(node)]
    assert {(node.op, node.attr["T"].type) for node in lacking} == set()


@has_kernel_list
def test_the_walk_finds_an_operation_with_no_gpu_kernel():
    graph = tf.function(tf.as_string).get_concrete_function(tf.TensorSpec(())).graph
    assert "AsString" in {node.op for node in operations(graph) if not has_gpu_kernel(node)}


@pytest.mark.parametrize("name", ["window", "sentence", "dilated", "recurrent", "convolutional"])
def test_mixed_precision_learns_and_keeps_float32_weights(name, as_on_a_recent_gpu):
    estimator, *data = STEPS[name]
    settings = {"max_iter": 20, "dropout": 0, "learning_rate_init": 0.05, "random_state": 0}
    fitted = clone(estimator).set_params(**settings).fit(*data)
    assert fitted.loss_curve_[-1] < fitted.loss_curve_[0]
    assert {weight.dtype.name for weight in fitted.weights_.values()} == {"float32"}


@pytest.mark.parametrize("name", ["window", "recurrent", "convolutional"])
def test_a_recent_gpu_multiplies_in_bfloat16_and_an_older_one_does_not(name, monkeypatch):
    for generation, expected in {(8, 0): True, (7, 5): False}.items():
        monkeypatch.setattr(device, "gpu_generation", lambda generation=generation: generation)
        step, arguments, _ = first_step(name, monkeypatch)
        graph = tf.function(step, autograph=False).get_concrete_function(*arguments).graph
        types = {node.attr["T"].type for node in operations(graph) if "MatMul" in node.op}
        assert (tf.bfloat16.as_datatype_enum in types) == expected


def test_batches_grow_on_a_gpu_while_enough_updates_remain(monkeypatch):
    monkeypatch.setattr(device, "has_gpu", lambda: True)
    assert list(map(device.automatic_batches, [50, 200, 4000])) == [50, 100, 1000]


@has_gpu
@pytest.mark.parametrize("name", STEPS)
def test_training_runs_on_the_gpu(name, monkeypatch):
    step, arguments, variables = first_step(name, monkeypatch)
    assert np.isfinite(tf.function(step, autograph=False)(*arguments))
    assert all("GPU" in variable.value.device for variable in variables)


@has_gpu
def test_the_gpu_and_the_cpu_tag_alike(tagger, sample):
    on_gpu = clone(tagger).fit(*sample).set_params(engine="keras")
    chances = np.vstack(on_gpu.predict_proba(sample[0]))
    on_cpu = np.vstack(on_gpu.set_params(engine="numpy").predict_proba(sample[0]))
    np.testing.assert_allclose(chances, on_cpu, atol=0.02)
