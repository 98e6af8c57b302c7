import numpy as np
import pytest
from oracles import small_tagger

from sklearn_senna import GreedyTagger, MultiTaskTagger, SennaTagger
from sklearn_senna.tags import convert_tags, detect_scheme


def hidden(y, share=0.5):
    rng = np.random.default_rng(0)
    return [[None if rng.random() < share else tag for tag in tags] for tags in y]


@pytest.mark.parametrize(("likelihood", "scheme"), [("sentence", "IOB2"), ("word", "IOBES")])
def test_half_the_labels_teach_the_rest(sample, likelihood, scheme):
    X, y = sample[0] * 2, convert_tags(sample[1], scheme) * 2
    tagger = small_tagger(likelihood=likelihood, max_iter=8).fit(X, hidden(y))
    assert tagger.tag_scheme_ == scheme
    assert None not in tagger.classes_.tolist()
    assert tagger.score(X, y) > 0.8


def test_the_training_loss_is_the_marginal_likelihood():
    X = [["a", "b", "c"], ["c"], ["b", "a"]] * 200  # no word is rare enough to be hidden
    y = [["B-X", None, {"O", "I-X"}], ["B-Y"], [None, "I-X"]] * 200
    tagger = small_tagger(max_iter=1, learning_rate_init=1e-9).fit(X, y)
    assert tagger.loss_curve_[0] == pytest.approx(
        -tagger.log_likelihood(X, y).sum() / 1200, rel=1e-2
    )


def test_sets_of_plain_tags_and_their_score():
    X = [["a", "b"], ["a", "c"]] * 20
    blind = small_tagger(architecture="window", window_size=1)  # so "a" is the same in both
    tagger = blind.fit(X, [[{1, 2}, 3], [{2, 3}, {1}]] * 20)
    assert tagger.predict(X[:2]).tolist() == [[2, 3], [2, 1]]
    assert tagger.score(X[:2], [[None, 1], [{1, 2}, 1]]) == pytest.approx(2 / 3)
    with pytest.raises(ValueError, match="plain and mark no spans"):
        tagger.predict_spans(X)


def test_only_spans_that_a_label_bears_on_are_scored(tagger, sample):
    X = [sentence for sentence in sample[0] if "B-PER" in tagger.predict([sentence])[0]][:2]
    first, second = tagger.predict(X)
    assert tagger.score(X, [first, [None] * len(second)]) == 1
    assert tagger.score(X, [["O"] * len(first), [None] * len(second)]) == 0


def test_broken_iob2_is_mended_and_long_sentences_are_cut_safely():
    X, y = [["a", "b", "c", "d"] * 300], [["O", "I-X", None, "I-X"] * 300]
    tagger = small_tagger(tag_scheme="IOB2").fit(X, y)
    assert tagger.loss_curve_[-1] < 0.1
    assert tagger.predict(X)[0][:4] == ["O", "B-X", tagger.predict(X)[0][2], "I-X"]


def test_tasks_may_be_partly_labelled():
    y = [{"names": ["B-X", None], "case": [{"U", "T"}, "L"]}, {"names": [None, "O"]}] * 20
    tagger = MultiTaskTagger(max_iter=20, random_state=0).fit([["Orla", "sings"]] * 40, y)
    assert tagger.predict([["Orla", "sings"]])[0]["names"] == ["B-X", "O"]


def test_the_scheme_is_recognised_from_what_is_known(sample):
    for scheme in ("IOB1", "IOB2", "BILOU"):
        assert detect_scheme(hidden(convert_tags(sample[1], scheme))) == scheme


@pytest.mark.parametrize(
    ("kind", "y", "message"),
    [
        (SennaTagger, [["O", "I-X", None]], "IOB1.*convert_tags"),
        (SennaTagger, [[None, None, None]], "every tag of y is None"),
        (SennaTagger, [["E-X", "O", {"B-X", "S-X"}]], "sentence 0: no legal IOBES sequence"),
        (GreedyTagger, [["A", "B", None]], "needs them all"),
    ],
)
def test_refusals(kind, y, message):
    with pytest.raises(ValueError, match=message):
        kind().fit([["a", "b", "c"]], y)


def test_a_long_sentence_is_not_cut_where_a_piece_would_have_no_path():
    tags = ["B-X", *[{"O", "I-X"}, "I-X"] * 400, "O"]
    assert small_tagger(max_iter=1).fit([["a"] * len(tags)], [tags]).loss_curve_[0] < 100
