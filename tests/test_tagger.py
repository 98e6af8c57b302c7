import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from oracles import path_marginals, small_tagger
from seqeval.metrics import f1_score
from sklearn.exceptions import NotFittedError

from sklearn_senna import SennaTagger, presets
from sklearn_senna._encoding.tagset import TagSet
from sklearn_senna.tags import SCHEMES, convert_tags

X_TOY = [["Orla", "Vennick", "Pell", "left", "Tarn"], ["in", "Great", "Old", "Tarn"]] * 8
Y_TOY = [["B-PER", "I-PER", "B-PER", "O", "B-städt"], ["O", "B-A-B", "I-A-B", "I-A-B"]] * 8


def test_learns_the_sample_and_scores_as_seqeval(tagger, sample):
    X, y = (part[300:] for part in sample)
    assert tagger.score(X, y) == pytest.approx(f1_score(y, tagger.predict(X).tolist()))
    assert tagger.score(X, y) > 0.4
    assert tagger.loss_curve_[-1] < tagger.loss_curve_[0] / 3
    assert tagger.n_iter_ == len(tagger.loss_curve_) == 12


@pytest.mark.parametrize("scheme", SCHEMES)
def test_tags_come_back_in_the_callers_scheme(scheme):
    y = convert_tags(Y_TOY, scheme)
    tagger = small_tagger().fit(X_TOY, y)
    assert tagger.tag_scheme_ == scheme
    assert tagger.predict(X_TOY).tolist() == y
    assert len(tagger.classes_) == 1 + 3 * (2 if scheme in ("IOB1", "IOB2") else 4)
    likeliest = [tagger.classes_[p.argmax(axis=1)].tolist() for p in tagger.predict_proba(X_TOY)]
    assert likeliest == (Y_TOY if scheme == "IOB1" else y)


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        (["NOUN", "-LRB-", "7", 7], None),
        ([3, 1, 2, 1], None),
        (["ONLY"] * 4, None),
        (["B", "M", "E", "S"], "BMES"),
    ],
)
def test_other_tags_come_back_exactly(tags, scheme):
    X = [["a", "b", "c", "d"]] * 10
    tagger = small_tagger().fit(X, [tags] * 10)
    (predicted,) = tagger.predict(X[:1])
    assert [(type(tag), tag) for tag in predicted] == [(type(tag), tag) for tag in tags]
    assert set(tagger.classes_) == set(tags)
    assert tagger.tag_scheme_ == scheme
    assert tagger.score(X[:1], [tags]) == 1


def test_plain_tags_are_scored_by_accuracy_even_if_they_look_like_spans():
    tagger = small_tagger(tag_scheme="plain").fit(X_TOY, Y_TOY)
    assert tagger.score(X_TOY[1:2], [["O", "I-A-B", "I-A-B", "I-A-B"]]) == 0.75


@pytest.mark.parametrize("tag", ["o", "B_PER"])
def test_another_spelling_among_span_tags_is_understood(tag):
    assert TagSet.learn([*convert_tags(Y_TOY, "IOBES"), [tag]], "auto").scheme == "IOBES"


@pytest.mark.parametrize("stray", ["none", "L-PER"])
def test_a_stray_tag_among_span_tags_is_pointed_out(stray):
    y = [*convert_tags(Y_TOY, "IOBES"), [stray]]
    with pytest.warns(UserWarning, match=f"accuracy. In sentence 16, token 0: '{stray}' is not"):
        assert TagSet.learn(y, "auto").scheme is None


def test_tags_that_break_their_scheme_are_read_as_conlleval_reads_them():
    y = [["B-PER", "I-PER", "B-PER", "O", "I-städt"], Y_TOY[1]] * 8
    tagger = small_tagger().fit(X_TOY, y)
    assert np.isfinite(tagger.loss_curve_).all()
    assert tagger.predict(X_TOY).tolist() == Y_TOY


@pytest.mark.parametrize("likelihood", ["word", "sentence"])
def test_even_an_untrained_tagger_gives_legal_tags(likelihood, sample):
    X, y = sample[0], convert_tags(sample[1], "IOBES")
    tagger = small_tagger(likelihood=likelihood, max_iter=1, learning_rate_init=1e-6).fit(X, y)
    predicted = tagger.predict(X).tolist()
    assert len({tag for tags in predicted for tag in tags}) > 5
    assert predicted == convert_tags(predicted, "IOBES")
    assert tagger.weights_["crf/transitions"].any() == (likelihood == "sentence")


def test_probabilities_against_enumeration(tagger):
    X = [["Mirel", "visited", "Tarnmouth"]]
    model, tags = tagger.to_keras(), tagger.transition_tags_
    start = np.where([tag[0] in "BSO" for tag in tags], model.get_layer("crf").start, -np.inf)
    end = np.where([tag[0] in "ESO" for tag in tags], 0, -np.inf)
    scores = model(tagger.encode(X)).numpy()[0], tagger.transitions_, start, end
    by_tag = path_marginals(*(part / tagger.temperature_ for part in scores))
    as_iob2 = np.array([tag.replace("S-", "B-").replace("E-", "I-") for tag in tags])
    expected = by_tag @ (as_iob2[:, None] == tagger.classes_)
    np.testing.assert_allclose(tagger.predict_proba(X)[0], expected, atol=1e-5)


def test_empty_input(tagger):
    assert tagger.predict([]).shape == (0,)
    assert tagger.predict([[]]).tolist() == [[]]
    assert tagger.predict([["the"], []]).tolist() == [["O"], []]
    assert [p.shape for p in tagger.predict_proba([[], ["a"]])] == [(0, 7), (1, 7)]


def test_any_container_and_any_string(tagger):
    X = [["", "\0", "\ud800"], ["Tarn" * 10_000, "İ", "😀"]]
    expected = tagger.predict(X)
    assert (expected.shape, expected.dtype) == ((2,), object)
    as_dicts = [[{"word": word, "never seen": 1} for word in sentence] for sentence in X]
    for same in (
        tuple(map(tuple, X)),
        np.array(X, object),
        pd.Series(X, [5, 3]),
        iter(X),
        as_dicts,
    ):
        assert tagger.predict(same).tolist() == expected.tolist()


def test_long_sentences_are_trained_on_and_tagged_whole():
    rng = np.random.default_rng(0)
    X = [
        rng.choice(list(letters), n).tolist() for letters, n in [("ab", 3), ("cd", 400), ("ab", 3)]
    ]
    X.append(rng.choice(list("ef"), 50_000).tolist())
    y = [[word.upper() for word in sentence] for sentence in X]
    tagger = small_tagger(max_iter=4, window_size=1).fit(X + X[1:2] * 30, y + y[1:2] * 30)
    assert tagger.predict(X[1::2]).tolist() == y[1::2]
    np.testing.assert_allclose(tagger.predict_proba(X)[3].sum(axis=1), np.ones(50_000))


def test_more_word_types_than_the_cache_holds(sample, tagger, monkeypatch):
    fresh = copy.copy(tagger)
    cache = fresh._runtime.numpy_network.first_layer.cache
    monkeypatch.setattr(cache, "capacity", 4200)
    X = [[f"Name{number}" for number in range(10_000)], *sample[0]]
    assert fresh.predict(X).tolist() == tagger.predict(X).tolist()
    assert len(cache) <= 10_000  # one call may need more


def test_threads_get_the_same_answer(tagger, sample):
    fresh, X = copy.copy(tagger), sample[0]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda sentence: fresh.predict([sentence])[0], X * 3))
    assert answers == tagger.predict(X).tolist() * 3


def test_the_papers_preset_learns(sample):
    X, y = sample
    tagger = SennaTagger(**{**presets.COLLOBERT_WINDOW, "max_iter": 25}, random_state=0).fit(X, y)
    assert tagger.weights_["window/kernel"].shape == (5, 55, 300)
    assert tagger.score(X, y) > 0.4


@pytest.mark.parametrize("method", ["predict", "predict_proba", "encode"])
def test_unfitted(method):
    with pytest.raises(NotFittedError):
        getattr(SennaTagger(), method)([["a"]])
    assert not hasattr(SennaTagger(), "transitions_")


def test_one_sentence_takes_the_quick_way_to_the_same_answer(tagger, sample):
    X = [*sample[0][:20], ["", "\0", "\ud800"], ["a"] * 5000]
    assert [tagger.predict([words])[0] for words in X] == tagger.predict(X).tolist()
    assert tagger.predict([[]]).tolist() == [[]]
    with pytest.raises(ValueError, match="token 1: nan is not text"):
        tagger.predict([["a", float("nan")]])
    with pytest.raises(ValueError, match="the limit is 100,000"):
        tagger.predict([["a" * 100_001]])


def test_the_sentence_mean_sees_past_the_window_and_a_named_window_does_not():
    X = [[topic, *["and"] * 8, "Tarn"] for topic in ("football", "rain")] * 10
    y = [[*["-"] * 9, tag] for tag in ("team", "place")] * 10
    assert small_tagger(max_iter=60).fit(X, y).score(X, y) == 1
    window = small_tagger(architecture="window", max_iter=2).fit(X, y)
    np.testing.assert_allclose(
        *(window.predict_proba([words])[0][-1] for words in X[:2]), atol=1e-4
    )


def test_a_tagger_knows_how_many_sentences_it_was_trained_on(tagger, sample):
    X = sample[0]
    assert tagger.count_seen(X) == sum(words in X[:300] for words in X) < len(X)
    assert tagger.count_seen([[{"word": word} for word in X[0]], [], X[0][:-1]]) == 1
