"""The spaCy component behaves as spaCy's own do."""

import pytest

from sklearn_senna import load_pretrained, save

spacy = pytest.importorskip("spacy")

TEXT = "Orla Vennick flew from Paris to Berlin."
ENTITIES = [(0, 12, "PER"), (23, 28, "LOC"), (32, 38, "LOC")]


def offsets(spans):
    return [(span.start_char, span.end_char, span.label_) for span in spans]


def test_a_pipeline_goes_through_bytes_without_its_file(tmp_path):
    save(load_pretrained("en_entities"), path := tmp_path / "ner.skops")
    nlp = spacy.blank("en")
    nlp.add_pipe("senna", config={"model": str(path)})
    data = nlp.to_bytes()
    path.unlink()
    again = spacy.util.get_lang_class("en").from_config(nlp.config).from_bytes(data)
    assert offsets(again(TEXT).ents) == ENTITIES


def test_two_components_have_a_span_group_each():
    nlp = spacy.blank("en")
    nlp.add_pipe("senna")
    nlp.add_pipe("senna", name="chunks", config={"model": "en_chunks"})
    doc = nlp(TEXT)
    assert offsets(doc.spans["senna"]) == ENTITIES
    assert (0, 12, "NP") in offsets(doc.spans["chunks"])


def test_evaluate_scores_entities_and_tags():
    nlp = spacy.blank("en")
    nlp.add_pipe("senna")
    nlp.add_pipe("senna", name="upos", config={"model": "en_upos"})
    tags = ["PROPN", "PROPN", "VERB", "ADP", "PROPN", "ADP", "WRONG", "WRONG"]
    gold = {"entities": ENTITIES[:2], "tags": tags}
    scores = nlp.evaluate([spacy.training.Example.from_dict(nlp.make_doc(TEXT), gold)])
    assert (scores["ents_p"], scores["ents_r"]) == (pytest.approx(2 / 3), pytest.approx(1))
    assert scores["tag_acc"] == pytest.approx(6 / 8)
