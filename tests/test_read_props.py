import pytest

from sklearn_senna.io import read_predicates, read_props
from sklearn_senna.metrics import span_classification_report, unscored_labels

CLEAN = """\
Orla NNP (S(NP*) - (ARG0*) (ARG0*)
tried VBD (VP* try (V*) *
to TO (VP* - (ARG1* *
give VB (VP* give * (V*
up RP *)))) - *) *)

* SYM (X*) -

Go VB (S(VP*)) go (V*)
"""
ROLES = [
    ["B-ARG0", "B-V", "B-ARG1", "I-ARG1", "I-ARG1"],
    ["B-ARG0", "O", "O", "B-V", "I-V"],
    ["B-V"],
]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "train.props"
        path.write_bytes(content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "     ").replace("\n", " \n"),
        CLEAN.replace(" ", "\t").replace("\n", "\t\t\r\n"),
        "\ufeff" + CLEAN.rstrip(),
        CLEAN.replace("(ARG0*)", "(ARG0*ARG0)"),
    ],
    ids=["spaces", "tabs", "aligned", "spreadsheet", "byte-order mark", "labelled closings"],
)
def test_one_sample_a_predicate(saved, content):
    X, y, groups = read_props(saved(content), return_groups=True)
    assert y == ROLES
    assert [[token["word"] for token in sample if token["predicate"]] for sample in X] == [
        ["tried"],
        ["give", "up"],
        ["Go"],
    ]
    assert groups.tolist() == [0, 0, 2]


def test_columns(saved):
    X, _ = read_props(saved(CLEAN), columns={"pos": 1, "lemma": -1})
    assert X[2] == [{"word": "Go", "pos": "VB", "lemma": "go", "predicate": True}]


@pytest.mark.parametrize("options", [{}, {"lemma": 5}])
def test_leading_columns_may_hold_brackets(saved, options):
    content = "Orla NNP (S(NP*) (PER*) - - (A0*)\nleft VBD (VP*)) * 01 leave (V*)\n"
    assert read_props(saved(content), **options)[1] == [["B-A0", "B-V"]]


def test_the_word_may_come_later(saved):
    assert read_predicates(saved("1 Go go (V*)"), word=1) == ([["Go"]], [["B-V"]])


def test_predicate_finding_keeps_every_sentence(saved):
    X, y, groups = read_predicates(saved(CLEAN), return_groups=True)
    assert X == [["Orla", "tried", "to", "give", "up"], ["*"], ["Go"]]
    assert y == [["O", "B-V", "O", "B-V", "I-V"], ["O"], ["B-V"]]
    assert groups.tolist() == [0, 1, 2]


def test_predicates_that_share_a_token_are_one_span_and_neighbours_two(saved):
    content = "stir stirfry (V* * *\nfry fry *) (V*) *\nserve serve * * (V*)\n"
    assert read_predicates(saved(content))[1] == [["B-V", "I-V", "B-V"]]


def test_empty_file(saved):
    assert read_props(saved("")) == ([], [])


@pytest.mark.parametrize("reader", [read_props, read_predicates])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("- *) *)", "- * *)", r"line 3: in column 4, '\(ARG1' is never closed"),
        ("(ARG1*", "*", r"line 5: in column 4, '\*\)' closes a role that is not open"),
        ("- *) *)", "- *ARG2) *)", "line 5: .*closes a role that is not open"),
        ("- (ARG0*)", "- (ARG0*", r"line 2: .*while '\(ARG0' of line 1 is still open"),
        ("(ARG0*)\n", "ARG0\n", "line 1: in column 5, 'ARG0' is none of"),
        ("(ARG1*", "(ARG1(ARG2*", "line 3: .*cannot nest"),
        ("go (V*)", "go *", "line 9: .*has 0 V spans"),
        ("- (ARG0*)", "- (V*)", "line 1: .*has 2 V spans"),
        (" try ", " - ", "line 1: this sentence has 1 lemmas in column 3 but 2 columns"),
        ("(V*) *\n", "(V*)\n", "line 2: 5 columns where line 1 has 6"),
        ("(X*) -", "(X*)", "line 7: the row ends before the lemma"),
    ],
)
def test_a_broken_file_is_explained(saved, reader, old, new, message):
    with pytest.raises(ValueError, match=r"train\.props, " + message):
        reader(saved(CLEAN.replace(old, new)))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("- (A0*)\nleave (V*)\n", {}, "needs a column of words"),
        ("Orla B-PER\n", {}, "one column of brackets"),
        (CLEAN, {"columns": {"role": 4}}, "only columns 0 to 3"),
        (CLEAN, {"columns": {"predicate": 3}}, "fills the column 'predicate'"),
        (CLEAN, {"lemma": -1}, "counted from 0"),
    ],
    ids=["no words", "no roles", "role as column", "reserved name", "negative lemma"],
)
def test_a_wrong_layout_is_explained(saved, content, options, message):
    with pytest.raises(ValueError, match=message):
        read_props(saved(content), **options)


@pytest.mark.parametrize(
    ("name", "n_sentences", "n_tokens", "n_without", "n_predicates", "n_long", "n_arguments"),
    [
        ("train", 12_542, 204_550, 1_988, 40_482, 661, 81_383),
        ("dev", 1_974, 24_969, 438, 4_977, 67, 9_580),
        ("test", 2_062, 25_009, 524, 4_799, 82, 9_329),
    ],
)
@pytest.mark.slow
def test_real_corpus(
    data_dir, name, n_sentences, n_tokens, n_without, n_predicates, n_long, n_arguments
):
    path = data_dir / "srl_ewt" / f"{name}.txt"
    X, y, groups = read_props(path, return_groups=True)
    assert (len(X), len(set(groups))) == (n_predicates, n_sentences - n_without)
    assert sum(sum(token["predicate"] for token in sample) > 1 for sample in X) == n_long
    report = span_classification_report(y, y, ignore_labels=unscored_labels(X), output_dict=True)
    assert report["micro avg"]["support"] == n_arguments

    sentences, tags = read_predicates(path)
    assert (len(sentences), sum(map(len, sentences))) == (n_sentences, n_tokens)
    assert sum("B-V" not in sentence for sentence in tags) == n_without
