import numpy as np
import pytest
from oracles import small_tagger
from sklearn.base import clone

from sklearn_senna import StyleVectorizer


def described(style, text):
    return dict(zip(style.get_feature_names_out(), style.transform([text])[0], strict=True))


def test_features_of_a_worked_example():
    text = "The cat of the old grey town"
    style = StyleVectorizer(function_words=["the", "OF"], window_size=4, max_gap=2).fit([text])
    windows = [3 / 4, 2 / 4, 2 / 4, 1 / 4]
    expected = {
        **{"word=the": 2 / 7, "word=of": 1 / 7, "density": 3 / 7},
        **{"gap=0": 0.5, "gap=1": 0.5, "gap>=2": 0},
        **{"window_density_mean": 0.5, "window_density_deviation": np.std(windows)},
        **{"window_density_min": 0.25, "window_density_max": 0.75},
    }
    found = described(style, text)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert not any(described(style, "").values())
    assert described(style, text.split()) == found


def test_the_most_frequent_words_are_chosen_and_punctuation_is_not():
    style = StyleVectorizer(function_words=2).fit(["b, a, b, c, a, b"])
    assert style.function_words_ == ["b", "a"]


def test_runs_of_tags_stay_within_sentences():
    tagger = small_tagger().fit([["Cats", "nap", "."]] * 10, [["N", "V", "P"]] * 10)
    style = clone(StyleVectorizer(tagger=tagger)).fit(["Cats nap. Cats nap."])
    runs = {k: v for k, v in described(style, "Cats nap.").items() if k.startswith("tags=")}
    assert runs == {f"tags={run}": 1 / 3 for run in ["N", "V", "P", "N V", "V P", "N V P"]}


@pytest.mark.parametrize(
    ("X", "message"),
    [("text", "not one string"), (["a", np.nan], "document 1"), (["", "?"], "empty vocabulary")],
)
def test_bad_input(X, message):
    with pytest.raises(ValueError, match=message):
        StyleVectorizer().fit(X)
