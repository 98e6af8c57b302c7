"""Redactor and redact, with taggers whose answers are known."""

import copy
import datetime
import hmac
import pickle
import re
import sys

import numpy as np
import pandas as pd
import pytest
from oracles import run_python
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_senna import FunctionTagger, Redactor, RuleTagger, load, redact, save

ORLA = RuleTagger(terms={"PER": ["Orla Vennick"]})
AFTER_TITLE = RuleTagger(patterns={"PER": r"(?<=Dr\. )\w+ \w+"})


def guessing(expression, label="PER"):
    """Give a tagger that, like a model, may mark only a part of a word or of a name."""
    return FunctionTagger(
        lambda texts: [[(*m.span(), label) for m in re.finditer(expression, t)] for t in texts]
    )


def test_another_tagger_gets_the_patterns_when_asked():
    text = "Orla Vennick, jo@example.org"
    assert redact(ORLA, [text]) == ["[PER], jo@example.org"]
    assert Redactor(ORLA, patterns=True).transform([text]) == ["[PER], [EMAIL]"]
    only_mail = Redactor(ORLA, patterns=True, labels=["EMAIL"], replacement="*")
    assert only_mail.transform([text]) == ["Orla Vennick, *"]


def test_overlapping_spans_are_covered_whole():
    rules = RuleTagger(terms={"ORG": ["Bank of Tarn"], "LOC": ["Tarn Valley"]})
    assert redact(rules, ["The Bank of Tarn Valley shut."]) == ["The [ORG] shut."]


@pytest.mark.parametrize(
    ("guess", "text", "expected"),
    [
        ("Nora Quillan", "Nora Quillan-Tressick called.", "[PER] called."),
        ("kim min", "my name is kim min-jun", "my name is [PER]"),
        ("Marie", "It is Anne-Marie van der Harlow.", "It is [PER]."),
        ("Diaye", "N'Diaye's file, l'ami de d'Diaye", "[PER]'s file, l'ami de d'[PER]"),
        ("AMINA\nDOB", "AMINA\nDOB: x", "[PER]\n[PER]: x"),
        ('Jo", "Al', '["Jo", "Al"]', '["[PER]", "[PER]"]'),
        ("Jo <jo@example", "Jo <jo@example.org>", "[PER] <[EMAIL]>"),
    ],
)
def test_a_guess_hides_whole_words_and_keeps_the_layout(guess, text, expected):
    assert Redactor(guessing(guess), patterns=True).transform([text]) == [expected]


def test_a_pattern_says_where_a_guessed_number_starts():
    redactor = Redactor(guessing(r"\S*\d[\d -]+", "ID"), patterns=True)
    texts = ["Tel415-555-0134", "Room 12 020 7946 0958", "AB-415-555-0134"]
    assert redactor.transform(texts) == ["Tel[PHONE]", "Room 12 [PHONE]", "[ID]-[PHONE]"]


def test_a_name_found_once_is_hidden_throughout_its_own_text():
    texts = ["VENNICK left. Ask Dr. Orla Vennick, or Orla's son (orla vennick).", "Vennick left."]
    assert redact(AFTER_TITLE, texts) == [
        "[PER] left. Ask Dr. [PER], or [PER]'s son ([PER]).",
        "Vennick left.",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Will Baker called. Will you call?", "Dr. [PER] called. Will you call?"),
        ("Dr. Will Baker called. Tell Will the news.", "Dr. [PER] called. Tell [PER] the news."),
        ("Dr. Maria Hope, I hope so. Thanks, Hope", "Dr. [PER], I hope so. Thanks, [PER]"),
        ("Dr. Ann May, on 3 May. Annual.", "Dr. [PER], on 3 May. Annual."),
    ],
)
def test_a_name_that_is_also_a_word(text, expected):
    assert redact(AFTER_TITLE, [text]) == [expected]


def test_many_names_are_repeated_as_few_are():
    names = [f"Na{a}{b}" for a in "abcdefghijkl" for b in "abcdefghijkl"]
    text = "".join(f"Dr. {name} {name}son saw {name}, not {name}x. " for name in names)
    assert redact(AFTER_TITLE, [text]) == [
        "".join(f"Dr. [PER] saw [PER], not {name}x. " for name in names)
    ]


def test_what_is_to_be_kept():
    redactor = Redactor(
        guessing("Acme Support|Acme|Orla"), patterns=True, keep=["acme", "help@acme.com"]
    )
    text = "Orla of Acme Support, help@acme.com, orla@acme.com"
    assert redactor.transform([text]) == ["[PER] of Acme [PER], help@acme.com, [EMAIL]"]


def test_rules_add_to_the_tagger_and_find_gives_what_is_hidden():
    redactor = Redactor(ORLA, rules=RuleTagger(patterns={"PART": r"XK\d+"}))
    found = redactor.find([r"\u00e9 Orla%20Vennick XK7", ""])
    assert [[entity[:4] for entity in entities] for entities in found] == [
        [(7, 21, "PER", "Orla%20Vennick"), (22, 25, "PART", "XK7")],
        [],
    ]
    assert redact(ORLA, ["Orla Vennick."], replacement=lambda e: "x" * len(e.text)) == [
        "xxxxxxxxxxxx."
    ]


def test_every_field_is_redacted_at_any_depth_with_its_key_as_a_clue():
    record = {
        "id": 7,
        "notes": ["Vennick rang", ("ok", None, True, 2.5)],
        "text": "Ask Dr. Orla Vennick",
        "user": {"phone": 4155552671.0, "dateOfBirth": datetime.date(1970, 2, 11), "pin": 4412},
        "db": {"password": "two words", "version": "4.12.0.1", "created": "2024-02-11"},
        "seen": {"jo@example.org": 1, "al@example.org": 2},
    }
    before = copy.deepcopy(record)
    assert Redactor(AFTER_TITLE, patterns=True).transform([record, {"text": "Vennick"}]) == [
        {
            "id": 7,
            "notes": ["[PER] rang", ("ok", None, True, 2.5)],
            "text": "Ask Dr. [PER]",
            "user": {"phone": "[PHONE]", "dateOfBirth": "[BIRTH_DATE]", "pin": "[SECRET]"},
            "db": {"password": "[SECRET]", "version": "4.12.0.1", "created": "2024-02-11"},
            "seen": {"[EMAIL]": 1, "[EMAIL] (2)": 2},
        },
        {"text": "Vennick"},
    ]
    assert record == before


def test_a_bare_name_is_a_persons_where_the_record_describes_one():
    records = [{"Name": "tam", "Age": 34}, {"Name": "tam", "Size": 34}]
    assert Redactor(ORLA, patterns=True).transform(records) == [
        {"Name": "[PER]", "Age": 34},
        {"Name": "tam", "Size": 34},
    ]


def test_only_the_fields_that_are_named():
    name = "Orla Vennick"
    record = {"a": name, "b": {"c": name, "d": [name]}, "E": [name], "f": []}
    redactor = Redactor(ORLA, fields=["b.c", "e", "f"])
    assert redactor.transform(record) == record | {"b": {"c": "[PER]", "d": [name]}, "E": ["[PER]"]}
    with pytest.raises(ValueError, match=r"record 1 of X: it has no field 'b\.c'"):
        redactor.transform([record, record | {"b": name}])


def test_a_table_keeps_its_shape_and_the_types_that_it_can():
    frame = pd.DataFrame(
        {
            "who": pd.Categorical(["Orla Vennick", "nobody"]),
            "note": ["Vennick rang", None],
            "phone": [4155552671, np.nan],
            "total": [250, 300],
        },
        index=["x", "x"],
    )
    expected = frame.assign(
        who=pd.Categorical(["[PER]", "nobody"]),
        note=["[PER] rang", None],
        phone=["[PHONE]", np.nan],
    )
    redactor = Redactor(ORLA, patterns=True)
    pd.testing.assert_frame_equal(redactor.transform(frame), expected)
    pd.testing.assert_series_equal(redactor.transform(frame["phone"]), expected["phone"])
    twice = frame[["who", "who"]]
    pd.testing.assert_frame_equal(redactor.transform(twice), expected[["who", "who"]])
    assert redactor.transform(np.array(["Orla Vennick"])).tolist() == ["[PER]"]


def test_threads_give_the_same_answers_in_order():
    texts = [f"{number} Orla Vennick {'and so on ' * 500}" for number in range(60)]
    expected = [text.replace("Orla Vennick", "[PER]") for text in texts]
    assert Redactor(ORLA, n_jobs=2).transform(iter(texts)) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it uses threads")
def test_forked_workers_give_the_same_answers():
    run_python(
        "import os; from sklearn_senna import Redactor\n"
        "forks = []; os.register_at_fork(after_in_parent=lambda: forks.append(1))\n"
        "X = [{'n': n, 'a': 'Dear Maria Lopez, ' + 'and so on ' * 500} for n in range(50)]\n"
        "assert Redactor(n_jobs=2).pseudonymize(X) == Redactor().pseudonymize(X)\n"
        "assert len(forks) == 2\n"
    )


def test_it_is_a_step_of_a_pipeline_and_can_be_saved(tagger, tmp_path):
    pipeline = clone(make_pipeline(Redactor(tagger, rules=ORLA), CountVectorizer()))
    assert "vennick" not in pipeline.fit(["Orla Vennick left"])[-1].vocabulary_
    save(Redactor(ORLA, keep=["Orla"]), tmp_path / "redactor.skops")
    assert load(tmp_path / "redactor.skops").transform(["Orla Vennick, Orla"]) == ["[PER], Orla"]


def test_a_hash_is_keyed_and_the_key_is_neither_shown_nor_saved():
    redactor = Redactor(ORLA, replacement="{label}:{hash}", key="s3cret")
    digest = hmac.new(b"s3cret", b"orla vennick", "sha256").hexdigest()[:16]
    assert clone(redactor).transform(["Orla  Vennick"]) == [f"PER:{digest}"]
    pipeline = make_pipeline(redactor, CountVectorizer())
    assert "s3cret" not in repr(pipeline) + pipeline._repr_html_() + repr(redactor.get_params())
    saved = pickle.dumps(pipeline)
    assert b"s3cret" not in saved
    with pytest.raises(ValueError, match="needs a secret key"):
        pickle.loads(saved)[0].transform(["Orla"])


@pytest.mark.parametrize(
    ("params", "X", "message"),
    [
        ({"labels": ["PERSON"]}, ["Orla"], "no label 'PERSON', so nothing"),
        *(({"replacement": r}, ["Orla"], "only {label}") for r in ("{label[2]}", "{", "{text}")),
        ({"threshold": 0}, ["Orla"], "threshold"),
        ({"fields": []}, ["Orla"], "nothing would be redacted"),
        ({"key": 4412}, ["Orla"], "str or bytes, not int"),
        ({}, ["", {"scan": b"Orla"}], "record 1 of X: the field 'scan' is of type bytes"),
        ({}, 3, "must be a list"),
    ],
)
def test_bad_input_is_refused(params, X, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        Redactor(ORLA, **params).transform(X)


def test_a_blob_too_long_for_a_token_does_not_stop_a_model(tagger):
    (text,) = Redactor(tagger, patterns=True).transform(["a" * 100_001 + " jo@example.org"])
    assert text.endswith(" [EMAIL]")


def test_terms_in_a_table_and_in_other_spellings(tmp_path):
    (path := tmp_path / "names.csv").write_text('"Vennick, Orla"\nAnna Smith-Jones;\n')
    rules = RuleTagger(terms={"PER": path})
    assert redact(rules, ["Vennick, Orla; Anna Smith\u2011Jones\u200d"]) == ["[PER]; [PER]"]
    path.write_text("Orla Vennick,Tarn\n")
    with pytest.raises(ValueError, match="line 1: 2 columns"):
        rules.fit()


def test_an_empty_file_of_terms_draws_a_warning(tmp_path):
    (tmp_path / "names.txt").write_text("\n")
    with pytest.warns(UserWarning, match="names.txt: it holds no term"):
        RuleTagger(terms={"PER": tmp_path / "names.txt"}, patterns={"N": r"\d"}).fit()


@pytest.mark.parametrize("mark", ["'s", "’s"])
def test_a_possessive_is_no_part_of_a_name(mark):
    safe, mapping = Redactor(guessing(r"Orla\S+")).pseudonymize([f"Orla{mark} boat. Ask Orla"])
    assert (safe, mapping) == ([f"[PER_1]{mark} boat. Ask [PER_1]"], {"[PER_1]": "Orla"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nos. 2648/95, 28291/95 and 929/96 on 3/4", "nos. [ID], [ID] and [ID] on 3/4"),
        ("nos. AB-104 (boat); AB-77 (van) und AB-9", "nos. [ID] (boat); [ID] (van) und [ID]"),
        ("nos. 48211, 50112, 2500 euros", "nos. [ID], [ID], 2500 euros"),
        ("nos. 2648/95, 2024-01-05", "nos. [ID], 2024-01-05"),
    ],
)
def test_a_list_of_like_codes_goes_with_its_first(text, expected):
    assert redact(guessing(r"(?<=nos\. )[\w/-]+", "ID"), [text]) == [expected]


@pytest.mark.parametrize("levels", [["who"], ["who", "n"]])
def test_an_index_with_a_name_is_a_field(levels):
    table = pd.DataFrame({"who": ["Orla Vennick", "nobody"], "n": [1, 2], "note": ["Vennick", ""]})
    expected = table.replace({"Orla Vennick": "[PER]", "Vennick": "[PER]"}).set_index(levels)
    pd.testing.assert_frame_equal(Redactor(ORLA).transform(table.set_index(levels)), expected)


def test_a_redacted_column_goes_back_into_its_table():
    table = pd.DataFrame({"note": ["Orla Vennick"]}, pd.Index(["Orla Vennick"], name="who"))
    table["clean"] = Redactor(ORLA).transform(table["note"])
    assert table["clean"].tolist() == ["[PER]"]


def test_periods_are_searched_as_text():
    months = pd.period_range("2020-01", periods=2, freq="M", name="month")
    table = pd.DataFrame({"due": months + 1, "band": pd.interval_range(0, 2)}, months)
    pd.testing.assert_frame_equal(Redactor(ORLA).transform(table), table)
