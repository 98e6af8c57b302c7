"""Text that looks the same gets the same answers."""

import copy
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from oracles import small_tagger

from sklearn_senna import GazetteerFeature, NGramLanguageModel, Tokenizer, extract, load
from sklearn_senna._utils.packed_strings import pack_strings, unpack_strings

SAVED = Path(__file__).with_name("saved") / "format1"
WORDS = ["Éva", "látta", "Párizst", "."]
LOOKALIKES = [unicodedata.normalize("NFD", "Éva"), "lát\u00adta", "Párizst\u200e", "."]
TAGS = ["B-PER", "O", "B-LOC", "O"]


@pytest.fixture(scope="module")
def hungarian():
    return small_tagger(word_features=("shape", "suffixes")).fit([LOOKALIKES] * 20, [TAGS] * 20)


@pytest.mark.parametrize("engine", ["numpy", "keras"])
def test_a_new_model_sees_one_form(hungarian, engine):
    one, other = hungarian.set_params(engine=engine).predict_proba([WORDS, LOOKALIKES])
    np.testing.assert_allclose(one, other, atol=1e-6)
    assert hungarian.encode([["a\u200cb"]])["shape"] != hungarian.encode([["."]])["shape"]


def test_offsets_index_the_callers_text(hungarian):
    text = f"\u200e{LOOKALIKES[0]} látta \u200ePárizst.\u200e Éva látta Párizst."
    (entities,) = extract(hungarian, [text])
    assert [text[e.start : e.end] for e in entities] == [LOOKALIKES[0], "Párizst", "Éva", "Párizst"]


def test_a_model_of_format_1_reads_text_as_a_new_one_does():
    old = load(SAVED / "window.skops")
    plain, spelled = old.predict_proba([["the", "école"], ["th\u00ade", "e\u0301cole"]])
    np.testing.assert_array_equal(plain, spelled)
    assert old._tokenizer().sentences("See Fig. 2 \u200eabove") == [
        ["See", "Fig", ".", "2", "above"]
    ]
    assert "legacy" not in vars(load(SAVED / "tokenizer.skops"))


def respelled(estimator, change):
    """Open an estimator's state as format 1 would have saved it, with words in decomposed form."""
    state = copy.deepcopy(estimator.__getstate__()) | {"format_version": 1}
    holder, key = change(state)
    words = [unicodedata.normalize("NFD", word) for word in unpack_strings(holder[key])]
    assert words != unpack_strings(holder[key])
    holder[key] = pack_strings(words)
    old = object.__new__(type(estimator))
    old.__setstate__(state)
    return old


def test_words_learned_in_another_form_are_still_known(hungarian):
    old = respelled(
        hungarian, lambda state: (state["encoder_"]["spelling_inputs"][0], "vocabulary")
    )
    np.testing.assert_array_equal(old.predict_proba([LOOKALIKES]), hungarian.predict_proba([WORDS]))
    model = NGramLanguageModel().fit([WORDS])
    old = respelled(model, lambda state: (state, "packed_vocabulary_"))
    assert old.score_samples([LOOKALIKES]) == model.score_samples([WORDS])
    feature = GazetteerFeature({"A": ["Éva látta"], "B": ["Éva látta", "Párizst"]}).fit()
    old = respelled(feature, lambda state: (state["trie_"], "words"))
    assert old.transform([WORDS]) == feature.transform([WORDS])


def test_only_line_ends_may_end_sentences():
    tokenizer, text = Tokenizer(split_lines="only"), "Nr. 44. Geb.\t1970\nHi\n"
    expected = [["Nr", ".", "44", ".", "Geb", ".", "1970"], ["Hi"]]
    assert tokenizer.sentences(text) == expected
    assert tokenizer._splits([text] * 200).sentences() == expected * 200


def test_language_models_and_gazetteers():
    model = NGramLanguageModel().fit([WORDS])
    assert len(set(model.score_samples([WORDS, LOOKALIKES]))) == 1
    feature = GazetteerFeature(["PLP-associated disease", "Éva"]).fit()
    X = [Tokenizer()("PLP-associated disease"), ["PLP-associated", "disease"], LOOKALIKES[:1]]
    found = ["".join(token["gazetteer"] for token in own) for own in feature.transform(X)]
    assert found == ["BIIE", "BE", "S"]


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("Seen in Fig. 2 by Lee et al. (1999) in E. coli.", [17]),
        ("Patients had hepatitis B. They recovered.", [5, 3]),
        ("Orla B. Vennick said no. Then she left.", [6, 4]),
        ("Name\tCity\nMaria Okafor\tLisbon", [1, 1, 2, 1]),
        ("\tAn indented line\nthat goes on.", [7]),
    ],
)
def test_sentence_ends(text, lengths):
    assert list(map(len, Tokenizer().sentences(text))) == lengths


def test_abbreviations():
    tokenizer = Tokenizer(abbreviations=["Abb.", "bzw", "i.d.R."])
    assert tokenizer.sentences("Siehe Abb. Zwei bzw. Drei. Gut.") == [
        ["Siehe", "Abb.", "Zwei", "bzw.", "Drei", "."],
        ["Gut", "."],
    ]
