"""Each kind of column value, alone, must be enough to learn a tag that depends on it."""

import numpy as np
import pytest
from oracles import small_tagger

from sklearn_senna import WordVectors
from sklearn_senna._encoding.columns import learn_column
from sklearn_senna._encoding.sentences import Tokens

KINDS = {
    "str": lambda on: "yes" if on else "no",
    "bool": bool,
    "int against str": lambda on: 1 if on else "1",
    "missing": lambda on: "yes" if on else None,
    "float": lambda on: 5000.5 if on else 5000,
    "float or missing": lambda on: 0.0 if on else None,
    "array": lambda on: np.array([1.0, on]),
    "list": lambda on: ["a", "b"] if on else ["a"],
    "set": lambda on: {"a"} if on else set(),
    "weights": lambda on: {"a": 1.0 if on else -1.0},
    "nested": lambda on: {"a": {"b": "yes" if on else "no"}},
}


def corpus(seed, token_of):
    flags = np.random.default_rng(seed).random((60, 5)) < 0.5
    return [[token_of(on) for on in row] for row in flags], flags.astype(int).tolist()


def test_every_kind_of_value_is_read():
    # One fit serves all kinds: each token has only its own kind's column, and the kind's name.
    def data(seed):
        parts = [corpus(seed, lambda on, k=k: {"word": k, k: KINDS[k](on)}) for k in KINDS]
        return dict(zip(KINDS, parts, strict=True))

    X, y = (sum(part, []) for part in zip(*data(0).values(), strict=True))  # noqa: RUF017
    tagger = small_tagger(window_size=1, hidden_layer_sizes=64, max_iter=15).fit(X, y)
    assert {kind: tagger.score(*part) for kind, part in data(1).items()} == dict.fromkeys(KINDS, 1)


@pytest.mark.parametrize(("size", "length"), [(4, 1), (100, 3), (768, 3)])
def test_a_dense_column_is_no_longer_for_being_very_wide(size, length):
    values = list(np.random.default_rng(0).normal(40, 7, (50, size)))
    column = learn_column(Tokens([["x"] * 50], "word"), "v", values, "v", 8)
    assert (column.encode(values) ** 2).sum(axis=1).mean() == pytest.approx(length**2)


@pytest.mark.parametrize(
    "token_of",
    [
        lambda on: {"bias": 1.0, "word.lower()": "x", "word.istitle()": bool(on)},
        lambda on: ["bias", f"title={on}"],
    ],
)
def test_crfsuite_features_work_with_no_word(token_of):
    tagger = small_tagger().fit(*corpus(0, token_of))
    assert tagger.score(*corpus(1, token_of)) == 1
    with pytest.raises(ValueError, match="Was a feature step skipped"):
        tagger.predict([["plain", "words"]])


def test_crfsuite_features_in_keys_share_one_table():
    numbers = iter(range(10_000))

    def token_of(on):
        return {"bias": 1.0, f"title={on}": True, f"word={next(numbers)}": 1.0}

    tagger = small_tagger().fit(*corpus(0, token_of))
    assert tagger.score(*corpus(1, token_of)) > 0.95
    assert len(tagger.weights_) < 12


def test_rows_of_word_and_tag_draw_a_warning():
    with pytest.warns(UserWarning, match="keep the tag out of X"):
        small_tagger(max_iter=1).fit([[("Orla", "NNP")]], [["NNP"]])


def test_columns_at_prediction():
    X, y = corpus(0, lambda on: {"text": "x", "pos": str(on)})
    X[0][0]["rare"] = "once"
    tagger = small_tagger(word_column="text").fit(X, y)
    partly = [[{"text": "x", "pos": "True", "extra": object()}, {"pos": "never seen"}, "x"]]
    assert tagger.predict(partly)[0][0] == 1
    assert len(tagger.predict([["x"]] * 20_000 + partly)) == 20_001
    with pytest.raises(ValueError, match="had the column 'pos', but no token has it now"):
        tagger.predict([["x"]])
    with pytest.raises(ValueError, match=r"sentence 0, token 0: column 'pos' is 0\.5"):
        tagger.predict([[{"text": "x", "pos": 0.5}]])


@pytest.mark.parametrize("fine_tune", [False, True])
def test_words_that_only_the_vectors_know_keep_their_vector(fine_tune, tmp_path):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), 8)) for _ in range(200)]
    kinds = np.arange(200) % 2
    matrix = rng.normal(size=(200, 4)) / 10 + kinds[:, None]
    WordVectors(words, matrix).save(tmp_path / "vectors.txt")
    tagger = small_tagger(word_vectors=tmp_path / "vectors.txt", fine_tune_vectors=fine_tune)
    tagger.fit([[word] for word in words[:100]], kinds[:100, None])
    (tmp_path / "vectors.txt").unlink()
    assert tagger.score([[word] for word in words[100:]], kinds[100:, None]) > 0.95
    assert tagger.score([[word.title()] for word in words[100:]], kinds[100:, None]) > 0.9
    corrections = tagger.weights_.get("vectors0_tuning_table/embeddings", np.zeros((2, 1)))
    assert corrections[2:].any() == fine_tune
