from collections import Counter

import numpy as np
import pytest
from oracles import enumerate_paths, small_tagger

from sklearn_senna import Tokenizer, extract
from sklearn_senna.tagging._decoding.decoder import Request
from sklearn_senna.tags import tags_to_spans

WORDS = ["Orla", "Tarn", "left", "Vennick"]


@pytest.fixture(scope="module")
def unsure():
    X = [["Orla", "left", "Tarn"], ["Tarn", "Vennick", "left"]]
    y = [["B-PER", "O", "B-LOC"], ["B-PER", "I-PER", "O"]]
    return small_tagger(max_iter=3, tokenizer=Tokenizer("whitespace")).fit(X, y)


def enumerated(tagger):
    decoder = tagger._fitted_runtime()
    (chunk,) = decoder.scored(Request([WORDS]))
    chances = Counter()
    tempered = (part / tagger.temperature_ for part in (chunk.scores, *decoder.chain))
    for path, log in zip(*enumerate_paths(*tempered), strict=True):
        if log > -100:
            for start, end, label in tags_to_spans([decoder.tagset.tags[tag] for tag in path]):
                chances[" ".join(WORDS[start:end]), label] += np.exp(log)
    return chances


@pytest.mark.parametrize("threshold", [0.001, 0.05, 0.2])
def test_a_threshold_gives_every_span_that_enumeration_finds_so_likely(unsure, threshold):
    expected = {span: p for span, p in enumerated(unsure).items() if p >= threshold}
    (entities,) = extract(unsure, [" ".join(WORDS)], threshold=threshold, overlap="keep")
    assert expected
    assert {(e.text, e.label): e.probability for e in entities} == pytest.approx(expected, abs=1e-5)


def test_of_spans_that_overlap_the_likelier_is_kept(unsure):
    (every,) = extract(unsure, [" ".join(WORDS)], threshold=0.01, overlap="keep")
    expected = []
    for one in sorted(every, key=lambda entity: -entity.probability):
        if all(one.end <= kept.start or kept.end <= one.start for kept in expected):
            expected.append(one)
    assert len(expected) < len(every)
    assert extract(unsure, [" ".join(WORDS)], threshold=0.01) == [sorted(expected)]


@pytest.mark.parametrize("threshold", [0, 1.5, "high"])
def test_a_bad_threshold_is_refused(unsure, threshold):
    with pytest.raises(ValueError, match="above 0 and at most 1"):
        extract(unsure, ["Orla"], threshold=threshold)
