import numpy as np
import pytest
from oracles import small_tagger

from sklearn_senna import SennaTagger, presets
from sklearn_senna.tags import predicate_samples, tags_to_spans


def far_apart(seed, n_sentences):
    """The first word's role depends on a predicate that stands beyond any window."""
    rng = np.random.default_rng(seed)
    X, y = [], []
    for _ in range(n_sentences):
        verbs = rng.permutation(["gave", "got"]).tolist()
        words = ["Orla", *["so"] * rng.integers(4, 9), verbs[0], "and", verbs[1]]
        for position in (len(words) - 3, len(words) - 1):
            X += predicate_samples([words], [[position]])
            y.append(
                ["B-ARG0" if words[position] == "gave" else "B-ARG2"] + ["O"] * (len(words) - 1)
            )
            y[-1][position] = "B-V"
    return X, y


@pytest.fixture(scope="module")
def role_tagger():
    return small_tagger(solver="auto", learning_rate_init=0.01, max_iter=15).fit(*far_apart(0, 100))


def test_auto_is_recurrent_and_sees_the_predicate(role_tagger):
    assert role_tagger.network_["architecture"] == "recurrent"
    assert role_tagger.score(*far_apart(1, 20)) == 1


@pytest.mark.parametrize(
    ("params", "sees"),
    [
        ({"architecture": "dilated", "solver": "auto", "learning_rate_init": 0.01}, True),
        ({"architecture": "sentence", "hidden_layer_sizes": (32, 32)}, True),
        ({"architecture": "window", "hidden_layer_sizes": (32, 32)}, False),
    ],
)
def test_only_the_window_cannot_see_the_predicate(params, sees):
    tagger = small_tagger(**params, max_iter=15)
    assert (tagger.fit(*far_apart(0, 100)).score(*far_apart(1, 20)) > 0.95) == sees


def test_muon_trains_a_layer_of_one_unit():
    tagger = small_tagger(solver="muon", hidden_layer_sizes=1, n_layers=1, max_iter=3)
    assert tagger.fit(*far_apart(0, 20)).loss_curve_[-1] < tagger.loss_curve_[0]


def test_the_papers_preset_learns():
    params = {**presets.COLLOBERT_SENTENCE, "max_iter": 15}
    tagger = SennaTagger(**params, random_state=0).fit(*far_apart(0, 100))
    assert tagger.weights_["hidden1/kernel"].shape == (300, 500)
    assert tagger.score(*far_apart(1, 20)) > 0.4


@pytest.mark.parametrize("engine", ["numpy", "keras"])
def test_v_is_put_on_the_given_predicate_and_nowhere_else(role_tagger, engine, monkeypatch):
    monkeypatch.setattr(role_tagger, "engine", engine)
    extents = [(3, 4), (0, 1), (0, 4), (0, 2), (1, 4)]
    X = predicate_samples([["Orla", "gave", "and", "got"]], [extents])
    for tags, extent in zip(role_tagger.predict(X), extents, strict=True):
        assert [span[:2] for span in tags_to_spans(tags) if span.label == "V"] == [extent]
    b_v = role_tagger.classes_.tolist().index("B-V")
    np.testing.assert_allclose(role_tagger.predict_proba(X)[0][:, b_v], [0, 0, 0, 1])


def test_v_tags_away_from_the_predicate_draw_a_warning():
    X = predicate_samples([["Orla", "gave", "up"]], [[1]])
    with pytest.warns(UserWarning, match="differ at 1 tokens, first at sentence 0, token 2"):
        small_tagger(max_iter=1, architecture="window").fit(X, [["B-ARG0", "B-V", "I-V"]])


def test_v_earns_no_score(role_tagger):
    X, y = far_apart(1, 5)
    assert role_tagger.score(X, [["B-ARG9", *tags[1:]] for tags in y]) == 0


def test_a_sample_without_a_predicate_is_refused(role_tagger):
    X, y = far_apart(0, 2)
    X[2] = [{**token, "predicate": False} for token in X[2]]
    message = "sentence 2 has no token whose 'predicate' column is true"
    with pytest.raises(ValueError, match=message):
        SennaTagger().fit(X, y)
    with pytest.raises(ValueError, match=message):
        role_tagger.predict(X)
    with pytest.raises(ValueError, match="predicate_samples"):
        role_tagger.predict([["plain", "words"]])
    with pytest.raises(ValueError, match="token 0: column 'predicate' is 'give'"):
        role_tagger.predict([[{"word": "gave", "predicate": "give"}]])
