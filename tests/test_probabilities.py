"""Span probabilities, the best few paths, likelihoods and pinned tags, against enumeration."""

import copy
import pickle

import numpy as np
import pytest
from oracles import enumerate_paths, small_tagger
from scipy.special import logsumexp
from sklearn.frozen import FrozenEstimator

from sklearn_senna import EnsembleTagger, GreedyTagger, SennaTagger
from sklearn_senna.io import read_conll
from sklearn_senna.tags import convert_tags, tags_to_spans

X = [["Orla", "Tarn", "left", "Fell"], [], ["Fell"], ["Tarn", "Tarn", "new"]]
TRAINING = [["Orla", "Tarn", "left"], ["Fell", "Tarn", "Orla"]] * 3
TAGS = [["B-A", "I-A", "O"], ["B-B", "B-B", "B-A"]] * 3


def scrambled(tagger, seed):
    """Random weights give every path a real chance, which training would not."""
    rng = np.random.default_rng(seed)
    weights = {n: rng.normal(0, 0.4, w.shape).astype("f") for n, w in tagger.weights_.items()}
    tagger = copy.copy(tagger)
    tagger._adopt({"weights_": weights, "temperature_": 1 + seed / 2})
    return tagger


@pytest.fixture(scope="module")
def fitted():
    return small_tagger(max_iter=1).fit(TRAINING, TAGS)


@pytest.fixture(scope="module", params=enumerate(["IOB2", "IOB1", "IOBES"]), ids=str)
def case(request, fitted):
    """A tagger, and for each sentence every legal path with its log probability, best first."""
    seed, scheme = request.param
    tagger = scrambled(fitted, seed)
    tagger._adopt({"tag_scheme_": scheme})
    all_scores = tagger.to_keras()(tagger.encode(X)).numpy()
    names = np.array(tagger.transition_tags_)
    everything = []
    for sentence, scores in zip(X, all_scores, strict=True):
        if not sentence:
            everything.append([([], 0.0)])
            continue
        chain = scores[: len(sentence)], tagger.weights_["crf/transitions"]
        chain = [part / tagger.temperature_ for part in (*chain, tagger.weights_["crf/start"])]
        paths, logs = enumerate_paths(*chain)
        written = names[paths].tolist()
        legal = [
            (t, p) for t, p in zip(written, logs, strict=True) if convert_tags(t, "IOBES") == t
        ]
        total = logsumexp([log for _, log in legal])
        legal = [(convert_tags(tags, scheme), log - total) for tags, log in legal]
        everything.append(sorted(legal, key=lambda pair: -pair[1]))
    return tagger, everything


def agrees(tags, allowed):
    return all(
        own is None or tag == own or (isinstance(own, set) and tag in own)
        for tag, own in zip(tags, allowed, strict=True)
    )


def test_span_probabilities(case):
    tagger, everything = case
    found = tagger.predict_spans(X)
    assert any(found)
    for spans, paths in zip(found, everything, strict=True):
        assert [span for span, _ in spans] == tags_to_spans(paths[0][0])
        for span, chance in spans:
            holding = [log for tags, log in paths if span in tags_to_spans(tags)]
            assert chance == pytest.approx(np.exp(holding).sum(), abs=1e-4)


@pytest.mark.parametrize("n", [1, 7, 1000])
def test_best_few_paths(case, n):
    tagger, everything = case
    for found, paths in zip(tagger.predict_nbest(X, n), everything, strict=True):
        assert [log for _, log in found] == pytest.approx([log for _, log in paths[:n]], abs=1e-3)
        logs = {tuple(tags): log for tags, log in paths}
        for tags, log in found:
            assert log == pytest.approx(logs.pop(tuple(tags)), abs=1e-3)


def test_likelihood_of_the_best_and_of_any_path(case):
    tagger, everything = case
    assert tagger.score_samples(X) == pytest.approx([p[0][1] for p in everything], abs=1e-4)
    y, logs = zip(*(paths[-1] for paths in everything), strict=True)
    assert tagger.log_likelihood(X, y) == pytest.approx(logs, abs=1e-3)
    assert tagger.log_likelihood([["Fell"]], [["B-NEW"]]) == [-np.inf]


def test_pinned_and_partial_tags(case):
    tagger, everything = case
    paths, rng = everything[0], np.random.default_rng(0)
    for _ in range(20):
        one, other = (paths[index][0] for index in rng.integers(len(paths), size=2))
        allowed = [[None, a, {a, b}][rng.integers(3)] for a, b in zip(one, other, strict=True)]
        agreeing = [pair for pair in paths if agrees(pair[0], allowed)]
        predicted = tagger.predict(X, allowed=[allowed, None, None, None])
        assert predicted.tolist() == [agreeing[0][0], *tagger.predict(X[1:])]
        if tagger.tag_scheme_ != "IOB1":
            expected = logsumexp([log for _, log in agreeing])
            assert tagger.log_likelihood(X[:1], [allowed]) == pytest.approx([expected], abs=1e-3)


@pytest.mark.parametrize(
    ("allowed", "message"),
    [
        ([None, ["O", "I-A"]], "sentence 1: allowed rules out every legal sequence"),
        ([None, [None, {"O", "B-Z"}]], "sentence 1, token 1 of allowed: 'B-Z' is not among"),
        ([None, [set(), None]], "sentence 1, token 0 of allowed: the tag is set"),
        ([None, ["O"]], "sentence 1 has 2 tokens but 1 tags; X and allowed"),
        ([["O"]], "X has 2 sentences but allowed has 1"),
    ],
)
def test_bad_pins_are_refused(fitted, allowed, message):
    with pytest.raises(ValueError, match=message):
        fitted.predict([["a"], ["b", "c"]], allowed=allowed)


@pytest.mark.parametrize("method", ["predict_spans", "predict_nbest", "score_samples"])
def test_nothing_to_tag(fitted, method):
    assert len(getattr(fitted, method)([])) == 0
    assert len(getattr(fitted, method)([[], []])) == 2


def test_calibration_finds_the_temperature_that_made_the_tags(fitted):
    source, rng = scrambled(fitted, 2), np.random.default_rng(0)
    tags, logs = zip(*source.predict_nbest(X[:1], 1000)[0], strict=True)
    y = [tags[i] for i in rng.choice(len(tags), 3000, p=np.exp(logs) / np.exp(logs).sum())]
    tagger = copy.copy(source)
    tagger._adopt({"temperature_": 1.0})
    before = tagger.predict(X).tolist()
    tagger = pickle.loads(pickle.dumps(tagger.calibrate(X[:1] * 3000, y)))
    assert tagger.temperature_ == pytest.approx(source.temperature_, rel=0.1)
    assert tagger.predict(X).tolist() == before
    assert tagger.score_samples(X) == pytest.approx(source.score_samples(X), rel=0.1)
    with pytest.raises(ValueError, match="needs labelled sentences"):
        tagger.calibrate([["a"], ["b"]], [[None], ["B-NEW"]])


def test_span_probabilities_of_ensembles(fitted):
    members = [scrambled(fitted, seed) for seed in range(3)]
    named = [(f"m{index}", FrozenEstimator(member)) for index, member in enumerate(members)]
    hard = EnsembleTagger(named, voting="hard").fit([], [])
    votes = [member.predict(X) for member in members]
    assert any(hard.predict_spans(X))
    for index, spans in enumerate(hard.predict_spans(X)):
        for span, share in spans:
            assert share == pytest.approx(np.mean([span in tags_to_spans(v[index]) for v in votes]))
    alone = EnsembleTagger(named[1:2]).fit([], [])
    assert alone.predict_spans(X) == members[1].predict_spans(X)


def test_greedy_spans_multiply_their_steps():
    tagger = GreedyTagger(max_iter=20, random_state=0).fit(TRAINING, convert_tags(TAGS, "IOBES"))
    ((span, chance),) = tagger.predict_spans(TRAINING[:1])[0]
    steps = tagger.predict_proba(TRAINING[:1])[0].max(axis=1)
    assert (span, chance) == ((0, 2, "A"), pytest.approx(steps[0] * steps[1], abs=1e-5))


def test_sentences_with_no_error_leave_the_temperature_alone(tagger, sample):
    X, calibrated = sample[0][:10], copy.copy(tagger)
    with pytest.warns(UserWarning, match="next to no error"):
        assert calibrated.calibrate(X, tagger.predict(X)).temperature_ == tagger.temperature_
    with pytest.raises(ValueError, match="needs labelled sentences"):
        calibrated.calibrate([], [])


def test_a_tagger_is_calibrated_as_fitted(data_dir):
    X, y = read_conll(data_dir / "mit_restaurant/train.txt")
    tagger, X_new, y_new = (
        SennaTagger(random_state=0).fit(X[:-1000:26], y[:-1000:26]),
        X[-1000:],
        y[-1000:],
    )
    answers = zip(tagger.predict_spans(X_new), map(tags_to_spans, y_new), strict=True)
    stated, is_right = np.array(
        [(p, span in true) for found, true in answers for span, p in found]
    ).T
    assert stated.mean() == pytest.approx(is_right.mean(), abs=0.06)
    assert is_right.mean() < 0.8


def test_validation_data_sets_the_temperature(sample):
    X, y = sample
    tagger = small_tagger(max_iter=6).fit(X[:40], y[:40], X_val=X[40:200], y_val=y[40:200])
    assert tagger.temperature_ == pytest.approx(
        copy.copy(tagger).calibrate(X[40:200], y[40:200]).temperature_
    )


def test_training_on_keeps_the_temperature(tagger, sample):
    trained = copy.copy(tagger).partial_fit(sample[0][:5], sample[1][:5])
    assert trained.temperature_ == tagger.temperature_ > 1
