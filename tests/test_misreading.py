"""Files in other shapes give the clean file's result, or a message whose advice works."""

import json
import re
import shlex
import warnings
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_senna import WordVectors, load
from sklearn_senna.cli import main
from sklearn_senna.io import read_annotations, read_conll, read_conllu, read_csv, read_props
from sklearn_senna.tags import spans_to_tags

FAULTS = Path(__file__).with_name("faults")
WORDS = [["Orla", "Vennick", "left", "Tarnmouth", "."], ["Rain", "hit", "Skelby"], ["Ask", "Idris"]]
TAGS = [["B-PER", "I-PER", "O", "B-LOC", "O"], ["O", "O", "B-LOC"], ["O", "B-PER"]]
S = WORDS, TAGS


@pytest.fixture
def convert(capsys):
    """Give what senna convert reads, or None where it fails; ``convert.said`` is standard error."""

    def run(path, *options):
        with warnings.catch_warnings(action="always"):
            status = main(["convert", str(FAULTS / path), "-f", "jsonl", *options])
        out, run.said = capsys.readouterr()
        rows = list(map(json.loads, out.split("\n")[:-1]))
        return None if status else ([row["tokens"] for row in rows], [row["tags"] for row in rows])

    return run


def spans_of(X, y):
    marked = " ".join(
        {"B": f"|{tag[2:]}:{word}", "I": word, "O": "|"}[tag[0]]
        for words, tags in zip(X, y, strict=True)
        for word, tag in zip(words, tags, strict=True)
    )
    return [span.strip() for span in marked.split("|") if span.strip()]


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("index_first.tsv", read_conll),
        ("index_first.conllu", read_conll),
        ("index_first.conllu", read_conllu),
        ("tag_first.bio", read_conll),
        ("comment_id.conll", read_conll),
        ("comment_text.iob2", read_conll),
        ("comment_text.iob2", read_conllu),
        ("comment_same_width.conll", read_conll),
        ("list_cells.csv", read_csv),
        ("list_cells.csv", read_annotations),
        ("sentence_rows.csv", read_csv),
    ],
)
@pytest.mark.filterwarnings("error")
def test_ordinary_files_need_no_option(name, reader, convert):
    assert reader(FAULTS / name) == convert(name) == S
    assert convert.said.endswith("3 sentences, 10 tokens; IOB2, 4 spans: PER 2, LOC 2\n")


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("nested_layers.tsv", "", r"further layers.*\[2, 3\]"),
        ("ner_in_misc.conllu", "--tag misc:name", "misc:name"),
        ("io_tags.txt", "--scheme IOB2", "IO, 4 spans"),
        ("underscore_tags.txt", "--scheme IOB2", "IOB2, 4 spans"),
    ],
)
def test_the_same_sentences_with_an_option_or_a_warning(name, options, said, convert):
    assert convert(name, *options.split()) == S
    assert re.search(said, convert.said)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pubtator.txt", ["Disease:Tarn fever", "Chemical:Salt"]),
        ("pipe_lines.iob", ["PER:Orla", "LOC:Skelby"]),
        ("seq.in", ["PER:orla vennick", "LOC:skelby"]),
        ("seq.out", ["PER:orla vennick", "LOC:skelby"]),
        ("label_with_space.conll", ["Full Name:Orla Vennick"]),
        ("label_spaces.jsonl", ["PER:Orla", "PER:Idris"]),
        ("prodigy_label_passes.jsonl", ["PER:Orla", "LOC:Tarnmouth"]),
        ("doccano_meta_tokens.jsonl", ["PER:Orla", "LOC:Tarnmouth"]),
        ("doccano_meta_spans.jsonl", ["PER:Orla"]),
        ("doccano_crlf.jsonl", ["PER:Orla Vennick", "LOC:Skelby"]),
        ("ls_taxonomy_mixed.json", ["PER:Orla", "LOC:Tarnmouth"]),
        ("ls_empty_labels.json", ["LOC:Tarnmouth"]),
        ("dataturks.json", ["PER:Orla Vennick", "LOC:Skelby"]),
        ("ner_annotator.json", ["PER:Orla", "LOC:Skelby", "LOC:Tarnmouth"]),
        ("tags_under_entities.jsonl", ["PER:Orla"]),
        ("label_studio.csv", ["PER:Orla"]),
        ("token_spans.jsonl", ["PER:Orla", "LOC:Skelby"]),
        ("ontonotes.gold_conll", ["ARG0:Orla", "V:left", "ARG1:Skelby"]),
    ],
)
def test_every_span_is_found(name, expected, convert):
    assert spans_of(*convert(name)) == expected


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("slash_lines.txt", [["NNP", "VBD", "NNP", "."], ["NN", "VBD", "."]]),
        ("plus.conllup", [["PROPN", "VERB"]]),
        ("spacy_dash_rows.jsonl", [["B-PER", "O", None]]),
        ("hf_gaps.jsonl", [["B-PER", "I-PER", "O"], ["B-PER", None]]),
        ("prodigy_teach.jsonl", [["B-PER", None, "B-LOC"]]),
        ("doccano_two_members.zip", [["B-PER", "O", "O"], ["O", "O"]]),
    ],
)
def test_tags(name, tags, convert):
    assert convert(name)[1] == tags


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no_words.conllu", "every word is '_'"),
        ("class_rows.csv", "classification data"),
        ("fasttext.txt", "classification data"),
        ("webanno.tsv", "WebAnno TSV.*CoNLL 2002"),
        ("ls_url.json", "address of a file"),
        ("ls_min_unannotated.json", "left out as .* not annotated"),
    ],
)
def test_a_refusal_names_the_cause(name, cause, convert):
    assert convert(name) is None
    assert re.search(cause, convert.said)


@pytest.mark.parametrize(
    ("name", "options", "words", "located"),
    [
        ("one_bad_span.jsonl", "", [["Orla", "left"]], "1 record left out.*line 2"),
        ("empty_word.conll", "", [["Rain"]], "1 sentence left out.*line 3"),
        ("spaces_quoted.txt", "", [["He", "said", '"', "Skelby", '"']], "LOC 1"),
        ("ner_in_misc.conllu", "--tag misc", WORDS, "PER 2, LOC 2"),
    ],
)
def test_the_advice_works(name, options, words, located, convert):
    convert(name, *options.split())
    advised = re.findall(r"(--[\w-]+) ('[^']*'|[\w:=]+)", convert.said.split(", or else")[0])
    assert advised
    assert convert(name, *shlex.split(" ".join(map(" ".join, advised))))[0] == words
    assert re.search(located, convert.said)


def test_groups():
    assert read_conll(FAULTS / "ls_export.conll", return_groups=True)[2].tolist() == [0, 1, 2]
    with pytest.warns(UserWarning, match="further version"):
        _, _, groups = read_annotations(FAULTS / "prodigy_two_people.jsonl", return_groups=True)
    assert groups.tolist() == [0, 0]


def test_given_columns_are_obeyed():
    assert read_conll(FAULTS / "index_first.tsv", word=0)[0][2] == ["1", "2"]
    assert read_conll(FAULTS / "nested_layers.tsv", tag=-1)[1][2] == ["O", "O"]
    assert read_conllu(FAULTS / "plus.conllup", tag="ner")[1] == [["B-PER", "O"]]
    with pytest.raises(ValueError, match="every lemma is '_'"):
        read_conllu(FAULTS / "ner_in_misc.conllu", tag="lemma")


def test_every_reader_can_skip(tmp_path):
    good = {
        read_conllu: "1\ta\t_\tX" + "\t_" * 6 + "\n\n",
        read_props: "a a (V*)\n\n",
        read_annotations: '{"tokens": ["a"], "tags": ["X"]}\n',
    }
    bad = {read_conllu: "1\tb\n\n", read_props: "b b (V*\n\n", read_annotations: '{"tok\n'}
    files = {reader: good[reader] + bad[reader] + good[reader] for reader in good}
    files[read_csv] = "word,tag\na,X\n\nb,X,X\n\na,X\n"
    for reader, content in files.items():
        (path := tmp_path / "corpus").write_text(content)
        with pytest.raises(ValueError, match="on_error='skip'"):
            reader(path)
        with pytest.warns(UserWarning, match=r"1 \w+ left out.*line [234]"):
            assert len(reader(path, on_error="skip")[0]) == 2


def test_files_of_other_projects():
    assert WordVectors.load(FAULTS / "glove_header.txt").words == ("tarn", "lake", "<unk>")
    assert WordVectors.load(FAULTS / "w2v_cut_word.bin").words[1] == "я" * 49
    assert WordVectors.load(FAULTS / "v.txt.bz2").words[0] == "tarn"
    for name in ("path_windows.skops", "path_py313.skops"):
        assert load(FAULTS / name).word_vectors == Path("v.bin")


def test_real_corpora(data_dir):
    X, y = read_conll(next((data_dir / "uner_ewt").glob("*test*")))
    assert (len(X), X[0][0], {tag[2:] for tags in y for tag in tags}) == (
        *(2077, "What"),
        {"", "PER", "ORG", "LOC"},
    )
    with pytest.warns(UserWarning, match="left out"):
        assert len(read_conll(data_dir / "btc/h.conll", on_error="skip")[0]) > 1900


def rows(row, before=lambda number: "", header=""):
    def write(X, y):
        blocks = (
            before(number)
            + "".join(row(number, *cells) + "\n" for cells in zip(count, *pair, strict=False))
            for number, pair in enumerate(zip(X, y, strict=True))
        )
        return header + "\n".join(blocks)

    count = range(1, 99)
    return write


def lines(line, header=""):
    return lambda X, y: header + "".join(line(*pair) + "\n" for pair in zip(X, y, strict=True))


def table(cell):
    return lambda X, y: pd.DataFrame({"tokens": map(cell, X), "tags": map(cell, y)}).to_csv()


# Each is named after a public corpus that is written so.
SHAPES = {
    "germeval.tsv": rows(lambda s, n, w, t: f"{n}\t{w}\t{t}\tO", lambda s: "#\tsource\t[2009]\n"),
    "wikineural.conllu": rows(lambda s, n, w, t: f"{n - 1}\t{w}\t{t}"),
    "mit_movie.bio": rows(lambda s, n, w, t: f"{t}\t{w}"),
    "multiconer.conll": rows(
        lambda s, n, w, t: f"{w} _ _ {t}", lambda s: f"# id s{s}\tdomain=en\n"
    ),
    "uner.iob2": rows(lambda s, n, w, t: f"{n}\t{w}\t{t}\t-\t-", lambda s: f"# sent_id = {s}\n"),
    "klue.tsv": rows(lambda s, n, w, t: f"{w}\t{t}", lambda s: f"## klue-{s}\tsome <text:PS>\n"),
    "xsid.conll": rows(lambda s, n, w, t: f"{n}\t{w}\tintent{s}\t{t}", lambda s: "# text: so so\n"),
    "cadec.tsv": rows(lambda s, n, w, t: f"doc.{s}\t{n}-{n + 3}\t{w}\t{t}"),
    "hipe.tsv": rows(lambda s, n, w, t: f"{w}\t{t}\tO\t_\t_", lambda s: "# hipe:date = 1790\n"),
    "kaggle.csv": rows(lambda s, n, w, t: f'{s},"{w}",{t}', header="Satz,Wort,Marke\n"),
    "wikiner.txt": lines(lambda x, y: " ".join(map("{}|X|{}".format, x, y))),
    "peoples_daily.txt": lines(lambda x, y: "  ".join(map("{}/{}".format, x, y))),
    "multiatis.tsv": lines(lambda x, y: f"{' '.join(x)}\t{' '.join(y)}"),
    "few_nerd.jsonl": lines(lambda x, y: json.dumps({"words": x, "bio": y})),
    "pandas_lists.csv": table(str),
    "pandas_arrays.csv": table(lambda cells: str(pd.Series(cells, dtype=object).to_numpy())),
    "spaced.csv": table(" ".join),
}
TOKENS = [
    "Orla",
    "left",
    "#",
    "#rain",
    "7",
    "O",
    "1/2",
    "a|b",
    "I",
    "'s",
    ",",
    "NA",
    "北京",
    "=",
    "_",
]


@st.composite
def corpora(draw):
    X, y = WORDS[:1], TAGS[:1]
    for words in draw(
        st.lists(st.lists(st.sampled_from(TOKENS), min_size=1, max_size=6), max_size=5)
    ):
        start = draw(st.integers(0, len(words) - 1))
        spans = draw(st.lists(st.integers(start + 1, len(words)), max_size=1))
        X, y = [*X, words], [*y, spans_to_tags([(start, end, "ORG") for end in spans], len(words))]
    return [*X, *WORDS[1:]], [*y, *TAGS[1:]]


@pytest.mark.parametrize("name", SHAPES)
def test_random_corpora_read_back(name, convert, tmp_path):
    @settings(derandomize=True, max_examples=25, deadline=None, database=None)
    @given(corpora())
    def check(corpus):
        (tmp_path / name).write_text(SHAPES[name](*corpus), "utf-8")
        assert convert(tmp_path / name) == corpus, convert.said

    check()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("links.tsv", "0\tAsk\tO\n1\tIdris\tB-PER\tQ1\tIdris\n"),
        ("dash.tsv", "1\tAsk\t-\n2\tIdris\tB-PER\n"),
        ("ids.tsv", "s0_0\tAsk\tO\ns0_1\tIdris\tB-PER\n"),
        ("offsets.tsv", "Ask\tO\t0\t3\nIdris\tB-PER\t4\t9\n"),
        ("wikiann.txt", "en:Ask\tO\nen:Idris\tB-PER\n"),
        ("jnlpba.txt", "###MEDLINE:1\n\nAsk\tO\nIdris\tB-PER\n"),
        ("comments.tsv", "word\ttag\n# sent_id = 0\nAsk\tO\nIdris\tB-PER\n"),
        ("class.csv", "sentence_id,word,pos,class\n1,Ask,VB,O\n1,Idris,NNP,B-PER\n"),
        ("commas.csv", 'sentence,word_labels\nAsk Idris,"O,B-PER"\n'),
        ("bare.csv", 'tokens,tags\n"[Ask, Idris]","[O, B-PER]"\n'),
        ("kaggle.csv", "Sentence #,Sentence,Tag\n1,Ask Idris,\"['O', 'B-PER']\"\n"),
        ("atis.tsv", "id\tutterance\tslot_labels\tintent\n1\tAsk Idris\tO B-PER\task\n"),
        ("spacy.csv", "text,annotation\nAsk Idris,\"{'entities': [(4, 9, 'PER')]}\"\n"),
        ("spaced.jsonl", '{"text": "Ask Idris", "tags": ["O", "B-PER"]}'),
        ("listed.jsonl", '{"text": ["Ask", "Idris"], "labels": ["O", "B-PER"]}'),
    ],
)
def test_further_shapes(name, content, convert, tmp_path):
    (tmp_path / name).write_text(content)
    assert convert(tmp_path / name) == (WORDS[2:], TAGS[2:]), convert.said


@pytest.mark.parametrize(
    ("content", "words", "tags"),
    [
        ("1990 CD B-DATE\n", ["1990"], ["B-DATE"]),
        ("U-turn NN\nI PRP\n", ["U-turn", "I"], ["NN", "PRP"]),
        ("Hà_Nội B_LOC\nthủ_đô I_LOC\n", ["Hà_Nội", "thủ_đô"], ["B_LOC", "I_LOC"]),
        ("dog\tN Sg\nran\tV Past\n\nit\tP Sg\n", ["dog", "ran"], ["N Sg", "V Past"]),
        ("Dogs\tNNS\tdog\nbark\tVBP\tbark\n", ["Dogs", "bark"], ["NNS", "VBP"]),
        ("#s 1\nDogs NNS\n\n#s 2\nCats NNS\n", ["Dogs"], ["NNS"]),
        ("7\ta\tO\n7\tb\tB-X\n8\tc\tO\n8\td\tO\n", ["a", "b"], ["O", "B-X"]),
    ],
)
def test_small_files_that_could_be_taken_for_another_shape(content, words, tags, tmp_path):
    (tmp_path / "corpus").write_text(content, "utf-8")
    X, y = read_conll(tmp_path / "corpus")
    assert (X[0], y[0]) == (words, tags)


def test_two_column_files_are_no_pair_and_a_bad_byte_can_be_skipped(tmp_path):
    for name in ("dev.in", "dev.out"):
        (tmp_path / name).write_text("-DOCSTART-\n\nAsk O\nIdris B-PER\n")
    assert read_conll(tmp_path / "dev.in") == (WORDS[2:], TAGS[2:])
    (tmp_path / "a").write_bytes(b"A O\ncaf\xe9 O\n\nAsk O\nIdris B-PER\n")
    with pytest.warns(UserWarning, match="1 sentence left out.*line 2"):
        assert read_conll(tmp_path / "a", on_error="skip") == (WORDS[2:], TAGS[2:])


LINE_SHAPES = {
    "bars": lambda words, tags: f"{' '.join(words)} ||| {' '.join(tags)}\n",
    "two lines": lambda words, tags: f"{' '.join(words)}\n{' '.join(tags)}\n",
    "two lines, spaced": lambda words, tags: f"{' '.join(words)}\n{' '.join(tags)}\n\n",
    "slots": lambda words, tags: " ".join(map("{}:{}".format, words, tags)) + " <=> Tell\n",
}


@pytest.mark.parametrize("shape", LINE_SHAPES)
def test_a_sentence_and_its_tags_on_lines(shape, tmp_path):
    write, path = LINE_SHAPES[shape], tmp_path / "lines.txt"
    X, y = [*WORDS, ["At", "10:30"]], [*TAGS, ["O", "B-TIME"]]
    path.write_text("".join(map(write, X, y)))
    assert read_conll(path) == (X, y)


def test_words_whose_line_of_tags_is_missing_are_not_dropped(tmp_path):
    path = tmp_path / "lines.txt"
    path.write_text("".join(map(LINE_SHAPES["two lines"], *S)) + "Last words\n")
    with pytest.raises(ValueError, match="line 7: 2 tokens but 0 tags"):
        read_conll(path)


def test_unlabelled_text_is_named(tmp_path, sample):
    (path := tmp_path / "pool.txt").write_text("\n".join(map(" ".join, sample[0][:50])))
    with pytest.raises(ValueError, match="unlabelled text"):
        read_conll(path, on_error="skip")
