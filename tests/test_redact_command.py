import hmac
import json
import stat
import sys
from pathlib import Path

import pytest

from sklearn_senna import save

RULES = ["--model", "none", "--pattern", "PER=Orla Vennick"]
FILES = [
    ("a.txt", "\ufeff  Orla Vennick\t \r\n\r\n\x0cé jo@example.org  "),
    (
        "a.jsonl",
        '{"n":1.50,  "text":"\\u00e9 \\"Orla Vennick\\"" , "z":[ {"a":"jo@example.org"}]}\r\n\n',
    ),
    ("a.csv", 'id;text;note\r\n007;"Orla Vennick; ""hi""\nok";"jo@example.org"\r\n8;;=1\r\n'),
    ("a.csv", "Orla Vennick,jo@example.org\nOrla Vennick,x\n"),
    ("a.tsv", 'title\ttext\n"Big news\tOrla Vennick, jo@example.org\nscreen 5"\tfine\n'),
]


@pytest.mark.parametrize(("name", "content"), FILES)
def test_every_field_is_redacted_and_all_other_bytes_stay(senna, name, content):
    Path(name).write_bytes(content.encode())
    senna("redact", name, "-o", "out", *RULES)
    expected = content.replace("Orla Vennick", "[PER]").replace("jo@example.org", "[EMAIL]")
    assert Path("out").read_bytes() == expected.encode()


@pytest.mark.parametrize(("name", "content"), FILES)
def test_a_file_comes_back_from_its_pseudonyms(senna, name, content):
    Path(name).write_bytes(content.encode())
    senna("redact", name, "-o", f"safe_{name}", "--mapping", "map.json", *RULES)
    assert "[PER_1]" in Path(f"safe_{name}").read_text("utf-8")
    senna("redact", f"safe_{name}", "-o", "back", "--mapping", "map.json", "--restore")
    assert Path("back").read_bytes() == content.encode()


def test_a_first_row_with_a_date_or_a_long_number_is_data(senna):
    Path("a.csv").write_text("1001,Leeds\n1002,York\n")
    assert "Leeds" not in senna("redact", "a.csv")
    Path("a.csv").write_text("2019,Leeds\n3,4\n")
    assert "Leeds" in senna("redact", "a.csv")


def test_a_mapping_is_its_owners_alone_and_grows(senna):
    Path("map.json").write_text('{"[PER_1]": "Tam"}')
    assert senna("redact", "--mapping", "map.json", *RULES, stdin="Orla Vennick") == "[PER_2]"
    assert json.loads(Path("map.json").read_text()) == {"[PER_1]": "Tam", "[PER_2]": "Orla Vennick"}
    senna("redact", "--mapping", "new.json", *RULES, stdin="Orla Vennick")
    if sys.platform != "win32":
        assert {stat.S_IMODE(Path(p).stat().st_mode) for p in ("map.json", "new.json")} == {0o600}


def test_a_table_on_standard_input_and_the_counts(senna):
    table = "id,text,total\n1,see https://example.org/a,250\n2,4155552671,300\n3,4155552672,5\n"
    expected = "id,text,total\n1,see [URL],250\n2,[PHONE],300\n3,[PHONE],5\n"
    assert senna("redact", *RULES, stdin=table) == expected
    assert senna.err == "senna redact: read 3 records, and hid 2 PHONE, 1 URL\n"


def test_parquet_keeps_its_types(senna):
    pq, pa = pytest.importorskip("pyarrow.parquet"), pytest.importorskip("pyarrow")
    pq.write_table(pa.table({"who": [["Orla Vennick"]], "phone": [4155552671], "n": [3]}), "a.pq")
    senna("redact", "a.pq", "-o", "b.parquet", *RULES)
    assert pq.read_table("b.parquet").to_pylist() == [{"who": ["[PER]"], "phone": None, "n": 3}]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_name_is_hidden_through_its_whole_plain_file(senna, jobs):
    filler = ("and so on " * 100 + "\n") * 150
    Path("a.txt").write_text(f"Vennick\n{filler}Orla Vennick\n{filler}Thanks, Orla\n")
    Path("b.txt").write_text("Vennick\n")
    expected = f"[PER]\n{filler}[PER]\n{filler}Thanks, [PER]\nVennick\n"
    assert senna("redact", "a.txt", "b.txt", "--jobs", jobs, *RULES) == expected
    piped = senna("redact", "--jobs", jobs, *RULES, stdin=Path("a.txt").read_text())
    assert piped.endswith("Thanks, [PER]\n")


def test_a_number_wrapped_over_two_lines(senna):
    assert senna("redact", *RULES, stdin="card 4111 1111\r\n1111 1111 ok\r\n") == (
        "card [CARD]\r\n[CARD] ok\r\n"
    )


def test_the_patterns_stay_on_beside_any_model_until_turned_off(senna, tagger):
    save(tagger, "own.skops")
    assert senna("redact", "-m", "own.skops", stdin="to jo@example.org").endswith("[EMAIL]")
    assert senna("redact", *RULES, "--no-patterns", stdin="jo@example.org") == "jo@example.org"


def test_named_fields_and_kept_words(senna):
    record = json.dumps(dict.fromkeys("abc", "Orla Vennick, Orla"))
    options = "--field", "a", "--text-key", "c", "--keep", "Orla"
    assert json.loads(senna("redact", *RULES, *options, stdin=record)) == {
        "a": "[PER], Orla",
        "b": "Orla Vennick, Orla",
        "c": "[PER], Orla",
    }


def test_the_key_comes_from_the_environment_or_a_file(senna, monkeypatch):
    options = *RULES, "--replacement", "{hash}"
    assert "SENNA_REDACTION_KEY" in senna("redact", *options, stdin="Orla Vennick", fails=True)
    expected = hmac.new(b"s3cret", b"orla vennick", "sha256").hexdigest()[:16]
    assert "s3cret" not in senna("redact", *options, "--key", "s3cret", fails=True)
    Path("key").write_text("s3cret\n")
    assert senna("redact", *options, "--key-file", "key", stdin="Orla Vennick") == expected
    monkeypatch.setenv("SENNA_REDACTION_KEY", "s3cret")
    assert senna("redact", *options, stdin="Orla Vennick") == expected


def test_the_page_for_review_marks_what_would_go_and_keeps_text_as_text(senna):
    page = senna("redact", *RULES, "-f", "html", stdin='{"<i>who": "<script>Orla Vennick"}')
    assert "i who: &lt;script&gt;<mark" in page
    assert ">Orla Vennick<bdi" in page
    assert "would hide 1 PER" in senna.err


@pytest.mark.parametrize("bad", ['{"text": "Orla Vennick"', '{"body": "Orla Vennick"}'])
def test_a_record_that_fails_is_never_written(senna, bad):
    good, options = json.dumps({"text": "Orla Vennick left"}), [*RULES, "--field", "text"]
    Path("a.jsonl").write_text(f"{good}\n{bad}\n{good}\n")
    skipping = senna("redact", "a.jsonl", "--on-error", "skip", *options)
    assert skipping == '{"text": "[PER] left"}\n' * 2
    assert "line 2" in senna("redact", "a.jsonl", *options, fails=True)
    assert "Orla" not in senna.out
    senna("redact", "a.jsonl", "-o", "out", *options, fails=True)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Hi\nOrla Vennick".encode("utf-16-le"), "UTF-16"),
        ("a.txt", b'[{"text": "Hi,\\nOrla Vennick"}]', "JSON"),
        ("a.csv", b"id,text,note\n1,hi, Orla Vennick,", "4 columns"),
        ("a.txt", b" " * 10_200_000 + b"Orla Vennick", "the limit"),
        ("a.json", b'{\n  "name": "Orla Vennick"\n}', "indented JSON"),
        ("a.xlsx", b"PK\x03\x04\x14\x00\x06\x00\xb7\nOrla Vennick", "Excel"),
    ],
    ids=["utf-16", "array", "shifted", "overlong", "indented", "zip"],
)
def test_a_file_that_would_be_misread_is_not_passed_through(senna, name, content, message):
    Path(name).write_bytes(content)
    assert message in senna("redact", name, *RULES, fails=True)
    assert "Orla" not in senna.out.replace("\0", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([*RULES, "--model", "none"], "give --model once"),
        (["--model", "none"], "--terms or --pattern"),
        ([*RULES, "--replacement", "{label[2]}"], "only {label}"),
        ([*RULES, "--field", "body"], "plain text"),
        ([*RULES, "--terms", "X=t.txt", "-o", "t.txt"], "also an input"),
        ([*RULES, "--mapping", "a.txt"], "also an input"),
        ([*RULES, "--mapping", "t.txt"], "no mapping"),
        ([*RULES, "--mapping", "m", "-o", "m"], "one file"),
        (["--restore"], "--restore needs"),
    ],
)
def test_what_would_leak_or_destroy_is_refused(options, message, senna):
    for name in ("a.txt", "t.txt"):
        Path(name).write_text("Orla Vennick\n")
    assert message in senna("redact", "a.txt", *options, fails=True)
    assert not senna.out
    assert Path("a.txt").read_text() == Path("t.txt").read_text() == "Orla Vennick\n"


def test_a_number_wrapped_where_a_read_ends(senna):
    card = "card 4111 1111\n1111 1111\n"
    Path("a.txt").write_text("." * (2**17 - len("\ncard 4111 1111\n")) + "\n" + card)
    assert senna("redact", *RULES, "a.txt").endswith("card [CARD]\n[CARD]\n")


def test_a_mistyped_field_is_shown_beside_the_true_ones(senna):
    error = senna("redact", *RULES, "--field", "txt", stdin='{"id": 1, "text": "a"}', fails=True)
    assert "no field 'txt', only ['id', 'text']" in error
