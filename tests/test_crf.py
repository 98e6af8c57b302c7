import numpy as np
import pytest
from oracles import best_path, enumerate_paths, path_log_probability, path_marginals, run_python

from sklearn_senna._encoding.tagset import TagSet
from sklearn_senna._training.in_keras.likelihood import lattice_loss
from sklearn_senna.layers import CRF

# isort: split
import keras
import tensorflow as tf

LENGTHS = [4, 1, 3]
ALLOWED = np.array([[1, 1, 0], [0, 1, 1], [1, 0, 1]], bool)
STARTS, ENDS = np.array([1, 1, 0], bool), np.array([0, 1, 1], bool)
TAGS = np.array([[0, 1, 2, 2], [1, 9, -1, 9], [1, 1, 2, 9]])


def random_case(seed, constrained, scale=1.0):
    rng = np.random.default_rng(seed)
    crf = CRF(3, ALLOWED, allowed_starts=STARTS, allowed_ends=ENDS) if constrained else CRF(3)
    crf.set_weights([rng.normal(size=(3, 3)), rng.normal(size=3)])
    return crf, (scale * rng.normal(size=(3, 4, 3))).astype(np.float32)


def chain_of(crf, transitions=None, start=None):
    transitions = crf.transitions.numpy() if transitions is None else transitions
    start = crf.start.numpy() if start is None else start
    return (
        np.where(crf.allowed_transitions, transitions, -np.inf),
        np.where(crf.allowed_starts, start, -np.inf),
        np.where(crf.allowed_ends, 0, -np.inf),
    )


def enumerated_likelihoods(scores, chain):
    return [path_log_probability(TAGS[i, :n], scores[i, :n], *chain) for i, n in enumerate(LENGTHS)]


def exact(crf, scores):
    return crf.log_likelihood(scores, TAGS, LENGTHS)


def packed(crf, scores):
    """All three sentences in one row, with one position of padding after each."""
    row = tf.concat([tf.pad(scores[i, :n], [[0, 1], [0, 0]]) for i, n in enumerate(LENGTHS)], 0)
    tags = np.concatenate([[*TAGS[i, :n], 0] for i, n in enumerate(LENGTHS)]).astype(np.int32)
    mask = np.concatenate([[True] * n + [False] for n in LENGTHS])
    terms = crf.packed_log_likelihood(row[None], tf.constant(tags[None]), tf.constant(mask[None]))
    return tf.math.segment_sum(terms[0], np.repeat([0, 1, 2], np.add(LENGTHS, 1)))


@pytest.mark.parametrize("constrained", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_against_enumeration(seed, constrained):
    crf, scores = random_case(seed, constrained, scale=2)
    chain = chain_of(crf)
    for likelihood in (exact, packed):
        expected = enumerated_likelihoods(scores, chain)
        np.testing.assert_allclose(likelihood(crf, scores), expected, atol=1e-4)
    paths, marginals = crf.decode(scores, LENGTHS).numpy(), crf.marginals(scores, LENGTHS).numpy()
    for i, n in enumerate(LENGTHS):
        assert paths[i].tolist() == best_path(scores[i, :n], *chain) + [0] * (4 - n)
        np.testing.assert_allclose(
            marginals[i, :n], path_marginals(scores[i, :n], *chain), atol=1e-5
        )
        assert not marginals[i, n:].any()


@pytest.mark.parametrize("constrained", [False, True])
@pytest.mark.parametrize("likelihood", [exact, packed])
def test_gradient_against_finite_differences_of_enumeration(likelihood, constrained):
    crf, scores = random_case(5, constrained)
    weights = np.array([1.0, 0.5, 2.0], np.float32)
    variables = [tf.Variable(scores), crf.transitions.value, crf.start.value]
    with tf.GradientTape() as tape:
        total = tf.reduce_sum(weights * likelihood(crf, variables[0]))
    values = [variable.numpy().astype(float) for variable in variables]
    for value, gradient in zip(values, tape.gradient(total, variables), strict=True):
        for index in np.ndindex(value.shape):
            sides = []
            for step in (1e-5, -2e-5):
                value[index] += step
                sides.append(
                    weights @ enumerated_likelihoods(values[0], chain_of(crf, *values[1:]))
                )
            value[index] += 1e-5
            assert gradient.numpy()[index] == pytest.approx((sides[0] - sides[1]) / 2e-5, abs=1e-4)


def test_padding_and_batch_mates_change_nothing():
    crf, scores = random_case(0, False)
    alone = crf.log_likelihood(scores[1:2, :1], TAGS[1:2, :1], [1])
    scores[1, 1:] = np.nan
    assert exact(crf, scores)[1].numpy() == pytest.approx(alone.numpy()[0], abs=1e-6)
    assert crf.log_likelihood(scores, TAGS, [4, 0, 3])[1] == 0


def test_huge_scores_are_exact():
    crf, scores = random_case(1, True, scale=10_000)
    chain = chain_of(crf)
    np.testing.assert_allclose(exact(crf, scores), enumerated_likelihoods(scores, chain), atol=0.05)
    assert crf.decode(scores, LENGTHS)[0].numpy().tolist() == best_path(scores[0], *chain)


@pytest.mark.parametrize("likelihood", [exact, packed])
def test_mixed_precision_with_huge_scores_stays_finite(likelihood):
    keras.config.set_dtype_policy("mixed_float16")
    try:
        crf, scores = random_case(2, True)
    finally:
        keras.config.set_dtype_policy("float32")
    scores = tf.Variable(np.sign(scores) * 10_000, dtype=tf.float16)
    with tf.GradientTape() as tape:
        result = likelihood(crf, scores)
    assert result.dtype == crf(scores).dtype == tf.float32
    gradients = tape.gradient(result, [scores, crf.transitions.value, crf.start.value])
    assert all(np.isfinite(values).all() for values in [result, *gradients])


@pytest.mark.parametrize("jit_compile", [False, True])
def test_in_a_graph(jit_compile):
    crf, scores = random_case(3, True)

    def everything(scores):
        return exact(crf, scores), crf.decode(scores, LENGTHS), crf.marginals(scores, LENGTHS)

    signature = [tf.TensorSpec((None, None, 3))]
    traced = tf.function(everything, input_signature=signature, jit_compile=jit_compile)
    for got, expected in zip(traced(scores), everything(scores), strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("lengths", "message"),
    [
        ([[1, 0, 1, 1]] * 3, "A mask is not accepted"),
        ([True, False, True], "A mask is not accepted"),
        ([5, 1, 1], "from 0 to its time axis"),
        ([1, 1], "one number for each sentence"),
    ],
)
def test_bad_lengths_are_refused(lengths, message):
    crf, scores = random_case(0, False)
    with pytest.raises(ValueError, match=message):
        crf.decode(scores, lengths)


def test_bad_tags_and_shapes_are_refused():
    crf, scores = random_case(0, False)
    with pytest.raises(ValueError, match="tags must be from 0 to 2"):
        crf.log_likelihood(scores, TAGS, [4, 2, 3])
    for tags in (TAGS[:1], np.ones((3, 4, 3))):
        with pytest.raises(ValueError, match=r"tags must have the shape \(batch, time\)"):
            crf.log_likelihood(scores, tags, LENGTHS)
    np.testing.assert_array_equal(
        crf.log_likelihood(scores, TAGS[..., None], LENGTHS), exact(crf, scores)
    )
    with pytest.raises(ValueError, match=r"put Dense\(3\) before"):
        crf.decode(scores[..., :2], LENGTHS)
    with pytest.raises(ValueError, match=r"shape \(3, 3\)"):
        CRF(3, [(0, 1), (1, 2)])


@pytest.mark.slow
def test_overfits_in_a_users_model_which_opens_in_a_new_process(tmp_path):
    words, lengths, tags = (keras.Input(s, dtype="int32") for s in [(None,), (), (None,)])
    scores = keras.layers.Conv1D(3, 3, padding="same")(keras.layers.Embedding(9, 8)(words))
    crf = CRF(3, ALLOWED, name="crf")
    model = keras.Model([words, lengths, tags], crf(scores, lengths, tags))
    model.compile(keras.optimizers.Adam(0.3))
    data = [np.array([[1, 2, 3, 4], [5, 6, 7, 0]]), np.array([4, 3]), TAGS[[0, 2]]]
    losses = model.fit(data, epochs=30, verbose=0).history["loss"]
    assert min(losses) >= 0
    assert losses[-1] < 0.01 < losses[0]
    learned = model(data).numpy()
    enumerated = [
        path_log_probability(data[2][i, :n], learned[i, :n], *chain_of(crf))
        for i, n in enumerate(data[1])
    ]
    assert model.evaluate(data, verbose=0) == pytest.approx(-np.mean(enumerated), abs=1e-4)

    model.save(tmp_path / "model.keras")
    code = (
        "import sys, sklearn_senna.layers, keras\n"
        "crf = keras.saving.load_model(sys.argv[1]).get_layer('crf')\n"
        "print(crf.transitions.numpy().tolist(), crf.allowed_transitions.tolist())"
    )
    printed = run_python(code, tmp_path / "model.keras").stdout.strip()
    assert printed == f"{crf.transitions.numpy().tolist()} {ALLOWED.tolist()}"


@pytest.mark.parametrize("labels", ["whole", "partial", "soft"])
def test_the_loss_of_training_on_a_cpu_is_the_layers(labels):
    rng = np.random.default_rng(0)
    moves, starts, ends = TagSet.learn([["B-A", "B-B", "O"]], "auto").legal_transitions()
    crf = CRF(9, moves, allowed_starts=starts, allowed_ends=ends)
    scores = tf.Variable(rng.normal(0, 2, (2, 6, 9)).astype("f"))
    crf(scores)
    for weight in crf.weights:
        weight.assign(rng.normal(size=weight.shape))
    mask = np.array([[1, 1, 1, 0, 1, 1], [1, 0, 0, 1, 1, 0]], bool)
    tags = np.array([[0, 1, 2, 0, 8, 7], [3, 0, 0, 4, 6, 0]], np.int32)
    weights = np.array([[2, 2, 2, 0, 1, 1], [3, 0, 0, 0.5, 0.5, 0]], "f")
    if labels == "soft":
        other = [[3, 4, 6, 0, 0, 2], [8, 0, 0, 7, 8, 0]]
        tags = 0.7 * np.eye(9, dtype="f")[tags] + 0.3 * np.eye(9, dtype="f")[other]
    if labels == "partial":
        tags = np.eye(9, dtype=bool)[tags] | (rng.random((2, 6, 9)) < 0.4)
    results, constants = [], (tf.constant(tags), tf.constant(mask))
    for loss in (
        lambda: lattice_loss(crf, scores, tags, mask, weights),
        lambda: -tf.reduce_sum(weights * crf.packed_log_likelihood(scores, *constants)),
    ):
        with tf.GradientTape() as tape:
            value = 2 * loss()
        results.append([value, *tape.gradient(value, [scores, *(w.value for w in crf.weights)])])
    for found, expected in zip(*results, strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


def test_the_soft_loss_is_the_enumerated_cross_entropy_of_a_teachers_paths():
    rng = np.random.default_rng(0)
    legal = TagSet.learn([["B-A", "O"]], "auto").legal_transitions()
    crf = CRF(5, legal.between, allowed_starts=legal.starts, allowed_ends=legal.ends)
    teacher, student = rng.normal(size=(2, 1, 4, 5)).astype("f")
    crf(student)
    crf.transitions.assign(learned := rng.normal(size=(5, 5)))
    between, *ends = (np.where(allowed, 0, -1e4) for allowed in legal)
    chances = np.exp(enumerate_paths(teacher[0], between, *ends)[1])
    expected = -chances @ enumerate_paths(student[0], between + learned, *ends)[1]
    marginals = path_marginals(teacher[0], between, *ends)[None].astype("f")
    found = lattice_loss(crf, student, marginals, np.ones((1, 4), bool), np.ones((1, 4), "f"))
    assert float(found) == pytest.approx(expected, rel=1e-4)
