import gzip

import conllu
import pytest

from sklearn_senna.io import read_conllu

CLEAN = """\
# newdoc id = first
# text = Don't go
1-2|Don't|_|_|_|_|_|_|_|_
1|Do|do|AUX|VB|Mood=Imp|3|aux|_|_
2|n't|not|PART|RB|_|3|advmod|_|_
2.1|you|you|PRON|PRP|_|_|_|3:nsubj|_
3|go|go|VERB|_|_|0|root|_|_

1|#|#|SYM|NN|_|0|root|_|_
2|10  000|10  000|NUM|CD|_|1|nummod|_|_

# newdoc
1|_|_|PUNCT|NFP|_|0|root|_|_

""".replace("|", "\t")
WORDS = [["Do", "n't", "go"], ["#", "10  000"], ["_"]]
TAGS = [["AUX", "PART", "VERB"], ["SYM", "NUM"], ["PUNCT"]]


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="train.conllu", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_conllu(path, **options)

    return write_and_read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\t\n"),
        CLEAN.replace("# newdoc\n", "# newdoc\n\n") + "# the end\n",
    ],
    ids=["clean", "byte-order mark", "no last newline", "crlf", "trailing tabs", "lone comments"],
)
def test_words_are_read_without_ranges_and_empty_nodes(read, content):
    X, y, groups = read(content, return_groups=True)
    assert (X, y, groups.tolist()) == (WORDS, TAGS, [0, 0, 1])


def test_gzip(read):
    assert read(gzip.compress(CLEAN.encode()), "train.conllu.gz") == (WORDS, TAGS)


def test_without_newdoc_each_sentence_is_a_group(read):
    assert read(CLEAN.replace("newdoc", "newpar"), return_groups=True)[2].tolist() == [0, 1, 2]


def test_choosing_fields(read):
    X, y = read(CLEAN, tag="FEATS", columns={"lemma": "lemma", "fine": 4})
    assert X[0][0] == {"word": "Do", "lemma": "do", "fine": "VB"}
    assert y[0] == ["Mood=Imp", "_", "_"]
    assert read(CLEAN, tag=None) == (WORDS, None)


def test_a_tag_that_is_not_annotated_is_none(read):
    assert read(CLEAN, tag="xpos")[1][0] == ["VB", "RB", None]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN.replace("\t", " "), {}, "line 3: CoNLL-U has 10 fields.*this row has 1"),
        (CLEAN.replace("\tnot", ""), {}, "line 5: .*this row has 9"),
        (CLEAN.replace("\n\n", "\n"), {}, "line 8: the id is '1' where 4 is due"),
        (CLEAN.replace("1-2", "2-Jan"), {}, "line 3: the id is '2-Jan'"),
        (CLEAN.replace("AUX", ""), {}, "line 4: the upos .* is empty"),
        (CLEAN.replace("go", "gö").encode("latin-1"), {}, r"train\.conllu, line 2: .*encoding="),
        (CLEAN, {"tag": "ner"}, "no CoNLL-U field; choose one of id, form"),
        ("1\ta" + "\t_" * 8, {}, "every upos is '_'.*tag=None"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\t" not in value else "",
)
def test_bad_input_is_explained(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("name", "n_sentences", "n_words", "n_groups"),
    [
        ("ud_ewt/train.conllu", 12_544, 204_577, 540),
        ("ud_ewt/dev.conllu", 2_001, 25_147, 318),
        ("ud_ewt/test.conllu", 2_077, 25_094, 316),
        ("ud_zh_gsd/train.conllu", 3_997, 98_608, 3_997),
        ("ud_zh_gsd/dev.conllu", 500, 12_663, 500),
        ("ud_zh_gsd/test.conllu", 500, 12_012, 500),
        ("ud_hu_szeged/train.conllu", 910, 20_166, 910),
        ("ud_hu_szeged/dev.conllu", 441, 11_418, 441),
        ("ud_hu_szeged/test.conllu", 449, 10_448, 449),
    ],
)
def test_real_corpora(data_dir, name, n_sentences, n_words, n_groups):
    X, y, groups = read_conllu(data_dir / name, return_groups=True)
    assert (len(X), sum(map(len, y)), len(set(groups))) == (n_sentences, n_words, n_groups)


def test_equal_to_the_conllu_parser(data_dir):
    path = data_dir / "ud_ewt/dev.conllu"
    parsed = [
        [token for token in sentence if isinstance(token["id"], int)]
        for sentence in conllu.parse(path.read_text(encoding="utf-8"))
    ]
    X, y = read_conllu(path)
    assert [[token["form"] for token in sentence] for sentence in parsed] == X
    assert [[token["upos"] for token in sentence] for sentence in parsed] == y
