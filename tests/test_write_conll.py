import gzip
import os

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_senna.io import read_conll, write_conll

WORDS = [["10 000", "#", " "], ["Köln"]]
TAGS = [["B-NUM", "O", "O"], ["B-städt"]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.txt"


def test_layout(path):
    write_conll(path, [[{"pos": "NNP", "word": "Orla"}]], [["B-PER"]], groups=["letter"])
    assert path.read_bytes() == b"-DOCSTART-\n\nOrla\tNNP\tB-PER\n\n"


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
@pytest.mark.parametrize("container", [list, iter, pd.Series])
def test_round_trip(path, container, encoding):
    write_conll(path, container(WORDS), container(TAGS), encoding=encoding)
    assert read_conll(path, encoding=encoding) == (WORDS, TAGS)


def test_gzip_without_tags(tmp_path):
    write_conll(tmp_path / "out.gz", [["a", "b"]])
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == b"a\nb\n\n"


def test_columns_round_trip(path):
    X = [[{"word": "a", "pos": "DT", "stem": None}, {"stem": "b", "pos": "NN", "word": "bs"}]]
    write_conll(path, X, [["O", "O"]])
    assert read_conll(path, columns={"pos": 1, "stem": 2}) == (X, [["O", "O"]])


def test_named_columns_alone_are_written(path):
    write_conll(path, [[{"word": "a", "score": 0.5, "pos": "DT"}]], columns=["pos"])
    assert path.read_bytes() == b"a\tDT\n\n"


def test_groups_round_trip(path):
    write_conll(path, [["a"]] * 3, [["O"]] * 3, groups=["x", "x", "w"])
    assert read_conll(path, return_groups=True)[2].tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ([["a", "b\tc"]], None, {}, "sentence 0, token 1: .*a tab or a line end"),
        ([["a"]], [["O\n"]], {}, "the tag.*a tab or a line end"),
        ([[""]], [["O"]], {}, "the word is empty"),
        ([["a "]], [["O"]], {}, "spaces at an end"),
        ([["a b"]], None, {}, "several columns"),
        ([["-DOCSTART-"]], [["O"]], {}, "as a mark"),
        ([["\ud800"]], [["O"]], {}, "utf-8 cannot hold"),
        ([["a"]], [[7]], {}, "the tag is 7.*only text"),
        ([["a"]], [[None]], {}, "the tag is None"),
        ([[{"word": "a", "title": True}]], None, {}, "column 'title' is True"),
        ([[{"word": "a", "pos": None}]], None, {}, "last cell is blank"),
        ([[{"pos": "DT"}]], None, {}, "its columns are"),
        ([["a", {"word": "b", "pos": "NN"}]], None, {}, "token 1: its columns are"),
        ([["a"]], None, {"columns": {"pos": 1}}, "a list of names"),
        ([["a"], []], None, {}, "sentence 1 of X is empty"),
        (["a b"], None, {}, "one list a sentence"),
        ([["a"]], [["O", "O"]], {}, "sentence 0 has 1 tokens but 2 tags"),
        ([["a"]], [], {}, "X has 1 sentences but y has 0"),
        ([["a"]], None, {"groups": [0, 0]}, "groups has 2"),
        ([["a"]] * 3, None, {"groups": [0, 1, 0]}, "sentence 2 returns to group 0"),
    ],
)
def test_what_would_not_read_back_is_refused_and_the_old_file_kept(path, X, y, options, message):
    path.write_text("old")
    with pytest.raises(ValueError, match=message):
        write_conll(path, X, y, **options)
    assert path.read_text() == "old"


def test_a_full_disk_leaves_only_the_old_file(path, monkeypatch):
    def fail(descriptor):
        raise OSError("No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        write_conll(path, WORDS, TAGS)
    assert [(file, file.read_text()) for file in path.parent.iterdir()] == [(path, "old")]


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and file modes")
def test_a_link_and_its_file_mode_survive(path, tmp_path):
    path.touch(mode=0o600)
    (tmp_path / "link").symlink_to(path)
    write_conll(tmp_path / "link", WORDS, TAGS)
    assert read_conll(path) == (WORDS, TAGS)
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_folder_is_no_target(tmp_path):
    with pytest.raises(ValueError, match="give the path of a file"):
        write_conll(tmp_path, WORDS, TAGS)
    with pytest.raises(FileNotFoundError, match="create its folder"):
        write_conll(tmp_path / "missing" / "out.txt", WORDS, TAGS)


cells = st.lists(
    st.sampled_from([*"abc# \t\r\xa0\x85\ufeff\0", "-DOCSTART-"]), min_size=1, max_size=2
).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=2), st.booleans())
def test_whatever_is_written_reads_back_the_same(tmp_path_factory, rows, has_tags):
    path = tmp_path_factory.mktemp("round_trip") / "out.txt"
    X = [[word for word, _ in rows]]
    y = [[tag for _, tag in rows]] if has_tags else None
    try:
        write_conll(path, X, y)
    except ValueError:
        assert not path.exists()
    else:
        assert read_conll(path, tag=-1 if has_tags else None) == (X, y)


def test_a_full_disk_names_the_file(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match=r"No space.*tagged\.txt"):
        write_conll(tmp_path / "tagged.txt", [["a"]])
    assert not list(tmp_path.iterdir())
