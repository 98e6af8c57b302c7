"""Span tags are spans in any spelling, and tags that mislead draw a warning."""

import pickle

import pytest
from oracles import small_tagger

from sklearn_senna._encoding.tagset import TagSet
from sklearn_senna.inspection import error_report, render_spans
from sklearn_senna.metrics import span_f1_score
from sklearn_senna.tags import Span, convert_tags, detect_scheme

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

X = [["Orla", "Vennick", "left", "Tarn", "."], ["Rain", "hit", "Skelby"]] * 10
y = [["B-PER", "I-PER", "O", "B-LOC", "O"], ["O", "O", "B-LOC"]] * 10
SPELLINGS = {
    "underscores and zero": lambda tag: tag.replace("-", "_") if tag != "O" else "0",
    "lower case": str.lower,
    "suffixes": lambda tag: f"{tag[2:]}-{tag[0]}" if tag != "O" else tag,
    "bare": lambda tag: tag[2:] or tag,
}


def spelled(name):
    return [list(map(SPELLINGS[name], tags)) for tags in y]


@pytest.mark.parametrize("name", SPELLINGS)
def test_spans_come_back_in_the_callers_spelling(name):
    own = spelled(name)
    partly = [*own[:-1], [None, *own[-1][1:]]]
    tagger = small_tagger(max_iter=15).fit(X, partly)
    tagger = pickle.loads(pickle.dumps(tagger))
    assert tagger.predict(X).tolist() == own
    assert tagger.predict_spans(X)[0][0][0] == Span(0, 2, "per" if name == "lower case" else "PER")
    assert tagger.score(X, own) == span_f1_score(own, own) == 1
    assert tagger.score(X[:1], [[*own[0][:3], own[0][2], own[0][2]]]) == pytest.approx(2 / 3)
    assert error_report(tagger, X, own).counts["correct"]["seen"] == 30
    assert tagger.log_likelihood(X, own).min() > -1
    assert str(convert_tags(own, "IOB2", source=detect_scheme(own))).upper() == str(y)


def test_bare_types_are_spans_and_parts_of_speech_are_not():
    assert TagSet.learn(spelled("bare"), "auto").scheme == detect_scheme(spelled("bare")) == "IO"
    assert TagSet.learn(spelled("bare"), "plain").scheme is None
    assert TagSet.learn([["O", "V", "D", "N", "P", "N"]], "auto").scheme is None


def test_bare_types_are_drawn_as_spans():
    assert render_spans(X, spelled("bare")) == render_spans(X, y)


def test_one_stray_tag_does_not_change_the_scheme():
    slipped = [*y, ["B-PER", "E-PER"]]
    assert detect_scheme(slipped) == "IOB2"
    with pytest.warns(UserWarning, match="sentence 20, token 1: 'E-PER'"):
        assert TagSet.learn(slipped, "auto") == TagSet.learn(y, "auto")


@pytest.mark.parametrize("twin", ["B-per", "B-PER "])
def test_labels_that_differ_only_in_case_or_spaces(twin):
    with pytest.warns(UserWarning, match="sentence 20, token 0: .* and 'PER' differ only in"):
        TagSet.learn([*y, [twin]], "auto")


def test_a_single_tag():
    with pytest.warns(UserWarning, match="Every tag is 'O'"):
        TagSet.learn([["O", "O"]], "auto")


def test_other_names_for_the_labels(tagger):
    renamed = [[tag.replace("PER", "PERSON") for tag in tags] for tags in y]
    with pytest.warns(UserWarning, match=r"\['PERSON', 'LOC'\].*\['LOC', 'ORG', 'PER'\]"):
        tagger.score(X, renamed)
    with pytest.warns(UserWarning, match="PERSON"):
        small_tagger(max_iter=1).fit(X, y, X_val=X, y_val=renamed)
