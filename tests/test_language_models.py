"""What the three models that give probabilities share, and what is particular to two of them."""

import copy
import pickle
from collections import Counter

import joblib
import numpy as np
import pytest
from oracles import run_python
from scipy.special import log_softmax
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV

from sklearn_senna import (
    FeedForwardLanguageModel,
    InterpolatedLanguageModel,
    NGramLanguageModel,
    RankingLanguageModel,
    WordVectors,
)
from sklearn_senna._training.batches.text import inclusion_rates, with_candidates
from sklearn_senna._training.in_keras.losses import KerasLosses

TEXT = [["the", "tide", "turns"]] * 60 + [["the", "boat", "waits", "here"]] * 20 + [[], ["ebb"]]


def small_network(**params):
    small = {"order": 3, "embedding_size": 8, "hidden_layer_sizes": (16, 12), "random_state": 0}
    training = {"learning_rate_init": 0.03, "dropout": 0, "max_iter": 20}
    return FeedForwardLanguageModel(**{**small, **training, **params})


@pytest.fixture(scope="module")
def network():
    return small_network().fit(TEXT)


@pytest.fixture(scope="module", params=["ngram", "feed_forward", "interpolated"])
def model(request, network):
    ngram = NGramLanguageModel(order=4, vocabulary=network.vocabulary_[::-1])
    members = [("ngram", ngram), ("network", FrozenEstimator(network))]
    if request.param == "interpolated":
        return InterpolatedLanguageModel(members, weights=[1, 3]).fit(TEXT)
    return ngram.fit(TEXT) if request.param == "ngram" else network


def test_a_sentence_scores_the_product_of_its_next_words_and_its_end(model):
    X = [["the", "boat", "turns", "the", "tide"], [], ["never", "seen"], ["</s>", "<unk>"]]
    places = {word: place for place, word in enumerate(model.vocabulary_)}
    for sentence, score in zip(X[:3], model.score_samples(iter(X)), strict=False):
        chances = model.predict_proba([sentence[:end] for end in range(len(sentence) + 1)])
        np.testing.assert_allclose(chances.sum(axis=1), 1)
        chosen = [places.get(word, places["<unk>"]) for word in [*sentence, "</s>"]]
        assert score == pytest.approx(np.log(chances[range(len(chosen)), chosen]).sum(), abs=1e-4)
    scores = model.score_samples(X)
    assert scores[2] == pytest.approx(scores[3], abs=1e-5)
    assert model.perplexity(X) == pytest.approx(np.exp(-scores.sum() / 13))
    assert model.score(X, sample_weight=[2, 0, 0, 0]) == pytest.approx(scores[0] / 6)


def test_next_words_and_empty_input(model):
    assert model.predict([[], ["the"], TEXT[0]]).tolist() == ["the", "tide", "</s>"]
    assert model.predict([[{"word": "the"}, {"word": "boat"}]]).tolist() == ["waits"]
    assert model.predict([]).shape == model.score_samples([]).shape == (0,)
    assert model.predict_proba([]).shape == (0, 9)
    with pytest.raises(ValueError, match="nothing to score"):
        model.perplexity([])
    with pytest.raises(ValueError, match=r"sentence 1 of X is 'the tide'.*Tokenizer"):
        model.score_samples([["the"], "the tide"])
    with pytest.raises(NotFittedError):
        clone(model).predict([[]])


def test_samples_follow_the_probabilities_and_the_seed(model):
    drawn = model.sample(2000, random_state=0)
    assert drawn == model.sample(2000, random_state=0) != model.sample(2000, random_state=1)
    for sentence, count in Counter(map(tuple, drawn)).most_common(2):
        assert count / 2000 == pytest.approx(np.exp(model.score_samples([sentence])[0]), abs=0.035)
    for sentence in model.sample(20, prefix=["Look", "the"], max_length=1, random_state=0):
        assert sentence[:2] == ["Look", "the"]
        assert len(sentence) <= 3


def test_pickles(model):
    loaded = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(loaded.score_samples(TEXT), model.score_samples(TEXT))


def test_a_new_process_scores_without_tensorflow(network, tmp_path):
    joblib.dump(network, tmp_path / "model.joblib")
    code = (
        "import sys, joblib\n"
        "print(joblib.load(sys.argv[1]).predict([['the']])[0], 'tensorflow' in sys.modules)"
    )
    assert run_python(code, tmp_path / "model.joblib").stdout == "tide False\n"


class ReadOnce:
    def __init__(self):
        self.sentences = iter(TEXT)

    def __iter__(self):
        return self.sentences


@pytest.mark.parametrize(
    "unfitted",
    [
        NGramLanguageModel(),
        FeedForwardLanguageModel(),
        RankingLanguageModel(),
        InterpolatedLanguageModel([("ngram", NGramLanguageModel())]),
    ],
)
def test_bad_text_is_refused(unfitted):
    generator = (sentence for sentence in TEXT)
    for X, message in [
        (generator, "one-shot generator"),
        (ReadOnce(), "82 sentences on one pass and 0 on the next"),
        ("corpus.txt", "not str"),
        ([[], []], "no tokens"),
        ([["a"] * 9000] * 3 + [["a", float("nan")]], "sentence 3, token 1: nan is not text"),
        ([[{"text": "a"}]], "sentence 0, token 0 of X has no column 'word'"),
    ]:
        with pytest.raises(ValueError, match=message):
            unfitted.fit(X)
    assert len(list(generator)) == len(TEXT)


def test_a_limited_vocabulary_reads_other_words_as_unknown():
    model = NGramLanguageModel(vocabulary=3).fit(TEXT)
    assert model.vocabulary_.tolist() == ["<unk>", "</s>", "the", "tide", "turns"]
    assert model.predict([["the", "yacht"]]).tolist() == ["<unk>"]


def test_a_search_reaches_into_members():
    mixture = InterpolatedLanguageModel([("ngram", NGramLanguageModel())], weights=[1])
    search = GridSearchCV(mixture, {"ngram__order": [1, 3]}, cv=2).fit(TEXT * 2)
    assert search.best_params_ == {"ngram__order": 3}
    assert mixture.set_params(ngram=NGramLanguageModel(order=7)).get_params()["ngram__order"] == 7


def test_fitted_weights_beat_every_other_on_held_out_text(sample):
    X, _ = sample
    members = [(f"n{n}", NGramLanguageModel(order=n, smoothing="add_k", k=0.05)) for n in (1, 2)]
    best = InterpolatedLanguageModel(members).fit(X[:300], X_val=X[300:])
    frozen = [(name, FrozenEstimator(m)) for name, m in best.named_estimators_.items()]
    np.testing.assert_allclose(
        InterpolatedLanguageModel(frozen).fit(X[300:]).weights_, best.weights_
    )
    for share in np.linspace(0, 1, 11):
        other = InterpolatedLanguageModel(frozen, weights=[share, 1 - share]).fit(X)
        assert other.score(X[300:]) <= best.score(X[300:])
    # On its own training text the bigram model would take all the weight.
    split = InterpolatedLanguageModel(members, random_state=0).fit(X[:300])
    np.testing.assert_allclose(split.weights_, best.weights_, atol=0.2)
    assert split.vocabulary_.tolist() == best.vocabulary_.tolist()


@pytest.mark.parametrize(
    ("second", "params", "message"),
    [
        (("b", NGramLanguageModel(vocabulary=2)), {}, "'a' and 'b' have different vocabularies"),
        (("b", FrozenEstimator(NGramLanguageModel().fit(TEXT))), {}, "may have seen X"),
        (("b", RankingLanguageModel()), {}, "gives words no probabilities"),
        (("a", NGramLanguageModel()), {}, "names must differ"),
        (NGramLanguageModel(), {}, r"\(name, estimator\) pairs"),
        (("b", NGramLanguageModel()), {"weights": [1, -1]}, "for each of the 2 members"),
    ],
)
def test_bad_members(second, params, message):
    with pytest.raises(ValueError, match=message):
        InterpolatedLanguageModel([("a", NGramLanguageModel()), second], **params).fit(TEXT)


def test_engines_and_the_keras_model_agree(network):
    X = [["the", "boat", "turns"], ["new"]]
    in_keras = copy.copy(network).set_params(engine="keras")
    np.testing.assert_allclose(in_keras.score_samples(X), network.score_samples(X), atol=1e-4)
    scores = log_softmax(network.to_keras()(network.encode(X)), axis=1)
    np.testing.assert_allclose(np.exp(scores[2]), network.predict_proba([X[0][:2]])[0], atol=1e-5)


def test_the_sampled_softmax_is_unbiased_in_its_sum(network):
    counts, rng = np.array([0, 50, 900, 3, 40, 7, 1, 20, 5]), np.random.default_rng(0)
    rates = inclusion_rates((counts + 1.0) ** 0.75, 4)
    assert (rates.sum(), rates.max()) == pytest.approx((4, 1))
    loss = network._runtime.numpy_network.network.loss(KerasLosses(network.to_keras()))
    window = np.array([[2, 0, 5]], np.int32)
    exact = 1 / network.predict_proba([["the", "new"]])[0, 5]

    def inverse_chances(n_sampled, n_draws):
        finish, weights = with_candidates(counts, n_sampled), np.ones(1, np.float32)
        return [np.exp(loss(finish(window, weights, rng))) for _ in range(n_draws)]

    assert inverse_chances(9, 1) == pytest.approx([exact], rel=1e-4)
    assert np.mean(inverse_chances(7, 100)) == pytest.approx(exact, rel=0.15)


def test_sample_weight_and_early_stopping():
    X = [["a"], ["b"], ["c"]] * 40
    model = small_network(early_stopping=True, max_iter=30, n_iter_no_change=30, batch_size=60)
    model.fit(X, sample_weight=[1, 3, 0] * 40, X_val=[["a"], ["b"], ["b"], ["b"]])
    np.testing.assert_allclose(model.predict_proba([[]])[0, 2:], [0.25, 0.75, 0], atol=0.06)
    assert len(model.set_params(max_iter=2).fit(X).validation_scores_) == 2


def test_word_vectors_start_the_table():
    vectors = WordVectors(["tide", "boat", "turns"], np.eye(20)[[0, 0, 1]])
    model = small_network(word_vectors=vectors, learning_rate_init=1e-9, max_iter=1).fit(TEXT)
    assert model.word_vectors_.most_similar("tide", 1) == [("boat", pytest.approx(1))]
