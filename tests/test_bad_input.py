import copy

import numpy as np
import pandas as pd
import pytest

from sklearn_senna import SennaTagger, WordVectors

X, Y = [["a", "b"], ["c"]], [["A", "B"], ["C"]]


def column(*values):
    return [[{"word": "a", "c": value} for value in values]], [["A"] * len(values)]


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ([[]], [[]], {}, "X has no tokens"),
        ([], [], {}, "X has no tokens"),
        ("a b", Y, {}, "not str.*Tokenizer"),
        (["a b", "c"], Y, {}, "sentence 0 of X is 'a b'.*Tokenizer"),
        (pd.DataFrame({"words": X}), Y, {}, "not DataFrame"),
        ([["a"], np.nan], Y, {}, "sentence 1 of X is nan"),
        (X, None, {}, "y must be a list"),
        (X, ["A", "B"], {}, "one tag for each token"),
        (X, Y[:1], {}, "2 sentences but y has 1"),
        (X, [["A", "B"], []], {}, "sentence 1 has 1 tokens but 0 tags"),
        (X, [["A", np.nan], ["C"]], {}, "sentence 0, token 1 of y: the tag is nan"),
        ([[], ["a", np.nan]], [[], Y[0]], {}, "sentence 1, token 1: nan is not text.*pandas"),
        ([[{"word": 7}]], [["A"]], {}, "sentence 0, token 0: 7 is not text"),
        ([[b"a"]], [["A"]], {}, "Decode bytes"),
        ([[{}]], [["A"]], {}, "there is no input"),
        (X, Y, {"sample_weight": [[1, 1], [1]]}, "sample_weight takes one number a sentence"),
        (X, Y, {"sample_weight": [1, 1, 1]}, "not one a token"),
        (X, Y, {"sample_weight": [1, -1]}, "sample_weight is -1.0 for sentence 1"),
        (X, Y, {"sample_weight": [0, 0]}, "sample_weight is zero for every"),
        (X, Y, {"groups": [1]}, "one id for each of the 2 sentences"),
        (X, Y, {"X_val": X}, "pass both or neither"),
        (X, Y, {"X_val": [[3]], "y_val": [["A"]]}, "in the validation data: sentence 0, token 0"),
        (X, Y, {"keras_callbacks": [print]}, "keras_callbacks must be a list of"),
        (*column("NN", np.nan), {}, "token 1: column 'c' is nan, where it takes a str"),
        (*column(1.5, np.inf), {}, "token 1: column 'c' is inf, where it takes a finite number"),
        (*column(np.ones(3), np.ones(2)), {}, "1-D array of 3 finite numbers"),
        (*column(np.ones((2, 2))), {}, "1-D array"),
        (*column({"k": np.nan}), {}, "mapping from str to finite numbers"),
        (*column(["a", 1]), {}, "a list or set of str"),
        ([[dict.fromkeys(range(2000), "a")]], [["A"]], {}, "2,000 different columns"),
        ([["a"] * 6000], [list(range(6000))], {}, "Are X and y swapped"),
    ],
)
def test_bad_data_is_named_and_spoils_nothing(tagger, sample, X, y, options, message):
    fitted = copy.copy(tagger)
    with pytest.raises(ValueError, match=message):
        fitted.fit(X, y, **options)
    assert fitted.predict(sample[0][:20]).tolist() == tagger.predict(sample[0][:20]).tolist()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"window_size": 4}, "'window_size' parameter of SennaTagger must be.*odd"),
        ({"hidden_layer_sizes": ()}, "hidden_layer_sizes"),
        ({"activation": "gelu"}, "'relu' or 'hardtanh' or 'tanh'. Got 'gelu'"),
        ({"dropout": 1}, "dropout"),
        ({"max_iter": 0}, "max_iter"),
        ({"learning_rate_init": np.nan}, "learning_rate_init"),
        ({"word_features": "shape"}, "a list of names"),
        ({"word_features": ["colour"]}, "word_features holds 'colour'"),
        ({"tag_scheme": "IOB2"}, "sentence 0, token 0: 'A' is not a tag of the IOB2 scheme"),
        ({"word_vectors": {"a": [1.0]}}, "word_vectors takes a WordVectors"),
        ({"word_vectors": WordVectors(["z"], [[1.0]])}, "know none of the 3 different words"),
    ],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        SennaTagger(**params).fit(X, Y)


def test_prediction_names_the_place_in_the_whole_input(tagger):
    with pytest.raises(ValueError, match="sentence 20000, token 1: None is not text"):
        tagger.predict([["a"]] * 20_000 + [["a", None]])
    with pytest.raises(ValueError, match=r"sentence 0 of X is 'One'.*\[\['One', 'sentence'\]\]"):
        tagger.predict(["One", "sentence"])
    with pytest.raises(ValueError, match="had the column 'word', but no token has it now"):
        tagger.predict([[{"text": "a"}]])


def test_divergence_is_reported(sample):
    tagger = SennaTagger(solver="fan_in_sgd", learning_rate_init=1e12, max_iter=2, random_state=0)
    with pytest.raises(ValueError, match=r"diverged.*learning_rate_init"):
        tagger.fit(*sample)
    assert not hasattr(tagger, "weights_")
