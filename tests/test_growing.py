import copy
import pickle

import numpy as np
import pytest
from oracles import small_tagger

from sklearn_senna import WordVectors

NEW = [["we", "sailed", "on", "Zyxday", "."]] * 30, [["O", "O", "O", "B-DATE", "O"]] * 30


def test_a_loaded_tagger_learns_new_words_and_labels(tagger, sample):
    X, y = (part[:300] for part in sample)
    grown = pickle.loads(pickle.dumps(tagger))
    for _ in range(2):
        grown.partial_fit(X + NEW[0] * 3, y + NEW[1] * 3)
    assert grown.predict(NEW[0][:1])[0] == NEW[1][0]
    assert set(grown.classes_) == {*tagger.classes_, "B-DATE", "I-DATE"}
    assert grown.score(X, y) > 0.9
    assert grown.n_iter_ == len(grown.loss_curve_) == tagger.n_iter_ + 2


def test_growing_alone_changes_no_answer():
    def tokens(*words):
        return [{"word": w, "size": len(w), "letters": set(w), "share": len(w) / 3} for w in words]

    vectors = WordVectors(["a", "zeta"], [[1, 2], [3, -1]])
    tagger = small_tagger(word_vectors=vectors, fine_tune_vectors=True, max_iter=3)
    X = [tokens("a", "bc"), tokens("zeta", "Q")]
    before = tagger.fit(X[:1] * 5, [["M", "Z"]] * 5).predict_proba(X)
    tagger.set_params(warm_start=True, learning_rate_init=1e-12).fit(X[1:], [["A", "M"]])
    assert tagger.classes_.tolist() == ["A", "M", "Z"]
    assert len(tagger.weights_["word_table/embeddings"]) == 2 + 4
    for old, new in zip(before, tagger.predict_proba(X), strict=True):
        assert new[:, 1:].argmax(axis=1).tolist() == old.argmax(axis=1).tolist()
    old_tags = tagger.log_likelihood(X[1:] * 2, [["M", "Z"], [{"M", "Z"}] * 2])
    assert np.exp(old_tags[0] - old_tags[1]) <= min(before[1][0, 0], before[1][1, 1]) + 1e-5


def test_a_first_batch_with_no_span_does_not_fix_the_scheme():
    tagger = small_tagger().partial_fit([["a"]], [["O"]]).partial_fit(*NEW)
    assert tagger.tag_scheme_ == "IOB2"


@pytest.mark.parametrize(
    ("params", "X", "y", "message"),
    [
        ({"window_size": 3}, *NEW, "window_size has changed"),
        ({"embedding_size": 3}, *NEW, "embedding_size has changed"),
        ({}, [[{"word": "a", "pos": "DT"}]], [["O"]], "column 'pos', which the fitted network"),
        ({}, [["a"]], [["NOUN"]], "sentence 0, token 0: 'NOUN' is not a tag of the IOB2"),
    ],
)
def test_a_refused_call_spoils_nothing(tagger, sample, params, X, y, message):
    own = copy.copy(tagger).set_params(**params)
    with pytest.raises(ValueError, match=message):
        own.partial_fit(X, y)
    assert own.predict(sample[0]).tolist() == tagger.predict(sample[0]).tolist()
