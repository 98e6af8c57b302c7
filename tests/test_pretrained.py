import re

import joblib
import pytest
from oracles import run_python
from sklearn.base import clone

from sklearn_senna import StyleVectorizer, describe, extract, load, load_pretrained, save
from sklearn_senna._encoding.addresses import holds_address
from sklearn_senna._encoding.tokens import TokenEncoder
from sklearn_senna._saving.ready import FOLDER, NAMES, model_file
from sklearn_senna._saving.shipped import read_shipped
from sklearn_senna.exceptions import InputWarning
from sklearn_senna.io import read_conll, read_conllu, read_props

WORDS = ["The", "captain", "sold", "her", "map", "."]


def card(name):
    return " ".join(model_file(name).with_suffix(".rst").read_text("utf-8").split())


def found(tagger, text):
    return [(entity.label, entity.text) for entity in extract(tagger, [text])[0]]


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


@pytest.mark.parametrize(
    "marked",
    [
        "Yesterday [Laura Brandt] flew to [Lisbon].",
        "Gestern flog [Laura Brandt] nach [Lissabon].",
        "Ayer [Laura Ortega] viajó a [Lisboa].",
        "Hier, [Laure Martin] est arrivée à [Lisbonne].",
        "Ieri [Laura Conti] è arrivata a [Lisbona].",
        "Gisteren vloog [Laura Visser] naar [Lissabon].",
        "Ontem [Laura Sousa] chegou a [Lisboa].",
        "Igår flög [Laura Lindgren] till [Lissabon].",
        "I går fløj [Laura Jensen] til [Lissabon].",
        "Wczoraj [Laura Kowalska] poleciała do [Lizbony].",
        "Вчера [Анна Петрова] прилетела в [Лиссабон].",
        "作家[李建国]出生于[上海]。",
    ],
)
def test_a_person_and_a_place_in_each_of_the_dozen_languages(marked):
    tagger = load_pretrained("multilingual_entities", copy=False)
    person, place = re.findall(r"\[(.*?)\]", marked)
    assert found(tagger, re.sub(r"[][]", "", marked)) == [("PER", person), ("LOC", place)]


def test_the_further_types():
    tagger = load_pretrained("en_entities_extended", copy=False)
    text = "At 9:30 am on 3 May, the Polish buyer paid $40 million, which was 12% more."
    assert dict(found(tagger, text)) == {
        "TIME": "9:30 am",
        "DATE": "3 May",
        "NORP": "Polish",
        "MONEY": "$40 million",
        "PERCENT": "12%",
    }
    assert {"PRODUCT", "EVENT", "WORK"} < set(describe("en_entities_extended")["labels"])


def test_two_models_share_a_table_and_a_saved_copy_holds_it(tmp_path):
    tagger, other = map(load_pretrained, ["multilingual_entities", "personal_details"])
    assert tagger.word_vectors[0] is other.word_vectors[0]
    save(tagger, tmp_path / "copy.skops")
    text = "Orla Vennick left Mombasa for the Harbour Board."
    assert extract(load(tmp_path / "copy.skops"), [text]) == extract(tagger, [text])


@pytest.mark.parametrize("path", sorted(FOLDER.rglob("*.skops")), ids=lambda path: path.stem)
def test_the_quick_reader_gives_what_load_does(path):
    def states(content):
        parts = content.values() if isinstance(content, dict) else [content]
        return [{key: joblib.hash(v) for key, v in part.__getstate__().items()} for part in parts]

    assert states(read_shipped(path)) == states(load(path))


def test_they_leave_the_wheel_under_90_megabytes():
    assert sum(path.stat().st_size for path in FOLDER.rglob("*")) < 88e6


@pytest.mark.parametrize("name", NAMES)
def test_each_has_a_card_and_holds_no_address(name):
    assert name in card(name)
    assert "CC BY-SA 4.0" in card(name)
    encoder = TokenEncoder.restore(load_pretrained(name, copy=False).encoder_)
    vocabularies = [table.vocabulary for table in encoder.tables if table.name != "shape"]
    vocabularies += [source.vectors.words for source in encoder.pretrained_inputs]
    assert [word for words in vocabularies for word in words if holds_address(word)] == []


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("en_entities", r"(\d\d\.\d) on web text"),
        ("multilingual_entities", r"Danish \S+ English (\d\d\.\d)"),
    ],
)
def test_the_card_of_entities_has_the_test_score(name, claim, data_dir):
    score = 100 * load_pretrained(name).score(*read_conll(data_dir / "uner_ewt/test.iob2"))
    assert 65 <= score == pytest.approx(float(re.search(claim, card(name))[1]), abs=0.1)


@pytest.mark.parametrize(("name", "least"), [("en_upos", 95.5), ("en_roles", 70)])
def test_the_card_has_the_test_score(name, least, data_dir):
    if name == "en_upos":
        X, y = read_conllu(data_dir / "ud_ewt/test.conllu")
    else:
        X, y = read_props(data_dir / "srl_ewt/test.txt")
    claimed = re.search(rf"{name}: .*?(\d\d\.\d\d)", card(name))
    score = 100 * load_pretrained(name).score(X, y)
    assert least <= score == pytest.approx(float(claimed[1]), abs=0.05)


def test_only_an_english_model_objects_to_german(recwarn):
    texts = ["Die Fähre ist heute nicht von Kiel nach Oslo gefahren."] * 30
    extract(load_pretrained("multilingual_entities"), texts)
    assert not recwarn
    with pytest.warns(InputWarning, match="multilingual_entities"):
        extract(load_pretrained("en_entities"), texts)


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
