from sklearn_senna.datasets import load_sample
from sklearn_senna.tags import convert_tags, tags_to_spans


def test_the_sample_is_legal_iob2():
    _, y = load_sample()
    assert convert_tags(y, "IOB2") == y


def test_no_sentence_repeats():
    X, _ = load_sample()
    assert len(set(map(tuple, X))) == len(X)


def test_any_slice_has_every_label_and_a_sentence_with_none():
    _, y = load_sample()
    spans = [tags_to_spans(tags) for tags in y]
    for start in range(len(y) - 40):
        part = spans[start : start + 40]
        assert {span.label for found in part for span in found} == {"PER", "ORG", "LOC"}
        assert [] in part


def test_each_call_gives_its_own_lists():
    load_sample()[0][0].clear()
    assert load_sample()[0][0]
