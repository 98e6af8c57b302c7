from collections import Counter

import numpy as np
import pytest
from oracles import enumerate_paths, small_tagger

from sklearn_senna import Tokenizer, extract
from sklearn_senna._encoding.tagset import TagSet
from sklearn_senna._runtime.decoding import Chain
from sklearn_senna.tagging._decoding.decoder import Decoder, Request, Scored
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


@pytest.mark.parametrize("n_labels", [1, 4, 9])
@pytest.mark.parametrize("spread", [1, 5, 300])
def test_the_quick_kernel_gives_the_lattices_spans_or_gives_up(n_labels, spread):
    rng = np.random.default_rng(0)
    tagset = TagSet.learn([[f"B-{label}" for label in range(n_labels)] + ["O"]], "IOB2")
    n_tags, offsets = len(tagset.tags), np.array([0, 0, 1, 3, 12, 12, 60])
    moves = rng.normal(size=(n_tags, n_tags)), rng.normal(size=n_tags)
    decoder = Decoder(tagset, Chain.among(tagset.legal_transitions(), *moves))
    decoder.temperature = 1.3
    scores = rng.normal(0, spread, (60, n_tags))
    exact, quick = (Scored(range(6), offsets, scores.astype(kind)) for kind in (float, np.float32))
    path = decoder.path(quick.copied())
    assert (decoder._quick_spans()(quick.scores, offsets, path, 0.0) is None) == (spread == 300)
    for find in (lambda c: decoder.spans_along(path, c)), (lambda c: decoder.likely(c, 0.1)):
        found, expected = find(quick), find(exact)
        assert found.as_tuples() == expected.as_tuples() != []
        np.testing.assert_allclose(found.probabilities, expected.probabilities, atol=1e-5)
