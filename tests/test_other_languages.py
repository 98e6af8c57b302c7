"""A ready English model says once that it is given another language."""

import warnings

import pytest

from sklearn_senna import load_pretrained
from sklearn_senna._saving.other_languages import notice_language
from sklearn_senna.exceptions import InputWarning

GERMAN = "Die Fähre ist heute nicht gefahren, und der Hafen von Kiel bleibt geschlossen. "


def n_notices(texts):
    runtime = load_pretrained("en_upos")._runtime
    with warnings.catch_warnings(record=True, action="always") as caught:
        for text in texts:
            notice_language(runtime, lambda text=text: [text])
    notices = [warning for warning in caught if warning.category is InputWarning]
    assert all("multilingual_entities" in str(warning.message) for warning in notices)
    return len(notices)


@pytest.mark.parametrize(
    "text",
    [
        GERMAN,
        "El barco salió de Cádiz por la mañana con los viajeros a bordo. ",
        "Паром сегодня не вышел из порта. ",
        "今天渡轮没有离开港口。",
    ],
)
def test_much_foreign_text_is_noticed_once(text):
    assert n_notices([text] * 100) == 1


@pytest.mark.parametrize(
    "texts",
    [
        [GERMAN] * 3,
        ["The ferry and José de la Peña left the port of Cádiz, and it was late. "] * 100,
        ["Orla Vennick, Tarnmouth, Harbour Board"] * 100,
        ["12:04 ERROR worker failed status=500 user=orla"] * 100,
        ["The ferry left, and that was the last of it.", GERMAN] * 50,
    ],
    ids=["little", "foreign names", "a list", "a log", "half English"],
)
def test_other_text_is_not(texts):
    assert n_notices(texts) == 0
