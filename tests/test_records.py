import csv
import datetime
import gzip
import io
import json
import os
import pickle
import random
from decimal import Decimal
from pathlib import Path

import pytest

from sklearn_senna.exceptions import InputError, InputWarning
from sklearn_senna.io import read_records, write_records


@pytest.fixture(autouse=True)
def _in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def hidden(value):
    if isinstance(value, dict):
        return {key: hidden(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(hidden, value))
    return value.replace("Orla", "[PER]") if isinstance(value, str) else value


def rewrite(name, output, **options):
    reader = read_records(name, **options)
    records = (record.replaced(hidden(record)) for record in reader)
    write_records(output, records, like=reader, heading=hidden)


FILES = {
    "lines.txt": "\ufeff  Orla\t \r\n\r\n\x0cé Orla  \n\n \n",
    "a.jsonl": '{"n":1.50,  "t":"\\u00e9 \\"Orla\\"" , "z":[ ],"big":1e400,"x":NaN}\r\n\n',
    "nested.jsonl": ' {"u" :{"to":["Orla" ,1E2], "n":-0.0 }} \n{"a":"Orla","a":"é Orla"}',
    "a.csv": 'id;text;note\r\n007;"Orla; ""hi""\nOrla";"x"\r\n;;\r\n8;;=1 Orla;\r\n',
    "title.csv": "For Orla,,,\n\na,a,a.1,text\nOrla,2 Orla,3,Orla\n",
    "quotes.tsv": 'title\ttext\n"Big news\tOrla, here\nscreen 5"\tfine\n',
    "no_header.csv": "Orla,1\nOrla,2\n",
    "header_only.csv": "id,text\n",
    "one_column.csv": 'text\n"Orla, hi"\nOrla\n',
    "empty.jsonl": "\n",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("n_bytes", [1, 1000])
def test_only_the_changed_bytes_change(name, n_bytes, monkeypatch):
    monkeypatch.setattr("sklearn_senna.io._records.lines._READ_BYTES", n_bytes)
    Path(name).write_bytes(FILES[name].encode())
    rewrite(name, "out")
    assert Path("out").read_bytes().decode() == hidden(FILES[name])


def test_paragraphs_keep_their_line_ends():
    Path("a.txt").write_bytes(b"Dear\r\nOrla\r\n\r\n\r\nBye")
    assert next(read_records("a.txt", format="paragraphs")) == {"text": "Dear\nOrla"}
    rewrite("a.txt", "out", format="paragraphs")
    assert Path("out").read_bytes() == b"Dear\r\n[PER]\r\n\r\n\r\nBye"


def test_no_field_hides_another_also_in_another_format():
    Path("a.csv").write_text(FILES["title.csv"])
    assert [list(record) for record in read_records("a.csv")] == [["a", "a.2", "a.1", "text"]]
    Path("a.jsonl").write_text('{"n": 1e400, "l": [1e400]}')
    write_records("b.jsonl", map(dict, read_records(["a.csv", "a.jsonl"])))
    assert Path("b.jsonl").read_text().splitlines() == [
        '{"a": "Orla", "a.2": "2 Orla", "a.1": "3", "text": "Orla"}',
        '{"n": 1e400, "l": [1e400]}',
    ]


def test_fields_are_added_removed_and_renamed():
    Path("a.jsonl").write_text('{"a":1.0,"b":2.50,"c":3}\n')
    write_records("b.jsonl", (r.replaced({"b": r["b"], "d": 4}) for r in read_records("a.jsonl")))
    assert Path("b.jsonl").read_text() == '{"b": 2.5, "d": 4}\n'
    write_records("b.jsonl", (r | {"a": [2], "d": 4} for r in read_records("a.jsonl")))
    assert Path("b.jsonl").read_text() == '{"a":[2],"b":2.50,"c":3, "d": 4}\n'
    Path("a.csv").write_text('a;b\n"1";2\n')
    write_records("b.csv", (r | {"c": "x;y"} for r in read_records(["a.csv", "a.csv"])))
    assert list(read_records("b.csv")) == [{"a": "1", "b": "2", "c": "x;y"}] * 2
    with pytest.raises(InputError, match="not the first record's"):
        write_records("c.csv", [record := next(read_records("a.csv")), record | {"z": 2}])
    with pytest.raises(ValueError, match="names a table"):
        write_records("c.csv", [{"a": 1}])


@pytest.mark.parametrize("separator", ",;\t|")
def test_tables_agree_with_the_csv_module(separator):
    rng = random.Random(0)
    rows = [["x" + "".join(rng.choices('a ,;"\n', k=4)) for _ in range(3)] for _ in range(50)]
    with open("a.csv", "w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["p", "q", "r"], *rows])
    assert [list(record.values()) for record in read_records("a.csv")] == rows


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("id,text,total\n1,see https://example.org/a,250\n", "csv"),
        ("name\temail\nOrla\tjo@example.org\n", "tsv"),
        ("Dear Orla,\nThanks,\n", "lines"),
        ("Hello, Orla\nBye, now\n", "lines"),
        ('{"text": "a"}', "jsonl"),
    ],
)
def test_standard_input_is_told_by_its_content(content, format, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert {record.format for record in read_records("-")} == {format}


def test_a_record_is_given_before_the_next_has_come(monkeypatch):
    source, sink = os.pipe()
    with open(source) as stdin, open(sink, "wb", buffering=0) as pipe:
        monkeypatch.setattr("sys.stdin", stdin)
        pipe.write(b"id,text\n1,Orla\n")
        assert next(read_records("-")) == {"id": "1", "text": "Orla"}


def test_bad_records_stop_or_are_skipped():
    Path("a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "a"}\n{"text": 2}\n{"text": "c"}'))
    reader = read_records("a.jsonl.gz", text_key="text")
    assert next(reader).text == "a"
    with pytest.raises(InputError, match=r"line 2: its field 'text'.*on_error='skip'"):
        next(reader)
    with pytest.warns(InputWarning, match="1 text left out"):
        assert len(list(read_records("a.jsonl.gz", text_key="text", on_error="skip"))) == 2


def test_words_after_too_many_spaces_are_not_lost(monkeypatch):
    monkeypatch.setattr("sklearn_senna.io._records.lines.LONGEST_TEXT", 50)
    monkeypatch.setattr("sklearn_senna.io._records.lines._READ_BYTES", 7)
    Path("a.txt").write_text(" " * 99 + "Keep this.\n")
    for format in ("lines", "paragraphs"):
        with pytest.raises(InputError, match="the limit"):
            list(read_records("a.txt", format=format))


def test_an_output_is_whole_and_is_no_input(monkeypatch):
    Path("a.jsonl").write_text('{"a": 1}\nbroken\n')
    Path("b.jsonl").write_text("before")
    with pytest.raises(InputError, match="line 2"):
        write_records("b.jsonl", read_records("a.jsonl"))
    assert Path("b.jsonl").read_text() == "before"
    with pytest.raises(ValueError, match="also an input"):
        write_records("./a.jsonl", (record for record in read_records("a.jsonl")))
    with open("a.jsonl", "a") as appending, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", appending)
        with pytest.raises(ValueError, match="also an input"):
            write_records("-", read_records("a.jsonl"))


def test_a_pickled_record_forgets_what_it_replaced():
    Path("a.txt").write_text("Orla")
    assert b"Orla" not in pickle.dumps(next(read_records("a.txt")) | {"text": "[PER]"})


def test_parquet_keeps_its_types():
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {
        "n": arrow.array([1, None, 3], "int8"),
        "when": [datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC)] * 3,
        "price": [Decimal("1.50")] * 3,
        "user": [{"name": "Orla", "phone": 4155552671}] * 3,
        "text": arrow.array(["Orla left", None, "x"]).dictionary_encode(),
    }
    table = arrow.table(columns, metadata={"note": "kept"})
    parquet.write_table(table, "a.parquet", row_group_size=2)
    assert [r.text for r in read_records("a.parquet", text_key="Text")] == ["Orla left", "", "x"]
    rewrite("a.parquet", "b.parquet")
    written = parquet.ParquetFile("b.parquet")
    assert written.schema_arrow.equals(table.schema, check_metadata=True)
    assert written.read().to_pylist() == hidden(table.to_pylist())

    records = [r | {"user": {"name": "A", "phone": "[PHONE]"}} for r in read_records("a.parquet")]
    with pytest.raises(InputError, match="'user' fit no one"):
        write_records("c.parquet", records)
    with pytest.warns(InputWarning, match="became null"):
        write_records("c.parquet", records, on_misfit="null")
    assert next(read_records("c.parquet"))["user"] == {"name": "A", "phone": None}

    write_records("c.jsonl", read_records("a.parquet"))
    assert json.loads(Path("c.jsonl").read_text().split("\n")[0])["price"] == "1.50"
    write_records("d.parquet", read_records("c.jsonl"))
    assert list(read_records("d.parquet")) == list(read_records("c.jsonl"))
    parquet.write_table(table[:0], "e.parquet")
    rewrite("e.parquet", "f.parquet")
    assert parquet.read_schema("f.parquet") == table.schema


@pytest.mark.parametrize(
    ("source", "target"), [("a.csv", "b.tsv"), ("a.tsv", "b.csv"), ("a.txt", "b.csv")]
)
def test_no_file_gets_the_name_of_a_table_that_it_is_not(source, target):
    content = {"a.csv": "id,text\n1,Orla\n", "a.tsv": "id\ttext\n1\tOrla\n", "a.txt": "Orla\n"}
    Path(source).write_text(content[source])
    with pytest.raises(ValueError, match=f"Write NAME.{source[-3:]}"):
        write_records(target, read_records(source))
    assert not Path(target).exists()


@pytest.mark.parametrize("format", ["lines", "paragraphs"])
def test_plain_text_drops_no_new_field(format):
    Path("a.txt").write_text("Orla\n")
    with pytest.raises(InputError, match="only the field 'text'"):
        write_records("b.txt", (r | {"seen": True} for r in read_records("a.txt", format=format)))
