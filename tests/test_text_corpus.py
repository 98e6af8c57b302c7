import gzip

import pytest

from sklearn_senna.io import TextCorpus

CLEAN = "a b\u00a0c\nd\u0085e # f\n"
SENTENCES = [["a", "b\u00a0c"], ["d\u0085e", "#", "f"]]


@pytest.mark.parametrize(
    "text",
    [CLEAN, "\ufeff" + CLEAN.replace("\n", "\r\n"), "\n \t\n" + CLEAN.replace(" ", " \t")[:-1]],
)
def test_files_as_people_save_them(text, tmp_path):
    (tmp_path / "1.txt").write_bytes(text.encode())
    (tmp_path / "2.txt.GZ").write_bytes(gzip.compress(text.encode()))
    (tmp_path / ".DS_Store").write_bytes(b"\xff")
    corpus = TextCorpus(tmp_path)
    assert list(corpus) == list(corpus) == SENTENCES * 2


def test_another_encoding_and_tokenizer(tmp_path):
    (tmp_path / "zh.txt").write_text("北京\n", "utf-16")
    assert list(TextCorpus([tmp_path / "zh.txt"], encoding="utf-16", tokenizer=list)) == [
        ["北", "京"]
    ]


def test_an_endless_line_is_parted_between_words(tmp_path):
    words = [f"w{number}" for number in range(120_000)] + ["x" * 600_000, "end"]
    (tmp_path / "line.txt").write_text(" ".join(words))
    sentences = list(TextCorpus(tmp_path))
    assert [word for sentence in sentences for word in sentence] == words
    assert max(map(len, sentences)) < 50_000


def test_errors_name_the_file(tmp_path):
    with pytest.raises(ValueError, match="no files"):
        TextCorpus(tmp_path)
    with pytest.raises(FileNotFoundError, match=r"absent\.txt"):
        TextCorpus(tmp_path / "absent.txt")
    (tmp_path / "old.txt").write_bytes(b"a b\n" * 9000 + b"caf\xe9 au lait\n")
    with pytest.raises(ValueError, match=r"old\.txt, line 9001: byte 0xe9.*encoding="):
        list(TextCorpus(tmp_path / "old.txt"))
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"a b\n" * 9000)[:-20])
    with pytest.raises(ValueError, match=r"cut\.gz is no complete gzip file"):
        list(TextCorpus(tmp_path / "cut.gz"))
