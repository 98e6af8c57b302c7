import copy
import itertools

import numpy as np
import pytest
from scipy.special import log_softmax

from sklearn_senna import GreedyTagger
from sklearn_senna.tags import convert_tags

SMALL = {"hidden_layer_sizes": 8, "embedding_size": 4, "word_features": ("case",), "dropout": 0.1}


@pytest.fixture(scope="module", params=[(3, 2, "tanh"), (1, 3, "relu")])
def greedy(request):
    n_words, n_tags, activation = request.param
    rng = np.random.default_rng(0)
    X = [rng.choice(list("abcD"), length).tolist() for length in rng.integers(1, 6, 30)]
    y = convert_tags([rng.choice(["B-X", "I-X", "O"], len(s)).tolist() for s in X], "IOBES")
    tagger = GreedyTagger(n_words=n_words, n_tags=n_tags, activation=activation, **SMALL)
    return tagger.set_params(max_iter=10, learning_rate_init=0.1, random_state=0).fit(X, y)


def local_log_probabilities(tagger, sentence, paths):
    """From the Keras model, each step's log probabilities among its legal tags."""
    scores = tagger.to_keras()(tagger.encode([sentence] * len(paths), paths)).numpy()
    for (row, path), step, (place, tag) in itertools.product(
        enumerate(paths), range(len(sentence)), enumerate(tagger.transition_tags_)
    ):
        is_open = step > 0 and path[step - 1][0] in "BI"
        if is_open != (tag[0] in "IE") or (step == len(sentence) - 1 and tag[0] in "BI"):
            scores[row, step, place] = -np.inf
    return log_softmax(scores, axis=-1)


@pytest.mark.parametrize("sentence", [list("aDcb"), list("bbac"), ["new"]])
def test_the_narrowest_beam_is_greedy_and_the_widest_exact(greedy, sentence):
    tags = greedy.transition_tags_
    every = map(list, itertools.product(tags, repeat=len(sentence)))
    legal = [path for path in every if convert_tags(path, "IOBES") == path]
    local = local_log_probabilities(greedy, sentence, legal)
    totals = [
        sum(local[r, t, tags.index(tag)] for t, tag in enumerate(p)) for r, p in enumerate(legal)
    ]
    wide = copy.copy(greedy).set_params(beam_size=100)
    assert wide.predict([sentence])[0] == legal[np.argmax(totals)]

    (path,) = greedy.predict([sentence])
    along = local[legal.index(path)]
    assert path == [tags[best] for best in along.argmax(axis=1)]
    by_class = np.exp(along)[:, [tags.index(tag) for tag in greedy.classes_]]
    np.testing.assert_allclose(greedy.predict_proba([sentence])[0], by_class, atol=1e-5)


def test_engines_agree_and_a_batch_is_as_its_sentences_alone(greedy):
    X = [[], list("abcDab"), ["a"], [], list("cb") * 700]
    alone = [greedy.predict([sentence])[0] for sentence in X]
    assert greedy.predict(X).tolist() == alone
    assert copy.copy(greedy).set_params(engine="keras").predict(X).tolist() == alone


def test_it_learns_from_earlier_tags_and_answers_in_the_callers_scheme():
    # Only the tags before tell these words apart.
    X, y = [["a"] * 6] * 10, [["I-X", "B-X", "O"] * 2] * 10
    tagger = GreedyTagger(n_words=1, tag_scheme="IOB1", **SMALL, learning_rate_init=0.1)
    tagger.set_params(max_iter=60, random_state=0).fit(X, y, X_val=X, y_val=y)
    assert tagger.predict([["a"] * 9, ["a"]]).tolist() == [["I-X", "B-X", "O"] * 3, ["I-X"]]
