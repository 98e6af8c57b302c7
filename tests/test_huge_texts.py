"""A huge text is read in parts, so that memory is bounded. The limits are made small here."""

import unicodedata
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_senna import Tokenizer, extract, in_documents, load
from sklearn_senna._encoding.normal_form import normal_form
from sklearn_senna._encoding.sentences import Tokens
from sklearn_senna._finding.terms import Terms

SAVED = Path(__file__).with_name("saved") / "format1"


def test_a_long_document_is_cut_between_sentences():
    X = [["a"] * length for length in (30_000, 20_000, 1, 60_000, 2, 3)]
    joined = in_documents(X, [0] * 6)
    assert joined == X
    assert [len(sentence.document) for sentence in joined] == [2, 2, 1, 1, 2, 2]
    assert [sentence.place for sentence in joined] == [0, 1, 0, 0, 0, 1]


@pytest.mark.parametrize("name", ["recurrent", "dilated", "greedy"])
def test_a_long_sentence_is_read_as_its_sections_would_be(name, monkeypatch):
    network = load(SAVED / f"{name}.skops")._fitted_runtime().numpy_network
    words = ["Orla", "left", "Oslo", "on", "Monday", "with", "Piet"] * 3

    def outputs(*sentences):
        rows = [[{"word": w, "predicate": w == "left"} for w in words] for words in sentences]
        tokens = Tokens(rows, "word")
        return network(tokens, np.array(tokens.offsets))

    short, whole = words[:3], outputs(words)
    expected = outputs(short, words[:7], words[7:14], words[14:], short)
    monkeypatch.setattr("sklearn_senna._runtime.networks.LONGEST_READ", 7)
    found = outputs(short, words, [], short)
    assert not np.allclose(found[3:-3], whole)
    if network.network.encoder.predicate_input:  # whose distances still count through the whole
        found, expected = found[[0, 1, 2, -3, -2, -1]], expected[[0, 1, 2, -3, -2, -1]]
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("lowercase", [False, True])
def test_a_text_with_no_stop_is_cut_into_sentences(lowercase):
    splits = Tokenizer(lowercase=lowercase)._splits(["", "Hi. Bye", "a " * 100_001, "End"])
    assert np.diff(splits.sentence_offsets).tolist() == [2, 1, 50_000, 50_000, 1, 1]
    assert splits.text_offsets.tolist() == [0, 0, 2, 5, 6]


@pytest.mark.parametrize("split_lines", [False, True])
def test_parts_give_the_tokens_and_sentences_of_the_whole(split_lines, monkeypatch):
    texts = ["Dr. Orla left Os\u00adlo. It rained!\nWho knew?\n" * 20, "", "Hi"]
    tokenizer = Tokenizer(split_lines=split_lines)
    whole = tokenizer._splits(texts)
    monkeypatch.setattr("sklearn_senna.text._tokenizer._LONGEST_PART", 53)
    for found, expected in zip(tokenizer._splits(texts), whole, strict=True):
        assert list(found) == list(expected)
    assert tokenizer._splits(["harbour " * 40]).words == ["harbour"] * 40


def test_terms_are_found_across_blocks(monkeypatch):
    terms = Terms()
    terms.add(["Bank of Tarn", "Tarn"], "ORG")
    monkeypatch.setattr("sklearn_senna._finding.terms._BLOCK", 7)
    found = [entity[:2] for entity in terms.find("a Bank of Tarn " * 100)]
    starts = range(0, 1500, 15)
    assert found == list(chain(*([(s + 2, s + 14), (s + 10, s + 14)] for s in starts)))


def test_no_long_run_of_marks_is_normalised_at_once(monkeypatch):
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, s: lengths.append(len(s)) or normalize(form, s)
    )
    found = normal_form("a" + "\u0301\u0316" * 60_000)
    assert (found[0], len(found)) == ("á", 120_000)
    assert max(lengths) <= 256


def test_a_pipelines_steps_take_a_huge_text_in_parts(tagger, sample, monkeypatch):
    text, sizes = " ".join(map(" ".join, sample[0][:60])), []
    expected = extract(tagger, [text])
    step = FunctionTransformer(lambda X: sizes.append(sum(map(len, X))) or X)
    monkeypatch.setattr("sklearn_senna._finding.batch._STEP_TOKENS", 20)
    monkeypatch.setattr("sklearn_senna._encoding.context.LONGEST_READ", 50)
    found = extract(make_pipeline(step, tagger), [text])
    assert [entity[:4] for entity in found[0]] == [entity[:4] for entity in expected[0]]
    assert max(sizes) <= 70 < sum(sizes)
