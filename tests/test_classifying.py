"""Classifiers in the readers, the command and the inspection tools."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from sklearn_senna import ConvolutionalClassifier, FeedForwardClassifier
from sklearn_senna.inspection import error_report, rank_by_uncertainty, suspect_labels
from sklearn_senna.io import read_labelled_texts

TEXTS, LABELS = ["The ferry is late", "Refund me, please"], ["delay", "money"]
FILES = {
    "a.csv": 'text,label\nThe ferry is late,delay\n"Refund me, please",money\n',
    "b.csv": "Tickets\n\nLABEL;TEXT\ndelay;The ferry is late\n;\nmoney;Refund me, please\n",
    "c.csv": 'Category:,all\ntext,label\nThe ferry is late,delay\n"Refund me, please",money\n',
    "b.jsonl": '{"text": "The ferry is late", "label": "old", "accept": ["delay"]}\n'
    '{"text": "Refund me, please", "accept": ["money"]}\n',
    "a.tsv": "delay\tThe ferry is late\nmoney\tRefund me, please\n",
    "a.txt": "__label__delay The ferry is late\n__label__money Refund me, please\n",
    "a.jsonl": '{"text": "The ferry is late", "label": ["delay"]}\n'
    '{"text": "Refund me, please", "label": ["money"]}\n',
}
QUICK = {"n_filters": 8, "embedding_size": 8, "learning_rate_init": 0.05, "random_state": 0}


@pytest.mark.parametrize("name", FILES)
def test_each_shape_of_file_gives_the_same_texts(name, tmp_path):
    (tmp_path / name).write_text(FILES[name])
    assert read_labelled_texts(tmp_path / name) == (TEXTS, LABELS)


def test_a_folder_for_each_class(tmp_path):
    for text, label in zip(TEXTS, LABELS, strict=True):
        (tmp_path / label).mkdir()
        (tmp_path / label / "1.txt").write_text(text)
    assert read_labelled_texts(tmp_path) == (TEXTS, LABELS)


@pytest.mark.parametrize("several", [False, True])
def test_the_command_trains_scores_and_tags(senna, several):
    labels = [["delay", "boats"], ["money"]] if several else LABELS
    pairs = [{"text": text, "label": label} for text, label in zip(TEXTS, labels, strict=True)]
    Path("a.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in pairs * 20))
    senna("train", "a.jsonl", "-o", "m.skops")
    assert "1.0000" in senna("evaluate", "a.jsonl", "-m", "m.skops").splitlines()[0]
    answer = json.loads(senna("tag", "-m", "m.skops", "-f", "jsonl", stdin=TEXTS[0]))
    assert answer["label"] == (["boats", "delay"] if several else "delay")


def test_scores_agree_with_probabilities_and_a_frame_keeps_its_names():
    X = np.eye(3)
    model = FeedForwardClassifier(hidden_layer_sizes=4, max_iter=3).fit(X, ["a", "b", "c"])
    chances = model.predict_proba(X)
    np.testing.assert_allclose(softmax(model.decision_function(X), axis=1), chances, atol=1e-6)
    np.testing.assert_allclose(np.exp(model.predict_log_proba(X)), chances, atol=1e-6)
    model.fit(X, pd.DataFrame({"delay": [1, 0, 1], "money": [0, 1, 1]}))
    assert list(model.classes_) == LABELS


def test_the_inspection_tools_take_a_classifier():
    X = [f"{text} {number}" for number in range(15) for text in TEXTS]
    y = LABELS * 15
    model = ConvolutionalClassifier(**QUICK).fit(X, y)
    y[4] = "money"
    (error,) = error_report(model, X, y).errors
    assert (error.true, error.predicted) == ("money", "delay")
    assert rank_by_uncertainty(model, [*TEXTS, "zzz"])[0] == 2
    assert suspect_labels(model, X, y, cv=2)[0].sentence == 4


@pytest.mark.parametrize(
    "content", ["id,text\n1,so late\n", "id,text,urgent,team\n1,so late,1,boats\n2,rude,0,staff\n"]
)
def test_a_doubtful_column_is_not_taken_for_the_labels(content, tmp_path):
    (path := tmp_path / "a.csv").write_text(content)
    with pytest.raises(ValueError, match="is known to hold the label"):
        read_labelled_texts(path)


def test_a_class_called_question_makes_no_header_and_a_blank_flag_is_zero(tmp_path):
    (path := tmp_path / "a.csv").write_text("ferry late,delay\nhow much,question\nso late,delay\n")
    assert read_labelled_texts(path)[1] == ["delay", "question", "delay"]
    path.write_text("text,a,b\nso late,1,1\nrude,1,\n")
    assert read_labelled_texts(path)[1] == [["a", "b"], ["a"]]


def test_short_texts_are_not_taken_for_the_words_of_one_sentence(senna):
    Path("a.csv").write_text("text,label\n" + "ferry is late,delay\nrefund me now,money\n" * 10)
    senna("train", "a.csv", "-o", "m.skops", "--set", "max_iter=1")
    assert "20 texts to classify" in senna.err


def test_labels_joined_in_a_cell_draw_a_warning_whose_advice_works(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,label\nLate and rude,delay;manners\nLate,delay\n")
    with pytest.warns(UserWarning, match="label_separator=';'"):
        assert read_labelled_texts(path)[1] == ["delay;manners", "delay"]
    assert read_labelled_texts(path, label_separator=";")[1] == [["delay", "manners"], ["delay"]]


@pytest.mark.parametrize("other", ["DÉLAI", "délai.", "de\u0301lai"])
def test_classes_that_look_alike_draw_a_warning(other, tmp_path):
    (path := tmp_path / "a.csv").write_text(f"text,label\nLate,délai\nSlow,{other}\n", "utf-8")
    with pytest.warns(UserWarning, match="two classes"):
        read_labelled_texts(path)
