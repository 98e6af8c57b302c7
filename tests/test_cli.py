import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import joblib
import pytest
from oracles import run_python, small_tagger

from sklearn_senna import WordVectors, extract, load, save
from sklearn_senna.extraction import _analyzer
from sklearn_senna.io import read_annotations, read_conll, read_props, write_conll
from sklearn_senna.tags import convert_tags

EXPORTS = Path(__file__).with_name("exports")
SAVED = Path(__file__).with_name("saved") / "format1"
TEXT = "The captain sold her map."
COMMAND = [sys.executable, "-m", "sklearn_senna"]
SMALL = ["--set", "max_iter=2", "--set", "hidden_layer_sizes=8", "--set", "word_features=None"]


@pytest.fixture
def model(tagger, tmp_path):
    save(tagger, tmp_path / "ner.skops")
    return "ner.skops"


def records(output):
    return [json.loads(line) for line in output.split("\n")[:-1]]


def test_the_ready_models_in_a_table(senna):
    assert senna("tag", stdin=TEXT).splitlines() == [
        "word     upos   chunks  roles:sold",
        "The      DET    B-NP    B-ARG0",
        "captain  NOUN   I-NP    I-ARG0",
        "sold     VERB   B-VP    B-V",
        "her      PRON   B-NP    B-ARG1",
        "map      NOUN   I-NP    I-ARG1",
        ".        PUNCT  O       O",
        "",
    ]
    assert senna.err == ""


def test_columns_with_roles_read_back(senna):
    Path("out.props").write_text(senna("tag", "-f", "conll", stdin=f"Hello!\n{TEXT}"))
    (tokens,), (tags,) = read_props("out.props", columns={"pos": 1})
    assert tokens[2] == {"word": "sold", "pos": "VERB", "predicate": True}
    assert tags == ["B-ARG0", "I-ARG0", "B-V", "B-ARG1", "I-ARG1", "O"]


def test_json_lines_keep_their_fields_and_agree_with_extract(senna, model, tagger):
    given = [{"id": 10**20, "text": "😀 Orla Vennick left.\nShe lives in Tarnmouth.", "m": [None]}]
    given += [{"text": ""}, {"text": "a \ud800 \u2028 b"}]
    found = records(senna("tag", "-m", model, stdin="\n\n".join(map(json.dumps, given))))
    for before, after in zip(given, found, strict=True):
        assert {key: after[key] for key in before} == before
        (entities,) = extract(tagger, [before["text"]])
        assert [tuple(e.values())[:4] for e in after["entities"]] == [e[:4] for e in entities]
        assert all(before["text"][t["start"] : t["end"]] == t["text"] for t in after["tokens"])
    assert found[0]["entities"]
    assert found[0]["tokens"][-1]["sentence"] == 1


def test_no_field_is_overwritten(senna, model):
    lines = '{"text": "Fine."}\n{"text": "Orla left.", "entities": "gold"}'
    assert "line 2: it has a field 'entities'" in senna("tag", "-m", model, stdin=lines, fails=True)
    assert len(records(senna.out)) == 1
    last = records(senna("tag", "-m", model, "--prefix", "our_", stdin=lines))[1]
    assert (last["entities"], list(last)[2:]) == ("gold", ["our_tokens", "our_entities"])


def test_files_as_people_save_them(senna, monkeypatch):
    monkeypatch.setattr("sklearn_senna.io._records.lines._READ_BYTES", 3)
    clean = senna("tag", "-m", "en_upos", stdin="Café left.\nIt rains.\n")
    Path("a.txt").write_bytes("\ufeffCafé left.\r\n\r\n \r\nIt rains.".encode())
    Path("b.txt.gz").write_bytes(gzip.compress("Café left.\rIt rains.\r".encode()))
    Path("c.txt").write_text("Café\nleft.\n\nIt\nrains.", "utf-16")
    assert senna("tag", "-m", "en_upos", "a.txt", "b.txt.gz") == 2 * clean
    options = "--encoding", "utf-16", "--input-format", "paragraphs"
    assert senna("tag", "-m", "en_upos", "c.txt", *options) == clean
    options = "-m", "en_upos", "--input-format", "tokens"
    assert senna("tag", *options, stdin="Café left .\nIt rains .") == clean
    assert senna("tag", *options) == ""


def test_text_stays_text(senna):
    text = "<script>alert(1)</script> \x1b[2J & 北京"
    page = senna("tag", "-f", "html", stdin=text)
    assert page.startswith("<!doctype html>")
    assert page.endswith("</html>\n")
    assert "<script" not in page
    assert "\x1b" not in senna("tag", stdin=text)
    assert "\x1b" not in senna("tag", "absent\x1b[2J", fails=True)


def test_several_models_and_tasks(senna):
    models = "-m", "en_xpos", "-m", SAVED / "multi_task.skops", "-m", SAVED / "ensemble.skops"
    heading = senna("tag", *models, stdin=TEXT).splitlines()[0]
    assert heading.split() == ["word", "xpos", "names", "initials", "ensemble"]


def test_a_label_called_v_makes_no_role_model(senna):
    save(small_tagger().fit([["we", "sail"]] * 9, [["B-N", "B-V"]] * 9), "m.skops")
    assert senna("tag", "-m", "m.skops", "-f", "conll", stdin="we sail") == "we\tB-N\nsail\tB-V\n\n"


def test_a_pickle_is_opened_only_when_asked(senna, model, tagger):
    joblib.dump(tagger, "ner.joblib")
    assert "If you trust it, pass --pickle" in senna("tag", "-m", "ner.joblib", fails=True)
    expected = senna("tag", "-m", model, stdin=TEXT)
    assert senna("tag", "-m", "ner.joblib", "--pickle", stdin=TEXT) == expected


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["tag", "absent.txt"], "", "absent.txt: No such file"),
        (["tag", "-m", "en_pos"], "", "no model file en_pos. The ready models are en_entities"),
        (["tag", "-m", SAVED / "ngram.skops"], "", "must be a fitted tagger"),
        (["tag", "-m", SAVED / "convolutional.skops", "-f", "conll"], "", "is a classifier"),
        (["tag", "-m", SAVED / "function_feature.skops"], "", "pass --trusted builtins.len"),
        (["tag"], b"ok\ncaf\xe9 au", "input, line 2: byte 0xe9 .* such as --encoding latin-1"),
        (["tag"], '{"text": "a"}\n{"text": ', "line 2: it is no JSON object"),
        (["tag"], '{"body": "a"}', r"it has \['body'\]. Name the text's field with --text-key"),
        (["tag"], "ok\n" + "so " * 30, "line 2: a sentence has 30 tokens, and the limit for roles"),
        (["tag", "--encoding", "hex"], "", "'hex' is no text encoding"),
        (["tag", "--format", "xml"], "", "invalid choice"),
        ([], "", "COMMAND"),
        (["train", EXPORTS / "prodigy.jsonl", "-o", "absent/m"], "", "create its folder first"),
        (["train", EXPORTS / "prodigy.jsonl", "-o", "m", "--set", "a=1"], "", "has no 'a'"),
        (["train", EXPORTS / "prodigy.jsonl", "-o", "m", "--set", "dropout=2"], "", "'dropout'"),
        (["convert", EXPORTS / "brat.ann", "-o", EXPORTS / "brat.ann"], "", "is also an input"),
        (["convert", EXPORTS / "brat.ann", "--tag", "2"], "", "read as annotations, .* no 'tag'"),
        (["convert", EXPORTS / "brat.ann", "-o", "a.csv"], "", "cannot tell what a.csv"),
        (["convert", EXPORTS / "brat.ann", "-o", "a.props"], "", "props holds semantic roles"),
        (["convert", EXPORTS, "-o", EXPORTS / "brat.txt"], "", "is also an input"),
        (["convert", "a.txt", "--column", "tags=1"], "", "uses the name 'tags'"),
        (["convert", EXPORTS / "doccano_trap_overlap.jsonl"], "", "--overlap longest"),
        (["evaluate", "-m", "en_upos", EXPORTS / "brat.ann"], "", "has none of these tags"),
        (["evaluate", "-m", SAVED / "multi_task.skops", "a"], "", "Give --task"),
    ],
)
def test_an_error_is_one_line(senna, arguments, stdin, message, monkeypatch):
    monkeypatch.setattr(_analyzer, "MOST_TOKENS_FOR_ROLES", 20)
    assert re.search(message, senna(*arguments, stdin=stdin, fails=True))
    assert not os.listdir()


@pytest.mark.filterwarnings("always:the model was trained on")
def test_pretrain_train_and_evaluate(senna, sample):
    X, y = (part[:60] for part in sample)
    write_conll("train.txt", X, y)
    Path("plain.txt").write_text("\n".join(map(" ".join, X)))
    senna("pretrain", "plain.txt", "-o", "vectors.bin", "--set", "max_iter=1")
    assert "the" in WordVectors.load("vectors.bin")
    options = "--dev", "train.txt", "--vectors", "vectors.bin", "--set", "max_iter=15"
    assert "sentences 60," in senna("train", "train.txt", "-o", "m.skops", *options)
    assert "warning" not in senna.err
    results = json.loads(senna("evaluate", "-m", "m.skops", "train.txt", "-f", "json"))
    assert "trained on 60 of these 60 sentences" in senna.err
    assert results["f1"] == results["labels"]["micro avg"]["f1-score"] > 0.5
    assert results["f1"] == load("m.skops").score(X, y)
    assert "wrong boundary" in senna("evaluate", "-m", "m.skops", "train.txt", "--errors")


def test_train_with_a_transformer_on_an_export(senna):
    options = "--transformer", SAVED / "encoder", "--dev", EXPORTS / "brat.ann", *SMALL
    senna("train", EXPORTS / "labelstudio.json", "-o", "m.skops", *options)
    assert len(senna("tag", "-m", "m.skops", "-f", "conll", stdin=TEXT).splitlines()) == 7


@pytest.mark.parametrize("format", ["conll", "jsonl", "doccano"])
@pytest.mark.filterwarnings("always:1 text with no span")
def test_convert_reads_back(senna, sample, format):
    X, y = (part[:5] for part in sample)
    write_conll("in.txt", X, y)
    senna("convert", "in.txt", "-o", "out", "-f", format, "--scheme", "bilou")
    if format == "conll":
        assert read_conll("out") == (X, convert_tags(y, "BILOU"))
    else:
        assert read_annotations("out", tokenizer="whitespace") == (X, y)
    assert senna("convert", "out", "--scheme", "IOB2", "--tokenizer", "whitespace").split() == [
        cell for cell in Path("in.txt").read_text().split() if cell != "-DOCSTART-"
    ]


@pytest.mark.parametrize(
    "content",
    [
        "Orla PROPN\nleft VERB\n",
        "My corpus\nWord\tTag\nOrla\tPROPN\nleft\tVERB\n",
        "sentence;token;label\n1;Orla;PROPN\n1;left;VERB\n",
        "# text\n1\tOrla\t_\tPROPN\t_\t_\t2\tnsubj\t_\t_\n2\tleft\t_\tVERB\t_\t_\t0\troot\t_\t_\n",
        '{"tokens": ["Orla", "left"], "tags": ["PROPN", "VERB"]}\n',
    ],
)
def test_a_files_format_is_told_from_its_content(senna, content):
    Path("corpus.txt").write_text(content)
    assert senna("convert", "corpus.txt") == "Orla\tPROPN\nleft\tVERB\n\n"
    assert senna("evaluate", "-m", "en_upos", "corpus.txt").startswith("accuracy 1.0000")


@pytest.mark.filterwarnings("always:any sentence with no predicate")
def test_roles_are_converted_and_scored(senna):
    Path("roles.txt").write_text(
        "She - (ARG0*) (ARG0*)\nsang sing (V*) *\nand - * *\nleft leave * (V*)\n"
    )
    senna("convert", "roles.txt", "-o", "again.txt")
    assert read_props("again.txt") == read_props("roles.txt")
    assert senna("evaluate", "-m", "en_roles", "roles.txt").split("\n")[0].endswith("2 sentences")
    assert senna("evaluate", "-m", "en_predicates", "roles.txt").startswith("f1 1.0000 on 1")


def test_convert_keeps_all_columns(senna):
    Path("a.txt").write_text("Orla NNP B-NP I-PER\nleft VBD B-VP O\n")
    converted = senna("convert", "a.txt", "--scheme", "IOB2")
    assert converted == "Orla\tNNP\tB-NP\tB-PER\nleft\tVBD\tB-VP\tO\n\n"
    assert senna("convert", "a.txt", "--column", "pos=1") == "Orla\tNNP\tI-PER\nleft\tVBD\tO\n\n"


def test_a_table_of_one_span_a_row_is_told_by_its_header(senna):
    Path("a.csv").write_text("text,start_char,end_char,label\nOrla left,0,4,PER\n")
    assert senna("convert", "a.csv") == "Orla\tB-PER\nleft\tO\n\n"


def test_help_imports_no_library():
    code = """
import sys
from sklearn_senna.cli import main
try:
    main(["tag", "--help"])
finally:
    assert not {"numpy", "sklearn", "rich"} & set(sys.modules)
"""
    assert "--model" in run_python(code).stdout


def test_it_answers_before_its_input_ends_and_a_closed_pipe_is_no_error():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "tag", "-m", "en_upos"], text=True, **pipes) as process:
        print(TEXT, file=process.stdin, flush=True)
        assert process.stdout.readline().split() == ["word", "upos"]
        process.stdout.close()
        print(TEXT, file=process.stdin)
        process.stdin.close()
        assert (process.wait(), process.stderr.read()) == (0, "")


@pytest.mark.parametrize(
    "bad", [b'{"text": null}', b'{"text": "caf\xe9"}', b'{"text": "' + b"x" * 104_000 + b'"}']
)
@pytest.mark.filterwarnings("always:1 text left out")
def test_one_bad_record_costs_only_itself(senna, model, bad):
    lines = b'{"text": "One."}\n{"text": "Two."}\n' + bad + b'\n{"text": "Four."}\n'
    assert re.search(
        "line 3: .*--on-error skip", senna("tag", "-m", model, stdin=lines, fails=True)
    )
    assert len(records(senna.out)) == 2
    assert len(records(senna("tag", "-m", model, "--on-error", "skip", stdin=lines))) == 3
    assert re.search("1 text left out.*line 3", senna.err)


def test_a_corpus_of_one_tag_is_not_trained_on(senna):
    corpus = EXPORTS.with_name("faults") / "all_outside.conll"
    assert "every tag is 'O'" in senna("train", corpus, "-o", "m", fails=True)


def test_several_models_are_scored_by_name(senna, model, sample):
    write_conll("test.txt", *sample)
    found = records(
        senna("evaluate", "-m", model, "-m", SAVED / "window.skops", "test.txt", "-f", "json")
    )
    assert [Path(result["model"]).name for result in found] == ["ner.skops", "window.skops"]
    assert found[0]["f1"] > found[1]["f1"]
