import re

import pytest
from oracles import run_python
from sklearn.base import clone

from sklearn_senna import StyleVectorizer, load_pretrained
from sklearn_senna._saving.ready import ENTITIES_FILE
from sklearn_senna._saving.ready import SYNTAX_FILE as FILE
from sklearn_senna._saving.ready import SYNTAX_NAMES as NAMES
from sklearn_senna.io import read_conll, read_conllu, read_props

WORDS = ["The", "captain", "sold", "her", "map", "."]


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("en_upos", "DET NOUN VERB PRON NOUN PUNCT"),
        ("en_xpos", "DT NN VBD PRP$ NN ."),
        ("en_chunks", "B-NP I-NP B-VP B-NP I-NP O"),
        ("en_predicates", "O O B-V O O O"),
    ],
)
def test_a_plain_sentence(name, tags):
    assert load_pretrained(name).predict([WORDS])[0] == tags.split()


def test_they_are_small_and_each_has_a_card():
    assert FILE.stat().st_size <= 20e6
    assert ENTITIES_FILE.stat().st_size <= 25e6
    cards = [path.with_suffix(".rst").read_text() for path in (FILE, ENTITIES_FILE)]
    assert all("CC BY-SA 4.0" in card for card in cards)
    assert all(name in cards[0] for name in NAMES)


def test_the_card_of_entities_has_the_test_score(data_dir):
    X, y = read_conll(data_dir / "uner_ewt/test.iob2")
    claimed = re.search(r"Test F1: (\d\d\.\d)", ENTITIES_FILE.with_suffix(".rst").read_text())
    score = 100 * load_pretrained("en_entities").score(X, y)
    assert 75 <= score == pytest.approx(float(claimed[1]), abs=0.1)


@pytest.mark.parametrize(("name", "least"), [("en_upos", 95.5), ("en_roles", 70)])
def test_the_card_has_the_test_score(name, least, data_dir):
    if name == "en_upos":
        X, y = read_conllu(data_dir / "ud_ewt/test.conllu")
    else:
        X, y = read_props(data_dir / "srl_ewt/test.txt")
    claimed = re.search(rf"(?s):{name}: .*?(\d\d\.\d\d)", FILE.with_suffix(".rst").read_text())
    assert (
        least
        <= 100 * load_pretrained(name).score(X, y)
        == pytest.approx(float(claimed[1]), abs=0.05)
    )


def test_training_one_further_changes_no_other():
    tagger = load_pretrained("en_upos").partial_fit([["Tarn"]], [["PLACE"]])
    assert "PLACE" in tagger.classes_
    assert "PLACE" not in load_pretrained("en_upos").classes_


def test_an_unknown_name():
    with pytest.raises(ValueError, match="'en_upos' or 'en_xpos'"):
        load_pretrained("en_ner")
    with pytest.raises(ValueError, match="'tagger' parameter"):
        StyleVectorizer(tagger="en_roles").fit(["a"])


def test_the_style_vectorizer_takes_a_name():
    style = clone(StyleVectorizer(tagger="en_upos")).fit([" ".join(WORDS)])
    assert "tags=DET NOUN VERB" in style.get_feature_names_out()


def test_no_tensorflow_is_imported():
    run_python(
        "import sys, sklearn_senna as s; s.load_pretrained('en_xpos').predict([['Hi']])\n"
        "s.redact(None, ['Hi'])\n"
        "[getattr(s, name) for name in s.__all__]; s.io.read_conll, s.metrics.span_f1_score\n"
        "assert not {'tensorflow', 'keras', 'torch'} & set(sys.modules)"
    )
