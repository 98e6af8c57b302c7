import gzip

import pytest
from sklearn.model_selection import GroupKFold

from sklearn_senna.io import read_conll, read_labelled

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

CLEAN = "Orla NNP B-PER\nleft VBD O\n\nKöln NNP B-städt\n\n"
WORDS = [["Orla", "left"], ["Köln"]]
TAGS = [["B-PER", "O"], ["B-städt"]]


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="train.txt", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_conll(path, **options)

    return write_and_read


SAVED_FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(" ", "\t"),
    "padded tabs": CLEAN.replace(" ", " \t "),
    "aligned": CLEAN.replace(" ", "    "),
    "indented": "  " + CLEAN.replace("\n", "\n  "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "crlf twice converted": CLEAN.replace("\n", "\r\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "no last newline": CLEAN.rstrip(),
    "tab in separator lines": CLEAN.replace("\n\n", "\n\t\n"),
    "trailing white space": CLEAN.replace("\n", " \t\n"),
    "many blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n\n\n"),
    "short document mark": "-DOCSTART- O\n" + CLEAN,
    "spaced mark, tabbed rows": "-DOCSTART- -X- O\n" + CLEAN.replace(" ", "\t"),
    "tabbed mark, spaced rows": "-DOCSTART-\tO\n" + CLEAN,
    "mark as only separator": CLEAN.replace("\n\n", "\n-DOCSTART-\n"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_read_as_the_clean_file(read, form):
    assert read(SAVED_FORMS[form]) == (WORDS, TAGS)


def test_gzip(read):
    assert read(gzip.compress(CLEAN.encode()), "train.txt.gz") == (WORDS, TAGS)


@pytest.mark.parametrize("content", [CLEAN.encode(), gzip.compress(CLEAN.encode(), mtime=0)[:-12]])
def test_broken_gzip_is_named(read, content):
    with pytest.raises(ValueError, match=r"train\.gz is no complete gzip file"):
        read(content, "train.gz")


def test_hash_rows_are_tokens(read):
    assert read("#rain O\n# O\n") == ([["#rain", "#"]], [["O", "O"]])


@pytest.mark.parametrize("word", ["10 000", "a  b", " ", '"', "NA"])
def test_tabs_alone_separate_columns_in_a_file_that_has_them(read, word):
    assert read(f"{word}\tB-NUM\n") == ([[word]], [["B-NUM"]])


@pytest.mark.parametrize("separator", [" ", "\t"])
@pytest.mark.parametrize("character", ["\xa0", "\x85", "\u2028", "\u3000", "\x0c", "\x1c"])
def test_other_white_space_belongs_to_the_token(read, character, separator):
    words = [f"a{character}b", character]
    assert read("".join(f"{word}{separator}O\n" for word in words)) == ([words], [["O", "O"]])


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 4), ("utf-16", 1)])
def test_another_encoding_must_be_named(read, encoding, line):
    with pytest.raises(ValueError, match=rf"train\.txt, line {line}: .*encoding="):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding) == (WORDS, TAGS)


def test_choosing_columns(read):
    assert read(CLEAN, word=1, tag=0) == ([["NNP", "VBD"], ["NNP"]], WORDS)
    assert read(CLEAN, columns={"pos": -2})[0][1] == [{"word": "Köln", "pos": "NNP"}]
    assert read("a\t\tO\n", columns={"pos": 1})[0] == [[{"word": "a", "pos": None}]]


def test_unlabelled_file(read):
    assert read("Orla\nleft\n\nKöln\n", tag=None) == (WORDS, None)


def test_empty_file(read):
    X, y, groups = read("\n", return_groups=True)
    assert (X, y, groups.tolist()) == ([], [], [])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("-DOCSTART-\n\na O\n\nb O\n\n-DOCSTART-\n\n-DOCSTART-\n\nc O\n", [0, 0, 1]),
        ("a O\n\n-DOCSTART-\nb O\n\nc O\n", [0, 1, 1]),
        ("a O\n\nb O\n\nc O\n", [0, 1, 2]),
    ],
)
def test_groups_allow_a_grouped_split(read, content, expected):
    X, y, groups = read(content, return_groups=True)
    assert groups.tolist() == expected
    assert len(list(GroupKFold(2).split(X, y, groups))) == 2


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a O\n10 000 O\n", {}, "line 2: 3 columns where line 1 has 2.*with tabs"),
        ("a\tO\n\nb\t\n", {}, "line 3: 1 column where line 1 has 2"),
        ("a\tO\nb O\n", {}, "line 2: .*the same separator"),
        ("#rain\na O\nb O\n", {}, "line 1: 1 column where line 2 has 2"),
        ("a,O\nb,O\n", {}, "line 1: 'a,O' is one column.*tag=None"),
        ("a\tO\n\tO\n", {}, "line 2: the word .* is empty"),
        ("a\t\tx\n", {"tag": 1}, "line 1: the tag .* is empty"),
        (CLEAN, {"tag": 3}, "tag is 3, but there are only columns 0 to 2"),
        (CLEAN, {"tag": "ner"}, "tag must be a column's position"),
        (CLEAN, {"word": 2}, "both column 2"),
        (CLEAN, {"columns": ["pos"]}, "must map a name"),
        (CLEAN, {"columns": {"word": 1}}, "fills the column 'word'"),
        ("1\ta" + "\t_" * 8, {}, "Use read_conllu"),
    ],
)
def test_bad_input_is_explained(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("content", "words"), [('"a"\t"O"\n', ['"a"']), ('a\tO\n""""\tO\n', ["a", '""""'])]
)
def test_csv_quoting_draws_a_warning(read, content, words):
    with pytest.warns(UserWarning, match="looks quoted as in CSV"):
        assert read(content)[0] == [words]


def test_a_header_is_no_token(read):
    assert read("Token\tLabel\na\tO\n") == ([["a"]], [["O"]])
    assert read("pos\ttag\ttoken\nN\tB-X\ta\nV\tO\tb\n") == ([["a", "b"]], [["B-X", "O"]])
    assert read("word tag\n\nword tag\n") == ([["word"], ["word"]], [["tag"], ["tag"]])


def test_all_the_columns(read):
    assert read(CLEAN, columns="all")[0][1] == [{"word": "Köln", "column_1": "NNP"}]
    assert read("en:a O\nen:b O\n", columns="all")[0] == [["a", "b"]]


@pytest.mark.parametrize(
    ("name", "n_sentences", "n_tokens", "n_groups"),
    [
        ("conll2003/train.txt", 14_041, 203_621, 946),
        ("conll2003/dev.txt", 3_250, 51_362, 216),
        ("conll2003/test.txt", 3_453, 46_435, 231),
        ("conll2000/train.txt", 8_936, 211_727, 8_936),
        ("conll2000/test.txt", 2_012, 47_377, 2_012),
        ("wnut17/train.conll", 3_394, 62_730, 3_394),
        ("wnut17/dev.conll", 1_009, 15_733, 1_009),
        ("wnut17/test.conll", 1_287, 23_394, 1_287),
        ("ncbi_disease/train.tsv", 5_424, 135_701, 5_424),
        ("ncbi_disease/dev.tsv", 923, 23_969, 923),
        ("ncbi_disease/test.tsv", 940, 24_497, 940),
        ("zh_resume_ner/train.char.bmes", 3_821, 124_099, 3_821),
        ("zh_resume_ner/dev.char.bmes", 463, 13_890, 463),
        ("zh_resume_ner/test.char.bmes", 477, 15_100, 477),
    ],
)
def test_real_corpora(data_dir, name, n_sentences, n_tokens, n_groups):
    X, y, groups = read_conll(data_dir / name, return_groups=True)
    assert (len(X), sum(map(len, y)), len(set(groups))) == (n_sentences, n_tokens, n_groups)


@pytest.mark.parametrize("header", ["word  entities", "word  upos", "Token\tLabel"])
def test_a_header_above_every_sentence_as_the_command_prints_it(read, header):
    rows = "Orla\tB-PER\nleft\tO\n\n" if "\t" in header else "Orla  B-PER\nleft  O\n\n"
    assert read(f"{header}\n{rows}" * 2) == ([["Orla", "left"]] * 2, [["B-PER", "O"]] * 2)


@pytest.mark.parametrize(
    "content",
    [
        "Orla left the town today\nShe came back very late\n",
        "Marie Curie left Warsaw.\n\nThen I saw Paris.\n",
        "Orla left town .\nShe came back .\n",
        "Orla left.\nShe returned.\n",
        "Orla left town.\nShe came back very late.\n",
    ],
)
def test_a_few_lines_of_prose_are_no_columns(content, tmp_path):
    (path := tmp_path / "notes.txt").write_text(content)
    with pytest.raises(ValueError, match=r"look like plain text.*unlabelled text"):
        read_labelled(path)


def test_columns_that_look_like_prose(read):
    assert read("dogs noun\nbark verb\n")[1] == [["noun", "verb"]]
    assert read("dogs dog NOUN\nbark bark VERB\n")[1] == [["NOUN", "VERB"]]
    assert read("dogs dog noun\ncats cat noun\n")[1] == [["noun", "noun"]]
    with pytest.raises(ValueError, match="tag=-1"):
        read("dogs dog noun\nbark bark verb\n")
    assert read("dogs dog noun\nbark bark verb\n", tag=-1)[1] == [["noun", "verb"]]
