import json
from pathlib import Path

import pytest

from sklearn_senna import RuleTagger, presets, redact

RULES = ["--model", "none", "--pattern", "EMAIL", "--pattern", "PER=Orla Vennick"]


def test_by_default_it_hides_names_and_personal_details():
    text = "Maria Lopez wrote from Paris to jo@example.org on 3 May."
    assert redact(None, [text]) == ["[PER] wrote from [LOC] to [EMAIL] on 3 May."]
    assert redact(None, [text], labels=["EMAIL"], replacement="*") == [
        text.replace("jo@example.org", "*")
    ]


def test_overlapping_spans_are_covered_whole():
    rules = RuleTagger(terms={"ORG": ["Bank of Tarn"], "LOC": ["Tarn Valley"]})
    assert redact(rules, ["The Bank of Tarn Valley shut."]) == ["The [ORG] shut."]


def test_a_name_found_once_is_hidden_throughout_its_own_text():
    rules = RuleTagger(patterns={"PER": r"(?<=Dr\. )\w+ \w+"})
    texts = ["VENNICK left. Ask Dr. Orla Vennick, or Orla's son.", "Vennick left."]
    assert redact(rules, texts) == ["[PER] left. Ask Dr. [PER], or [PER]'s son.", "Vennick left."]


def test_a_label_that_the_tagger_lacks_is_refused():
    with pytest.raises(ValueError, match="no label 'PERSON', so nothing"):
        redact(None, ["Orla"], labels=["PERSON"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeff  Orla Vennick\t \r\n\r\n\x0cé jo@example.org  "),
        ("a.jsonl", '{"n":1.50,  "text":"\\u00e9 \\"Orla Vennick\\"" , "z":[ ]}\r\n\n'),
        ("a.csv", 'id;text;note\r\n007;"Orla Vennick; ""hi""\njo@example.org";"x"\r\n8;;=1\r\n'),
    ],
)
def test_the_command_leaves_all_other_bytes_as_they_were(senna, name, content):
    Path(name).write_bytes(content.encode())
    senna("redact", name, "-o", "out", *RULES)
    expected = content.replace("Orla Vennick", "[PER]").replace("jo@example.org", "[EMAIL]")
    assert Path("out").read_bytes() == expected.encode()


@pytest.mark.parametrize("bad", ['{"text": "Orla Vennick"', '{"body": "Orla Vennick"}'])
def test_a_record_that_fails_is_never_written(senna, bad):
    good = json.dumps({"text": "Orla Vennick left"})
    Path("a.jsonl").write_text(f"{good}\n{bad}\n{good}\n")
    skipping = senna("redact", "a.jsonl", "--on-error", "skip", *RULES)
    assert skipping == '{"text": "[PER] left"}\n' * 2
    assert "line 2" in senna("redact", "a.jsonl", *RULES, fails=True)
    assert "Orla" not in senna.out
    senna("redact", "a.jsonl", "-o", "out", *RULES, fails=True)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tel.555-123-4567x12", "Tel.[PHONE]"),
        ("555-123-4567/555-123-9999,555-123-0000", "[PHONE]/[PHONE],[PHONE]"),
        ("020 7946 0958 020 7946 0959", "[PHONE] [PHONE]"),
        ("0044 20 7946 0958 or 5551234567", "[PHONE] or [PHONE]"),
        ("ip:2001:db8::1 at example.com/in/jo.", "ip:[IP] at [URL]."),
        ("4111  1111  1111  1111", "[CARD]"),
        ("1 020 794 609 fish, 3.0123456789 kg", "1 020 794 609 fish, 3.0123456789 kg"),
    ],
)
def test_details_as_people_type_them(text, expected):
    assert redact(RuleTagger(patterns=presets.PATTERNS), [text]) == [expected]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Hi\nOrla Vennick".encode("utf-16-le"), "UTF-16"),
        ("a.txt", b'[{"text": "Hi,\\nOrla Vennick"}]', "JSON"),
        ("a.csv", b"id,text,note\n1,hi, Orla Vennick,", "4 columns"),
    ],
)
def test_a_file_that_would_be_misread_is_not_passed_through(senna, name, content, message):
    Path(name).write_bytes(content)
    assert message in senna("redact", name, *RULES, fails=True)
    assert "Orla" not in senna.out.replace("\0", "")


def test_terms_in_a_table_and_in_other_spellings(tmp_path):
    (path := tmp_path / "names.csv").write_text('"Vennick, Orla"\nAnna Smith-Jones;\n')
    rules = RuleTagger(terms={"PER": path})
    assert redact(rules, ["Vennick, Orla; Anna Smith\u2011Jones\u200d"]) == ["[PER]; [PER]"]
    path.write_text("Orla Vennick,Tarn\n")
    with pytest.raises(ValueError, match="line 1: 2 columns"):
        rules.fit()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([*RULES, "--text-key", "a", "--text-key", "b"], "give --text-key once"),
        ([*RULES, "--model", "none"], "give --model once"),
        (["--model", "none"], "--terms or --pattern"),
        ([*RULES, "--on-error", "skip"], "this is a JSON array"),
    ],
)
def test_what_would_leave_something_unredacted_is_refused(options, message, senna):
    assert message in senna("redact", *options, stdin='[{"text": "jo@example.org"}]', fails=True)
    assert not senna.out


def test_an_empty_file_of_terms_draws_a_warning(tmp_path):
    (tmp_path / "names.txt").write_text("\n")
    with pytest.warns(UserWarning, match="names.txt: it holds no term"):
        RuleTagger(terms={"PER": tmp_path / "names.txt"}, patterns={"N": r"\d"}).fit()
