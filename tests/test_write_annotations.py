import json

import numpy as np
import pytest

from sklearn_senna.io import read_annotations, write_annotations
from sklearn_senna.tags import Entity

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

TEXTS = ["🎉🎉 Orla left\nKöln", "Nothing\u2028here \ud800"]
ORLA = Entity(3, 7, "PER", "Orla", 0.75)
ENTITIES = [[ORLA, Entity(np.int64(13), 17, "LOC", "Köln", np.float32(0.5))], []]
TAGS = [["O", "O", "B-PER", "O", "B-LOC"]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "to_check.json"


def test_doccano_counts_utf16_units(path):
    write_annotations(path, iter(TEXTS), iter(ENTITIES))
    assert list(map(json.loads, path.read_text("ascii").splitlines())) == [
        {"text": TEXTS[0], "label": [[5, 9, "PER"], [15, 19, "LOC"]]},
        {"text": TEXTS[1], "label": []},
    ]
    assert read_annotations(path, empty="drop")[1] == TAGS


def test_label_studio_counts_code_points(path):
    names = {"text_key": "body", "label_key": "ner", "to_name": "page", "model_version": "v2"}
    write_annotations(path, TEXTS, ENTITIES, format="label_studio", **names)
    first, second = json.loads(path.read_bytes())
    assert second == {
        "data": {"body": TEXTS[1]},
        "predictions": [{"model_version": "v2", "result": []}],
    }
    (prediction,) = first["predictions"]
    assert prediction["score"] == 0.5
    assert prediction["result"][0] == {
        "id": "span0",
        "from_name": "ner",
        "to_name": "page",
        "type": "labels",
        "value": {"start": 3, "end": 7, "text": "Orla", "labels": ["PER"]},
        "score": 0.75,
    }
    assert read_annotations([first | {"annotations": [prediction]}])[1] == TAGS


def test_the_unit_can_be_chosen(path):
    write_annotations(path, TEXTS[:1], [[ORLA]], offsets="code_points")
    assert json.loads(path.read_bytes())["label"] == [[3, 7, "PER"]]


def test_no_texts(path):
    write_annotations(path, [], [], format="label_studio")
    assert json.loads(path.read_bytes()) == []


@pytest.mark.parametrize(
    ("texts", "entities", "options", "message"),
    [
        (TEXTS[0], ENTITIES, {}, "not one string"),
        (TEXTS, ENTITIES[:1], {}, "2 texts but 1 lists"),
        (TEXTS[::-1], ENTITIES, {}, "text 0: 'Orla' does not stand from 3 to 7"),
        (TEXTS[:1], [ORLA], {}, "text 0: expected a list of Entity"),
        (TEXTS[:1], [[ORLA[:3]]], {}, "is no Entity"),
        (TEXTS[:1], [[ORLA._replace(label="")]], {}, "give it a name"),
        (TEXTS[:1], [[ORLA._replace(probability=np.nan)]], {}, "from 0 to 1"),
        (TEXTS, ENTITIES, {"format": "brat"}, "format must be 'doccano' or 'label_studio'"),
        (TEXTS, ENTITIES, {"label_key": "text"}, "give each its own"),
    ],
)
def test_an_error_leaves_the_old_file(path, texts, entities, options, message):
    path.write_text("old")
    with pytest.raises(ValueError, match=message):
        write_annotations(path, texts, entities, **options)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
