"""The compiled paths for much text give just what the plain ones do."""

import json
import random

import pytest

from sklearn_senna import Tokenizer, extract, save
from sklearn_senna.io._analyses import fields
from sklearn_senna.text._bulk import Splits, split_words

WORDS = "The ferry Orla B A I x 3 14 2021 Dr Fig No etc U.S e.g vs S n't 's can not"
ODD = "é É ß 北京 😀 。 ’ “ ” … — jo@example.org www.example.org http://a.b/c :) #tag @orla"
PARTS = [
    *WORDS.split(),
    *ODD.split(),
    *'.....,,,!?;:\'""()[]-/$%&\\',
    *[" "] * 40,
    *["\n", "\n\n", "\r\n", "\t", "\xa0", "e\u0301", ". ", ". ", '." ', "x" * 45],
]


def random_texts(seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(PARTS, k=rng.choice([0, 1, 3, 10, 60]))) for _ in range(600)]


@pytest.mark.parametrize("options", [{}, {"split_lines": "only"}, {"split_lines": True}])
@pytest.mark.parametrize("seed", range(3))
def test_tokens_offsets_and_sentences_are_the_plain_tokenizers(seed, options):
    texts, tokenizer = random_texts(seed), Tokenizer(**options)
    fast = split_words(texts, tokenizer.split_lines)
    for found, expected in zip(fast, Splits.of(texts, tokenizer._sentences(texts)), strict=True):
        assert list(found) == list(expected)


def test_a_text_gets_the_same_entities_alone_in_a_batch_and_on_threads(tagger, sample, monkeypatch):
    texts = [" ".join(words) for words in sample[0]] * 8
    together = extract(tagger, texts)
    for text, entities in list(zip(texts, together, strict=True))[:40]:
        (alone,) = extract(tagger, [text])
        assert [e[:4] for e in alone] == [e[:4] for e in entities]
        assert [e[4] for e in alone] == pytest.approx([e[4] for e in entities], abs=1e-4)
    monkeypatch.setattr(tagger, "n_jobs", 2)
    threaded = extract(tagger, texts)
    assert [[e[:4] for e in own] for own in threaded] == [[e[:4] for e in own] for own in together]


def test_tokens_are_written_as_the_json_module_would(senna, tagger, monkeypatch):
    save(tagger, "ner.skops")
    lines = "".join(json.dumps({"text": text + "\x01"}) + "\n" for text in random_texts(0))
    fast = senna("tag", "-m", "ner.skops", stdin=lines)
    monkeypatch.setattr(fields, "_LEAST_IN_BULK", float("inf"))
    assert senna("tag", "-m", "ner.skops", stdin=lines) == fast
