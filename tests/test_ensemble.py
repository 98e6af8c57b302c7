import copy
import itertools
import pickle

import numpy as np
import pytest
from oracles import best_path, path_marginals, small_tagger
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

from sklearn_senna import EnsembleTagger, FunctionFeature, GreedyTagger, NGramLanguageModel
from sklearn_senna.tags import convert_tags

RNG = np.random.default_rng(0)
X = [RNG.choice(list("abcde"), 4).tolist() for _ in range(40)]
Y = convert_tags([RNG.choice(["B-X", "I-X", "O"], 4).tolist() for _ in X], "IOBES")


@pytest.fixture(scope="module")
def ensemble():
    members = [(f"m{n}", small_tagger(random_state=None, window_size=n)) for n in (1, 3, 5)]
    return EnsembleTagger(members, weights=[3, 2, 2], random_state=0).fit(X, Y)


def test_soft_voting_decodes_the_mean_scores(ensemble):
    members, test = list(ensemble.named_estimators_.values()), [s[::-1] for s in X[:10]]
    assert len({member.random_state for member in members}) == 3
    tags = members[0].transition_tags_

    def mean(part):
        return np.average([part(member) for member in members], axis=0, weights=[3, 2, 2])

    scores = mean(lambda member: member.to_keras()(member.encode(test)).numpy())
    start = mean(lambda m: m.weights_["crf/start"]) + [-1e9 * (tag[0] in "IE") for tag in tags]
    chain = mean(lambda m: m.transitions_), start, [-1e9 * (tag[0] in "BI") for tag in tags]
    for own, path, chances in zip(
        scores, ensemble.predict(test), ensemble.predict_proba(test), strict=True
    ):
        assert path == [tags[place] for place in best_path(own, *chain)]
        tempered = (np.divide(part, mean(lambda m: m.temperature_)) for part in (own, *chain))
        expected = path_marginals(*tempered)[:, [tags.index(tag) for tag in ensemble.classes_]]
        np.testing.assert_allclose(chances, expected, atol=1e-4)


def test_soft_voting_decodes_the_mean_transitions_on_the_keras_engine_too(ensemble):
    in_keras, test = copy.deepcopy(ensemble), list(map(list, itertools.product("abcde", repeat=4)))
    in_keras.named_estimators_["m1"].set_params(engine="keras")
    assert in_keras.predict(test).tolist() == ensemble.predict(test).tolist()


def test_hard_voting_takes_the_legal_path_with_most_votes(ensemble):
    hard, test = copy.copy(ensemble).set_params(voting="hard"), [s[::-1] for s in X]
    every = map(list, itertools.product(hard.classes_, repeat=4))
    legal = [path for path in every if convert_tags(path, "IOBES") == path]
    ballots = np.array([m.predict(test).tolist() for m in hard.named_estimators_.values()])
    n_illegal_majorities = 0
    for own, path, shares in zip(
        ballots.swapaxes(0, 1), hard.predict(test), hard.predict_proba(test), strict=True
    ):
        votes = [[3, 2, 2] @ (own == candidate).sum(axis=1) for candidate in legal]
        assert votes[legal.index(path)] == max(votes)
        np.testing.assert_allclose(
            shares[0], [3, 2, 2] @ (own[:, :1] == hard.classes_) / 7, atol=1e-6
        )
        n_illegal_majorities += hard.classes_[shares.argmax(axis=1)].tolist() not in legal
    assert n_illegal_majorities


@pytest.mark.slow
def test_pipelines_and_greedy_members_fit_in_parallel(sample):
    X, y = sample
    members = [
        ("piped", make_pipeline(FunctionFeature(len), small_tagger(max_iter=15))),
        ("greedy", GreedyTagger(max_iter=15, random_state=0)),
    ]
    ensemble = EnsembleTagger(members, n_jobs=2).fit(
        X, y, np.ones(len(X)), X_val=X[:50], y_val=y[:50]
    )
    assert ensemble.named_estimators_["piped"][-1].validation_scores_
    loaded = pickle.loads(pickle.dumps(ensemble))
    for voting in ("soft", "hard"):
        predicted = loaded.set_params(voting=voting).predict([[], *X]).tolist()
        assert convert_tags(predicted, "IOB2") == predicted
        assert loaded.score(X, y) > 0.8
        assert loaded.predict([]).shape == (0,)
    assert ensemble.get_params()["piped__sennatagger__max_iter"] == 15
    assert not hasattr(members[1][1], "weights_")


def test_bad_members_leave_a_fitted_ensemble_as_it_was(ensemble, tagger):
    spoiled = copy.copy(ensemble).set_params(weights=None)
    frozen = [("ours", FrozenEstimator(ensemble.named_estimators_["m1"]))]
    for other, message in [
        (FrozenEstimator(tagger), "'other' and 'ours' have different tags"),
        (NGramLanguageModel(), "'other' is a NGramLanguageModel"),
    ]:
        with pytest.raises(ValueError, match=message):
            spoiled.set_params(estimators=[*frozen, ("other", other)]).fit(X, Y)
    assert spoiled.predict(X).tolist() == ensemble.predict(X).tolist()
