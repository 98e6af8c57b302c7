import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_senna import NGramLanguageModel
from sklearn_senna.io import TextCorpus

TEXTS = st.lists(st.lists(st.sampled_from("abcd"), max_size=6), min_size=1, max_size=8)


def grams(sentences, order):
    """Each word and end mark, after as much of its history as the order allows."""
    for sentence in sentences:
        marked = ("<s>", *sentence, "</s>")
        yield from (marked[max(0, end - order) : end] for end in range(2, len(marked) + 1))


def plain_kneser_ney(sentences, order, n_words):
    """Chen and Goodman's definition, in dicts."""
    counts = {n: Counter() for n in range(1, order + 1)}
    for gram in grams(sentences, order):
        counts[len(gram)][gram] += 1
    for n in range(order, 1, -1):
        counts[n - 1].update(gram[1:] for gram in counts[n])
    discounts, followers = {}, defaultdict(dict)
    for length, level in counts.items():
        n = Counter(level.values())
        discounts[length] = [0, 0.5, 1, 1.5]
        if all(n[c] for c in (1, 2, 3, 4)):
            found = [c - (c + 1) * n[1] / (n[1] + 2 * n[2]) * n[c + 1] / n[c] for c in (1, 2, 3)]
            discounts[length] = [0, *found] if min(found) > 0 else discounts[length]
        for gram, count in level.items():
            followers[gram[:-1]][gram[-1]] = count

    def probability(gram):
        if not gram:
            return 1 / n_words
        seen, cut = followers[gram[:-1]], discounts[len(gram)]
        if not seen:
            return probability(gram[1:])
        count, freed = seen.get(gram[-1], 0), sum(cut[min(c, 3)] for c in seen.values())
        return (count - cut[min(count, 3)] + freed * probability(gram[1:])) / sum(seen.values())

    return probability


def test_a_worked_example():
    # Words before each word: the 1, tide 1, turns 1, </s> 2. Discounts of .5 and 1 free half of
    # the 5 for the 5 words, so P(the) = P(tide) = P(turns) = .2, P(</s>) = .3 and P(<unk>) = .1.
    # Each context frees half too: P(the | <s>) = 1/2 + .2/2, P(turns | tide) = .5/2 + .2/2.
    model = NGramLanguageModel(order=2).fit([["the", "tide", "turns"], ["the", "tide"]])
    assert model.vocabulary_.tolist() == ["<unk>", "</s>", "the", "tide", "turns"]
    expected = [[0.05, 0.4, 0.1, 0.1, 0.35], [0.1, 0.3, 0.2, 0.2, 0.2]]
    np.testing.assert_allclose(model.predict_proba([["tide"], ["ebb"]]), expected)
    chance = 0.6 * 0.6 * 0.35 * 0.65
    assert model.score_samples([["the", "tide", "turns"]]) == pytest.approx([math.log(chance)])
    assert model.perplexity([["the", "tide", "turns"]]) == pytest.approx(chance**-0.25)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(TEXTS.filter(any), TEXTS, st.integers(1, 9))
def test_both_smoothings_equal_their_definitions_and_sum_to_one(train, test, order):
    seen = Counter(grams(train, order))
    contexts = Counter(gram[:-1] for gram in seen.elements())
    definitions = {
        "kneser_ney": plain_kneser_ney(train, order, 6),
        "add_k": lambda gram: (seen[gram] + 0.3) / (contexts[gram[:-1]] + 0.3 * 6),
    }
    for smoothing, probability in definitions.items():
        model = NGramLanguageModel(order=order, smoothing=smoothing, k=0.3, vocabulary=list("abcd"))
        expected = [sum(math.log(probability(g)) for g in grams([s], order)) for s in test]
        np.testing.assert_allclose(model.fit(train).score_samples(test), expected)
        np.testing.assert_allclose(model.predict_proba(test).sum(axis=1), 1)


def test_estimated_discounts(sample):
    X, _ = sample
    model = NGramLanguageModel(order=3).fit(X)
    probability = plain_kneser_ney(X, 3, len(model.vocabulary_))
    test = [sentence[::-1] for sentence in X[:20]] + X[:20]
    expected = [sum(math.log(probability(g)) for g in grams([s], 3)) for s in test]
    np.testing.assert_allclose(model.score_samples(test), expected)


def test_penn_treebank(data_dir):
    model = NGramLanguageModel(order=5).fit(TextCorpus(data_dir / "ptb_lm" / "train.txt"))
    assert len(model.vocabulary_) == 10_000
    assert 145 < model.perplexity(TextCorpus(data_dir / "ptb_lm" / "valid.txt")) < 149
