"""Input past a limit, and damaged models, are refused before any kernel sees them."""

import copy
from pathlib import Path

import joblib
import numpy as np
import pytest

from sklearn_senna import SennaTagger, load

SAVED = Path(__file__).with_name("saved")


def test_sentences_tokens_and_tags_past_their_limits(tagger):
    with pytest.raises(ValueError, match="sentence 1 has 1,000,001 tokens, and the limit"):
        tagger.predict([["a"], ["a"] * 1_000_001])
    with pytest.raises(ValueError, match="sentence 0, token 1 has 100,001 characters"):
        tagger.predict([["a", "a" * 100_001]])
    with pytest.raises(ValueError, match=r"20,000 different tags.*swapped"):
        SennaTagger().fit([["O"]] * 20_000, [[f"word{n}"] for n in range(20_000)])


def restored(model, **changes):
    fresh = object.__new__(type(model))
    fresh.__setstate__(copy.copy(model.__getstate__()) | changes)
    return fresh


@pytest.mark.parametrize(
    "name", ["window", "sentence", "dilated", "recurrent", "greedy", "convolutional"]
)
def test_each_damaged_weight_is_refused(name):
    model = load(SAVED / "format1" / f"{name}.skops")
    for key, array in model.weights_.items():
        for damaged in (array[:-1], array[None], array.astype(float), array * np.nan, None):
            with pytest.raises(ValueError, match="damaged"):
                restored(model, weights_=model.weights_ | {key: damaged})


def test_a_description_that_does_not_fit_the_weights_is_refused():
    model = joblib.load(SAVED / "format1" / "dilated.joblib")
    for changes in [
        {"transition_tags_": model.transition_tags_[4:]},
        {"network_": model.network_ | {"window_size": 5}},
        {"network_": model.network_ | {"dilations": [-1] * 6}},
        {"encoder_": model.encoder_ | {"predicate_input": None}},
        {"encoder_": {}},
        {"temperature_": 0.0},
    ]:
        with pytest.raises(ValueError, match="damaged"):
            restored(model, **changes)
