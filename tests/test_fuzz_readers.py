"""Whatever a file holds, a reader gives a sound result or a ValueError that names the file."""

import copy
import gzip
import io
import json
import os
import random
import shutil
import struct
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from sklearn_senna import io as readers
from sklearn_senna._utils import text_files
from sklearn_senna.vectors import WordVectors

pytestmark = pytest.mark.filterwarnings("ignore")

# Set SENNA_FUZZ_ROUNDS for a longer search.
N_ROUNDS = int(os.environ.get("SENNA_FUZZ_ROUNDS", 100))
EXPORTS = Path(__file__).parent / "exports"
JSON_EXPORTS = sorted(p.name for p in EXPORTS.glob("*.json*") if p.stem.find("expected") < 0)
JSON_EXPORTS.remove("hf_tokens.dataset_info.json")

ODD_BYTES = [
    *(bytes([byte]) for byte in b"\0\t\n\r\x0b\x0c\x1c \"'#()*,-.;[]_{}\xff"),
    *(text.encode() for text in ["\ufeff", "\x85", "\xa0", "\u2028", "🎉", "²", "٣", "\\ud800"]),
    *(b"\n\n", b"-1", b"0", b"nan", b"1e999", b"null", b"-DOCSTART-", b"9" * 5000, b"[" * 3000),
]
ODD_VALUES = [
    *(None, True, -1, 0, 3, 10**30, 1.5, float("nan"), float("inf"), "", " ", "x", "[[", "\ud800"),
    *([], {}, [[]], [None], ["x"], [{}], [[0, 4, "X"]], [[0, 4, []]], {"text": 1}, "9" * 5000),
]


def zipped(data, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("all.jsonl"), data, method)
    return buffer.getvalue()


def read_corpus(path, **options):
    return list(readers.TextCorpus(path, **options)), None


def read_vectors(path):
    table = WordVectors.load(path)
    assert np.isfinite(table.vectors).all()
    assert len(table) == len(table.vectors)
    return [], None


def export(name):
    return (EXPORTS / name).read_bytes()


read_export = partial(readers.read_annotations, overlap="longest")
CONLL = b"-DOCSTART- O\n\nOrla NNP B-PER\nleft VBD O\n\nWhy WRB O\n"
CONLLU = b"# newdoc\n1-2 Don't _ _ _ _ _ _ _ _\n1 Do do AUX VB _ 0 root _ _\n".replace(b" ", b"\t")
PROPS = b"Orla - (A0*) (A0*)\ntried try (V*) *\nto - (A1* *\ngo go *) (V*)\n\nOh -\n"
BINARY = b"2 2\n" + b"".join(word + struct.pack("<2f", 1, 0.5) for word in (b"a ", b"\nb "))
CASES = {
    "a.conll": (readers.read_conll, CONLL),
    "a.conll.gz": (readers.read_conll, gzip.compress(CONLL, mtime=0)),
    "a.conllu": (readers.read_conllu, CONLLU),
    "a.props": (readers.read_props, PROPS),
    "b.props": (readers.read_predicates, PROPS),
    "a.csv": (partial(readers.read_csv, encoding="latin-1"), export("ner_dataset.csv")),
    "a.tsv": (partial(readers.read_csv, header=False), CONLL[14:].replace(b" ", b"\t")),
    "a.text": (read_corpus, CONLL),
    "a.text.gz": (read_corpus, gzip.compress(CONLL, mtime=0)),
    "b.text": (partial(read_corpus, encoding="utf-16"), CONLL.decode().encode("utf-16")),
    "a.vec": (read_vectors, b"3 2\ntarn 0.1 -2\nnew town 3 0.25\n7 1e-05 6\n"),
    "b.vec": (read_vectors, b"tarn 0.1\nlake 3\n"),
    "a.bin": (read_vectors, BINARY),
    "a.zip": (read_export, zipped(export("doccano_label.jsonl"))),
    "brat.ann": (read_export, export("brat.ann") + b"T9\tX 0 4;13 19\tOrla joined\n"),
    **{
        name: (read_export, export(name))
        for name in ["spacy_tuples.pyliteral", "doccano_trap_utf16.jsonl", "hf_tokens.jsonl"]
    },
}


@pytest.fixture
def folder(tmp_path):
    for name in ("brat.txt", "hf_tokens.dataset_info.json"):
        shutil.copyfile(EXPORTS / name, tmp_path / name)
    return tmp_path


def check(read, path, data):
    path.write_bytes(data)
    try:
        X, y = read(path)
    except ValueError as error:
        message = str(error)
    else:
        assert all(X), data
        assert y is None or list(map(len, X)) == list(map(len, y)), data
        return
    assert message.startswith(str(path)), data
    assert len(message) < len(str(path)) + 600, message[:300]


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 0, 1, 1, 4, 20, len(data)])
        other = rng.choice([b"", rng.randbytes(1), data[start:end] * 2, *rng.sample(ODD_BYTES, 4)])
        data = data[:start] + other + data[end:]
    return data


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", CASES)
def test_damaged_bytes(folder, name):
    read, data = CASES[name]
    (folder / name).write_bytes(data)
    assert len(read(folder / name)) == 2
    rng = random.Random(name)
    for _ in range(N_ROUNDS):
        check(read, folder / name, damaged(data, rng))


@pytest.mark.parametrize("name", JSON_EXPORTS)
def test_records_with_values_of_the_wrong_kind(folder, name):
    text = (
        export(name) if name.endswith(".json") else b"[%s]" % b",".join(export(name).splitlines())
    )
    rng = random.Random(name)
    for _ in range(N_ROUNDS // 2):
        records = json.loads(text)
        for holder, key in rng.sample(list(places(records)), rng.randint(1, 2)):
            holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
        check(read_export, folder / name, json.dumps(records).encode())


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.json", b"[" * 100_000),
        ("a.json", b'{"text": "a", "label": %s}' % (b"[" * 900 + b"]" * 900)),
        ("a.json", b'{"text": "a", "label": [[0, %s, "X"]]}' % (b"9" * 100_000)),
        ("a.py", b"(" * 100_000),
        ("a.py", b"-" * 100_000 + b"1"),
        ("a.py", b"1" + b"+1" * 100_000),
        ("a.py", b"[('a', [(0, 0x%s, 'X')])]" % (b"f" * 100_000)),
        ("a.zip", zipped(b"{}", zipfile.ZIP_BZIP2)),
        ("a.conllu", b"9" * 100_000 + b"\t_" * 9),
        ("a.conll", b"\r" * 300_000 + b"x"),
        ("a.text", b"x" * 5_000_000),
        ("a.vec", b"1000000001 300\n"),
        ("a.bin", b"999999999 65536\nword \0\0\0\0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_absurd_sizes_are_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=name):
        CASES.get(name, [read_export])[0](tmp_path / name)


@pytest.mark.parametrize("name", ["a.conll", "a.conllu", "a.props", "a.csv", "a.text", "a.vec"])
def test_a_gzip_bomb_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(text_files, "ALWAYS_UNPACKED_BYTES", 1000)
    (tmp_path / "bomb.gz").write_bytes(gzip.compress((b" " * 999 + b"\n") * 2000))
    with pytest.raises(ValueError, match=r"bomb\.gz unpacks to over 200 times its size"):
        CASES[name][0](tmp_path / "bomb.gz")


def test_only_a_large_and_repetitive_archive_is_a_bomb(tmp_path):
    (tmp_path / "small.zip").write_bytes(zipped(b" " * 2**20))
    assert read_export(tmp_path / "small.zip") == ([], [])
    (tmp_path / "bomb.zip").write_bytes(zipped(b" " * (32 * 2**20 + 1)))
    with pytest.raises(ValueError, match=r"bomb\.zip unpacks to over 200 times its size"):
        read_export(tmp_path / "bomb.zip")
