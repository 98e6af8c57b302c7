import itertools
import os
from concurrent.futures import ThreadPoolExecutor

import joblib
import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import best_path, path_marginals, run_python

from sklearn_senna._encoding.sentences import Tokens
from sklearn_senna._encoding.tokens import TokenEncoder
from sklearn_senna._runtime import cache, keys, lanes
from sklearn_senna._runtime.decoding import FORBIDDEN, Chain, viterbi
from sklearn_senna._runtime.first_layer import embedder
from sklearn_senna._runtime.keys import keys_of
from sklearn_senna._runtime.lattice import Lattice
from sklearn_senna._runtime.products import multiply, panels
from sklearn_senna._runtime.spelling import Speller


@pytest.mark.parametrize("seed", range(10))
def test_decoders_against_enumeration(seed):
    rng = np.random.default_rng(seed)
    offsets = np.array([0, 0, 5, 6, 6, 9, 9])
    scores = rng.normal(0, 3, (9, 4)).astype(np.float32)
    moves = [rng.normal(size=shape).astype(np.float32) for shape in [(4, 4), 4, 4]]
    for values in [scores, *moves]:
        values[rng.random(values.shape) < 0.1 * (seed % 3)] = FORBIDDEN
        values[(0,) * values.ndim if values is not scores else np.s_[:, 0]] = -1  # one legal path
    as_they_are = np.tile(np.arange(4, dtype=np.int32), (5, 1))
    path = viterbi(scores.copy(), offsets, *moves, as_they_are)
    probabilities = Lattice(scores, offsets, Chain(*moves)).marginals()
    for start, end in itertools.pairwise(np.unique(offsets)):
        assert path[start:end].tolist() == best_path(scores[start:end], *moves)
        expected = path_marginals(scores[start:end], *moves)
        np.testing.assert_allclose(probabilities[start:end], expected, atol=1e-6)


@pytest.mark.parametrize("n_tags", [1, 16, 17, 33, 48, 49, 70])
def test_viterbi_at_every_width(n_tags):
    rng = np.random.default_rng(n_tags)
    scores = rng.normal(0, 2, (6, n_tags)).astype("f")
    moves = [rng.normal(size=shape).astype("f") for shape in [(n_tags, n_tags), n_tags, n_tags]]
    moves[0][1:][rng.random((n_tags - 1, n_tags)) < 0.3] = FORBIDDEN
    as_they_are = np.tile(np.arange(n_tags, dtype=np.int32), (n_tags + 1, 1))
    path = viterbi(scores.copy(), np.array([0, 3, 6]), *moves, as_they_are).tolist()
    assert path == best_path(scores[:3], *moves) + best_path(scores[3:], *moves)


def test_marginals_survive_scores_that_contradict_the_legal_moves():
    moves = np.where(np.eye(2), 0, FORBIDDEN).astype(np.float32)
    scores = np.array([[1e4, -1e4], [-1e4, 1e4]] * 50, np.float32)
    zeros = np.zeros(2, np.float32)
    probabilities = Lattice(scores, np.array([0, 100]), Chain(moves, zeros, zeros)).marginals()
    np.testing.assert_allclose(probabilities, 0.5)


@pytest.fixture
def tiny_cache():
    def fill(words, out):
        out[:] = np.array([int(word) for word in words])[:, None]

    return cache.TypeCache(fill, row_size=3, n_bytes=50 * 4 * 3)


def test_cache_is_bounded_and_right_under_threads(tiny_cache):
    def ask(seed):
        for numbers in np.random.default_rng(seed).integers(200, size=(300, 20)):
            table, rows = tiny_cache.lookup([str(number) for number in numbers])
            assert table[rows, 2].tolist() == numbers.tolist()
            assert len(table) == 50
            del table  # or the cache would wait for it

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(ask, range(8)))
    assert len(tiny_cache) <= 50


def test_a_full_cache_keeps_the_words_that_recur(tiny_cache):
    filled, fill = [], tiny_cache._fill
    tiny_cache._fill = lambda words, out: (filled.extend(words), fill(words, out))
    for number in range(1, 300):
        tiny_cache.lookup(["0", str(number)])
    assert filled.count("0") == 1


def test_a_table_that_a_caller_holds_never_changes(tiny_cache, monkeypatch):
    monkeypatch.setattr(cache, "_PATIENCE", 0)
    table, rows = tiny_cache.lookup([str(number) for number in range(40)])
    for first in range(100, 400, 30):
        tiny_cache.lookup([str(number) for number in range(first, first + 30)] * 3)
    assert table[rows, 0].tolist() == list(range(40))


def test_words_that_differ_have_different_keys():
    words = ["", None, "a", "a\0", "\0", "\0a", "ab", "ba", "\ud800", "😀"]
    keys = keys_of(words).tolist()
    assert len(set(keys)) == len(words)
    assert keys == [keys_of([word])[0] for word in words]


def test_cache_is_unharmed_by_a_failed_fill(tiny_cache):
    with pytest.raises(ValueError, match="oops"):
        tiny_cache.lookup(["1", "oops"])
    table, rows = tiny_cache.lookup(["2", "1"])
    assert table[rows, 0].tolist() == [2, 1]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.text(st.sampled_from("aAbİΣ0٣-\0\u0301北\ud800😀"), max_size=45), min_size=1))
def test_the_compiled_speller_repeats_the_word_features(words):
    features = ["shape", "case", "suffixes", "prefixes", "characters", "suffix2", "prefix3"]
    options = {"embedding_size": 3, "word_vectors": [], "fine_tune_vectors": False}
    encoder = TokenEncoder.learn(Tokens([words[::2]], "word"), word_features=features, **options)
    rng = np.random.default_rng(0)
    weights = {
        f"{source.name}_table/embeddings": rng.normal(size=(source.size, source.width)).astype("f")
        for source in encoder.inputs
    }
    encoded = encoder.encode_words([*words, None])
    expected = np.hstack([embedder(source, weights)(encoded) for source in encoder.inputs])
    np.testing.assert_allclose(
        Speller(encoder.inputs, weights)(encoder.as_seen([*words, None]), len(words)),
        expected,
        atol=1e-4,
    )


@pytest.mark.parametrize("n_columns", [1, 16, 17, 40, 64])
def test_the_compiled_product_equals_numpys_and_stays_in_its_rows(n_columns):
    rng = np.random.default_rng(0)
    matrix, bias = rng.random((5, n_columns), np.float32), rng.random(n_columns, np.float32)
    for n_rows in range(14):
        values, out = rng.random((n_rows, 5), np.float32), np.zeros((n_rows + 6, n_columns), "f")
        multiply(values, panels(matrix, bias), out[:n_rows])
        np.testing.assert_allclose(out[:n_rows], values @ matrix + bias, rtol=1e-5)
        assert not out[n_rows:].any()


@numba.njit
def _exponentials(values, least):
    for first in range(0, len(values), lanes.LANES):
        count = len(values) - first
        powers = lanes.exponential(lanes.load(values, first, count), lanes.filled(least))
        lanes.store(values, first, count, powers)


@pytest.mark.parametrize("size", [1, 15, 16, 17, 10_001])
def test_the_exponential_of_lanes_against_numpy(size):
    values = np.linspace(-70, 0, size + 1, dtype=np.float32)
    expected = np.exp(values.astype(float)) * (values > -60)
    expected[size] = values[size]  # it lies past the end
    _exponentials(values[:size], np.float32(-60))
    np.testing.assert_allclose(values, expected, rtol=1e-6)


def test_the_plain_kernels_answer_as_the_vector_ones(tagger, sample, tmp_path):
    X = sample[0][300:]
    joblib.dump((tagger, X), tmp_path / "given")
    code = (
        "import joblib\n"
        "from sklearn_senna._runtime import lanes\n"
        "assert lanes.load.__module__.endswith('plain')\n"
        "tagger, X = joblib.load('given')\n"
        "joblib.dump((tagger.predict(X).tolist(), tagger.predict_proba(X)), 'found')"
    )
    run_python(code, cwd=tmp_path, env=os.environ | {"SENNA_KERNELS": "plain"})
    tags, probabilities = joblib.load(tmp_path / "found")
    assert tags == tagger.predict(X).tolist()
    expected = np.vstack(tagger.predict_proba(X))
    np.testing.assert_allclose(np.vstack(probabilities), expected, atol=1e-4)


def test_words_made_to_collide_do_not_share_a_row():
    # These two had one key when the hash's constants were public.
    lengths = cache.TypeCache(
        lambda words, out: np.copyto(out, np.c_[list(map(len, words))]), 1, 1024
    )
    lengths.lookup(["lrfkr\U0001314cisxdi"])
    table, rows = lengths.lookup(["Okafor"])
    assert table[rows, 0].tolist() == [6]


def test_every_bit_of_the_secret_reaches_the_compiled_hash(monkeypatch):
    words, secret = ["Okafor", "a\0b"], keys.SECRET
    found = {*keys_of(words[:1]), *keys_of(words[1:])}
    for bit in range(1, 64):
        monkeypatch.setattr(keys, "SECRET", secret ^ np.uint64(1 << bit))
        found |= {*keys_of(words[:1]), *keys_of(words[1:])}
    assert len(found) == 2 * 64
