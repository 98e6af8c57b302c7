import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from seqeval import scheme as seqeval_schemes
from seqeval.metrics.sequence_labeling import get_entities

from sklearn_senna.tags import (
    SCHEMES,
    Span,
    convert_tags,
    detect_scheme,
    predicate_samples,
    spans_to_tags,
    tags_to_spans,
)

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
LABELS = ["X", "WORK-OF-ART"]


def any_tags(prefixes):
    tags = ["O", *(f"{prefix}-{label}" for prefix in prefixes for label in LABELS)]
    return st.lists(st.sampled_from(tags), max_size=10)


@st.composite
def spans_and_length(draw, labels=(*LABELS, "städt", "")):
    pieces = st.tuples(st.integers(1, 4), st.sampled_from([None, *labels]))
    spans, length = [], 0
    for size, label in draw(st.lists(pieces, max_size=6)):
        if label is not None:
            spans.append(Span(length, length + size, label))
        length += size
    return spans, length


def seqeval_strict_spans(tags, scheme):
    entities = seqeval_schemes.Tokens(tags, getattr(seqeval_schemes, scheme)).entities
    return [(entity.start, entity.end, entity.tag) for entity in entities]


@seeded
@given(any_tags("BIES"))
def test_any_tags_are_read_as_seqeval_reads_them(tags):
    assert tags_to_spans(tags) == [
        (start, end + 1, label) for label, start, end in get_entities(tags)
    ]


@pytest.mark.parametrize(
    ("scheme", "prefixes"), [("IOB2", "BI"), ("IOBES", "BIES"), ("BILOU", "BILU")]
)
@seeded
@given(data=st.data())
def test_any_tags_are_read_strictly_as_seqeval_reads_them(scheme, prefixes, data):
    tags = data.draw(any_tags(prefixes))
    assert tags_to_spans(tags, strict=True, scheme=scheme) == seqeval_strict_spans(tags, scheme)


@seeded
@given(spans_and_length(LABELS), st.sampled_from(["IOB1", "IOB2", "IOBES", "BILOU"]))
def test_seqeval_reads_what_is_written(sentence, scheme):
    spans, length = sentence
    assert seqeval_strict_spans(spans_to_tags(spans, length, scheme), scheme) == spans


@seeded
@given(spans_and_length(), st.sampled_from(SCHEMES), st.sampled_from(SCHEMES))
def test_spans_survive_writing_and_converting(sentence, scheme, other):
    spans, length = sentence
    tags = spans_to_tags(reversed(spans), length, scheme)
    assert tags_to_spans(tags) == tags_to_spans(tags, strict=True, scheme=scheme) == spans
    assert convert_tags(tags, other) == spans_to_tags(spans, length, other)


@seeded
@given(spans_and_length(LABELS), st.sampled_from(SCHEMES))
def test_the_detected_scheme_writes_the_same_tags(sentence, scheme):
    spans, length = sentence
    assume(spans)
    tags = spans_to_tags(spans, length, scheme)
    assert convert_tags(tags, detect_scheme([tags])) == tags


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([["B-X", "I-X"], ["B-X"], ["O", "I-X"]], "IOB2"),
        ([["I-X", "B-X", "B-X"]], "IOB1"),
        ([["B", "E", "S"]], "BMES"),
        ([["S", "M", "L"]], None),
        ([["DET", "NOUN", "-LRB-"]], None),
        ([["B-X", "NOUN"]], None),
        ([[7, 8]], None),
        ([["O"], []], None),
    ],
)
def test_detect_scheme(y, expected):
    assert detect_scheme(iter(y)) == expected


def test_a_span_that_breaks_iob1_is_dropped_whole_by_a_strict_reading():
    assert tags_to_spans(["O", "B-X", "I-X"], strict=True, scheme="IOB1") == []


def test_convert_keeps_every_sentence_of_a_generator():
    assert convert_tags(iter([["I-X"], [], ["O"]]), "iob2") == [["B-X"], [], ["O"]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tags_to_spans(["O", "INTJ"]), "tag 1 is 'INTJ'.*token accuracy"),
        (lambda: tags_to_spans(["O", None]), "tag 1 is None.*fully labelled"),
        (lambda: tags_to_spans("BIO"), "got the string"),
        (lambda: tags_to_spans(["S-X"], strict=True, scheme="IOB2"), "IOB2 does not have"),
        (lambda: convert_tags("BIO", "IOB2"), "got the string"),
        (lambda: convert_tags([{"O"}, "O"], "IOB2"), "fully labelled"),
        (lambda: convert_tags([["O"], ["DET"]], "IOB2"), "sentence 1: tag 0"),
        (lambda: convert_tags(["O"], "IOX"), "unknown tag scheme"),
        (lambda: detect_scheme(["B-X", "O"]), r"pass \[tags\]"),
        (lambda: spans_to_tags([(0, 3, "X")], 2), "does not fit"),
        (lambda: spans_to_tags([(1, 1, "X")], 2), "does not fit"),
        (lambda: spans_to_tags([(0, 2, "X"), (1, 2, "Y")], 2), "overlaps"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_every_way_to_give_a_predicate():
    predicates = [[], [1, np.int64(0), (1, 3), [0, 2], Span(2, 3, "V")]]
    X, groups = predicate_samples([["Hi"], ["a", "b", "c"]], predicates, return_groups=True)
    marked = ["".join(token["word"] for token in sample if token["predicate"]) for sample in X]
    assert (marked, groups) == (["b", "a", "bc", "ab", "c"], [1] * 5)


def test_samples_copy_dict_tokens():
    sentence = [{"word": "Go", "pos": "VB"}]
    assert predicate_samples([sentence], [[0]]) == [[{**sentence[0], "predicate": True}]]
    assert sentence == [{"word": "Go", "pos": "VB"}]


def test_samples_take_a_word_column():
    X = predicate_samples([["Go"]], [[0]], word_column="text")
    assert X == [[{"text": "Go", "predicate": True}]]


@pytest.mark.parametrize(
    ("sentences", "predicates", "message"),
    [
        ([["a"]], [], "1 sentences but 0 lists"),
        (["a b"], [[0]], "sentence 0: expected a list of tokens"),
        ([["a", float("nan")]], [[0]], "token 1 is nan"),
        ([["a"]], [0], "expected a list of predicates"),
        ([["a", "b"]], [(0, 1)], "expected a list of predicates"),
        ([["a"]], [[1]], "does not fit 1 tokens"),
        ([["a"]], [[-1]], "does not fit"),
        ([["a"]], [[(0, 0)]], "does not fit"),
        ([["a", "b"]], [[False, True]], "got False"),
        ([["a"]], [["B-V"]], "tags_to_spans"),
    ],
)
def test_bad_predicates_are_explained(sentences, predicates, message):
    with pytest.raises(ValueError, match=message):
        predicate_samples(sentences, predicates)
