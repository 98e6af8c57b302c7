import ast
import gzip
import json
import shutil
import warnings
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_senna.io import read_annotations, read_conll, read_csv
from sklearn_senna.tags import tags_to_spans
from sklearn_senna.text import Tokenizer

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
quiet = pytest.mark.usefixtures("no_warnings")

EXPORTS = Path(__file__).parent / "exports"
EXPECTED = json.loads((EXPORTS / "expected.json").read_bytes())
OVERLAPPING = {"doccano_trap_overlap.jsonl", "brat_trap_discontinuous.ann"}
NAMES = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"]
ORLA = ([["Orla", "left"]], [["B-PER", "O"]])
LINE = '{"id": 1, "text": "Orla left", "label": [[0, 4, "PER"]]}'
PARTY = "🎉🎉 Mirela Oxbury left"


def entities(X, y):
    return [
        (" ".join(tokens[start:end]), label)
        for tokens, tags in zip(X, y, strict=True)
        for start, end, label in tags_to_spans(tags)
    ]


def read_one(text, *spans, **options):
    return read_annotations([(text, {"entities": list(spans)})], **options)


def result(start, end, text, *labels, name="label"):
    value = {"start": start, "end": end, "text": text, "labels": list(labels)}
    return {"type": "labels", "from_name": name, "value": value}


def task(data, *versions):
    return {"data": data, "annotations": [{"result": results} for results in versions]}


def records_of(name):
    text = (EXPORTS / name).read_text("utf-8")
    if name.endswith(".jsonl"):
        return list(map(json.loads, text.splitlines()))
    return json.loads(text) if name.endswith(".json") else ast.literal_eval(text)


@pytest.fixture
def no_warnings():
    with warnings.catch_warnings(action="ignore"):
        yield


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="all.jsonl", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_annotations(tmp_path / name, **options)

    return write_and_read


@quiet
@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - OVERLAPPING))
def test_each_sample_gives_its_triples(name):
    if name.endswith(".csv"):
        X, y = read_csv(EXPORTS / name, encoding="latin-1")
    else:
        X, y = (read_conll if name.endswith(".conll") else read_annotations)(EXPORTS / name)
    found = [
        ["".join(tokens), "".join(tokens[start:end]), label]
        for tokens, tags in zip(X, y, strict=True)
        for start, end, label in tags_to_spans(tags)
    ]
    assert found == [["".join(part.split()) for part in triple] for triple in EXPECTED[name]]
    if "trap" not in name and not name.endswith(".csv"):
        assert ["Nothing", "happened", "today", "."] in X


@quiet
@pytest.mark.parametrize("name", [n for n in EXPECTED if ".json" in n or n.endswith("literal")])
def test_records_in_memory_read_as_their_file(name):
    options = {"overlap": "longest", "label_names": NAMES}
    expected = read_annotations(EXPORTS / name, **options)
    assert read_annotations(iter(records_of(name)), **options) == expected
    frame = pd.DataFrame(records_of(name))
    if name.startswith("spacy"):
        frame.columns = ["text", "annotations"]
    assert read_annotations(frame, **options) == expected


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff\r\n{LINE}\r\n \r\n",
        f"[{LINE}]",
        f"[{LINE},]",
        json.dumps(json.loads(LINE), indent=2),
        LINE.replace("0, 4", '"0", 4.0'),
        '["Orla left", {"entities": [[0, 4, "PER"]]}]',
        "# marked on Monday\nTRAIN_DATA = [('Orla left', {'entities': [(0, 4, 'PER')]})]",
        '{"text": "Orla left", "label": "news", "entities": [[0, 4, "PER"]]}',
        '{"body": "Orla left", "ner": [{"start": 0, "end": 4, "label": "PER"}]}',
    ],
)
def test_saved_forms_read_as_the_clean_file(read, content):
    assert read(content) == ORLA


def test_gzip_and_another_encoding(read):
    assert read(gzip.compress(LINE.encode("utf-16")), "all.jsonl.gz", encoding="utf-16") == ORLA
    with pytest.raises(ValueError, match=r"all\.jsonl, line 1: byte 0xff.*encoding="):
        read(LINE.encode("utf-16"))


def test_the_annotators_of_a_zip_share_groups(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ann.jsonl", LINE + "\n" + LINE.replace('"id": 1', '"id": 2'))
        archive.writestr("bob.jsonl", LINE.replace("PER", "ORG"))
        archive.writestr("__MACOSX/._bob.jsonl", b"\xff")
    with pytest.warns(UserWarning, match=r"1 further version.*bob\.jsonl', line 1 \(id 1\)"):
        _, y, groups = read_annotations(tmp_path / "export.zip", return_groups=True)
    assert [tags[0] for tags in y] == ["B-PER", "B-PER", "B-ORG"]
    assert groups.tolist() == [0, 1, 0]


def test_a_span_inside_a_token_splits_it():
    with pytest.warns(UserWarning, match="2 tokens split.*record 0.*'Tarnmouth', '-based'"):
        X, y = read_one(
            "Tarnmouth-based xOrlas", (0, 9, "LOC"), (17, 21, "PER"), tokenizer="whitespace"
        )
    assert X == [["Tarnmouth", "-based", "x", "Orla", "s"]]
    assert y == [["B-LOC", "O", "O", "B-PER", "O"]]


def test_the_tokenizer_shapes_the_tokens():
    tokenizer = Tokenizer(lowercase=True, stop_words=["who"])
    with pytest.warns(UserWarning, match="1 span left out for holding only|1 token split") as seen:
        found = read_one("Who saw Orlas", (0, 3, "ORG"), (8, 12, "PER"), tokenizer=tokenizer)
    assert len(seen) == 2
    assert found == ([["saw", "orla", "s"]], [["O", "B-PER", "O"]])


def test_white_space_is_trimmed_and_counted():
    with pytest.warns(UserWarning, match="1 span trimmed"):
        assert entities(*read_one("in Tarn today", (3, 8, "LOC"))) == [("Tarn", "LOC")]
    with pytest.warns(UserWarning, match="1 span left out for holding only white space"):
        assert read_one("Orla left", (0, 4, "PER"), (4, 5, "LOC")) == ORLA


def test_a_sentence_never_ends_inside_a_span():
    X, y = read_one("See Oh! Calcutta! Now. Go home.", (4, 17, "PLAY"))
    assert X == [["See", "Oh", "!", "Calcutta", "!"], ["Now", "."], ["Go", "home", "."]]
    assert y[0] == ["O", "B-PLAY", "I-PLAY", "I-PLAY", "I-PLAY"]


def test_overlap():
    path = EXPORTS / "doccano_trap_overlap.jsonl"
    with pytest.raises(ValueError, match=r"line 1.*'Bank of Tarnmouth'.*ORG.*'Tarnmouth'.*LOC"):
        read_annotations(path)
    with pytest.warns(UserWarning, match="1 span left out for overlapping.*LOC"):
        found = read_annotations(path, overlap="longest")
    assert entities(*found) == [("Bank of Tarnmouth", "ORG")]
    with pytest.warns(UserWarning, match="1 span left out"):
        found = read_one("a b ccc ddd", (0, 3, "A"), (2, 7, "B"), (4, 11, "C"), overlap="longest")
    assert entities(*found) == [("a b", "A"), ("ccc ddd", "C")]
    assert read_one("Orla left", (0, 4, "PER"), (0, 4, "PER")) == ORLA


def test_texts_with_no_span():
    records = [("Orla left", [(0, 4, "PER")]), ("Hi", []), {"text": "Ho"}, ("", [])]
    with pytest.warns(UserWarning, match="2 texts with no span.*record 1.*empty='drop'"):
        assert read_annotations(records)[1] == [["B-PER", "O"], ["O"], ["O"]]
    assert read_annotations(records, empty="drop") == ORLA
    assert read_annotations(records, empty="unlabelled")[1] == [["B-PER", "O"], [None], [None]]
    assert read_annotations(records, unmarked="unlabelled")[1] == [["B-PER", None], [None], [None]]
    assert read_annotations([]) == ([], [])


def test_offsets_after_an_emoji():
    mirela = [("Mirela Oxbury", "PER")]
    doccano = {"id": 1, "text": PARTY, "label": [[5, 18, "PER"]]}
    assert entities(*read_annotations([doccano])) == mirela
    assert entities(*read_one(PARTY, (3, 16, "PER"))) == mirela
    assert entities(*read_one(PARTY, (5, 18, "PER"), offsets="utf-16")) == mirela
    with pytest.warns(UserWarning, match="1 text read with offsets in another unit.*code_points"):
        assert entities(*read_annotations([doccano | {"label": [[3, 16, "PER"]]}])) == mirela
    with pytest.raises(ValueError, match="covers 'rela Oxbury r' but is said to be 'Mirela"):
        read_annotations(EXPORTS / "labelstudio_trap_utf16.json", offsets="code_points")


def test_offsets_that_fit_both_ways():
    record = {"text": "🎉去北京了", "label": [[3, 5, "LOC"]]}
    assert entities(*read_annotations([record | {"id": 1}])) == [("北 京", "LOC")]
    with pytest.warns(UserWarning, match="1 text with emoji.*read as 'utf-16'"):
        assert entities(*read_annotations([record])) == [("北 京", "LOC")]
    spans = [{"start": 3, "end": 5, "label": "LOC"}]
    tokens = [{"text": "北京", "start": 3, "end": 5}]
    prodigy = {"text": record["text"], "spans": spans, "tokens": tokens, "answer": "accept"}
    assert entities(*read_annotations([prodigy])) == [("北 京", "LOC")]


@pytest.mark.parametrize("name", ["labelstudio.json", "prodigy.jsonl"])
def test_records_that_are_not_gold_are_left_out(name):
    with pytest.warns(UserWarning, match="2 records left out"):
        X, _ = read_annotations(EXPORTS / name, empty="unlabelled")
    assert not {"Harrowmere", "Fennow"} & {token for tokens in X for token in tokens}


def test_a_binary_prodigy_record_is_partly_labelled():
    spans = [
        {"start": 0, "end": 4, "label": "PER"},
        {"start": 5, "end": 9, "label": "LOC", "answer": "reject"},
    ]
    record = {"text": "Orla left", "spans": spans, "answer": "accept", "_is_binary": True}
    with pytest.warns(UserWarning, match="1 span left out as rejected"):
        assert read_annotations([record])[1] == [["B-PER", None]]


def test_label_studio_projects_name_their_own_keys():
    data = {"source": "wire", "story": "Orla left"}
    orla, verb = result(0, 4, "Orla", "PER"), result(0, 9, "Orla left", "S", name="clause")
    assert read_annotations([task(data, [orla])]) == ORLA
    assert read_annotations([{"data": data, "completions": [{"result": [orla]}]}]) == ORLA
    assert read_annotations([task(data, [orla, verb])], label_key="label") == ORLA
    with pytest.raises(ValueError, match=r"several of the keys \['source', 'story'\].*text_key"):
        read_annotations([task(data, [])])
    assert read_annotations([task(data, [])], text_key="story", empty="unlabelled")[0] == ORLA[0]
    as_csv = pd.DataFrame([data | {"annotation_id": 1, "ner": json.dumps([orla["value"]])}])
    assert read_annotations(as_csv) == ORLA


def test_label_studio_versions_labels_and_line_ends():
    data, orla = {"text": "Orla\nleft"}, result(0, 9, "Orla\\nleft", "PER")
    with pytest.warns(UserWarning, match="1 further version"):
        _, y, groups = read_annotations([task(data, [orla], [orla])], return_groups=True)
    assert (y, groups.tolist()) == ([["B-PER", "I-PER"]] * 2, [0, 0])
    with pytest.raises(ValueError, match=r"ORG.*overlaps.*PER"):
        read_annotations([task(data, [result(0, 4, "Orla", "PER", "ORG")])])


def test_numbered_labels():
    span = {"start_offset": 0, "end_offset": 4, "label": 7}
    records = [{"id": 1, "text": "Orla left", "annotations": [span]}]
    assert read_annotations(records, label_names={7: "PER"}) == ORLA
    with pytest.warns(UserWarning, match="labelled with a number.*label_names"):
        assert read_annotations(records)[1] == [["B-7", "O"]]
    with pytest.raises(ValueError, match=r"record 0 \(id 1\): label 7 is not among the 1 label"):
        read_annotations(records, label_names=["PER"])


def test_a_brat_folder_and_text_file(tmp_path):
    (tmp_path / "more").mkdir()
    for suffix in (".ann", ".txt"):
        shutil.copy(EXPORTS / f"brat{suffix}", tmp_path)
        shutil.copy(EXPORTS / f"brat_trap_crlf{suffix}", tmp_path / "more")
    (tmp_path / "notes.txt").write_text("To do")
    one = read_annotations(tmp_path / "brat.txt")
    with pytest.warns(UserWarning, match=r"1 text file left out.*notes\.txt"):
        X, y, groups = read_annotations(tmp_path, return_groups=True)
    assert (X, y, groups.tolist()) == (one[0] * 2, one[1] * 2, [0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_brat_texts_that_were_saved_again(read, tmp_path, mark, line_end):
    text = mark + "A title\nsaw Orla\nVennick go\n".replace("\n", line_end)
    (tmp_path / "a.txt").write_bytes(text.encode())
    X, y = read("T1\tPER 12 16;17 24\tOrla Vennick\n", "a.ann")
    assert X == [["A", "title"], ["saw", "Orla", "Vennick", "go"]]
    assert y[1] == ["O", "B-PER", "I-PER", "O"]


def test_a_discontinuous_span_becomes_its_pieces():
    path = EXPORTS / "brat_trap_discontinuous.ann"
    with pytest.raises(ValueError, match=r"'South Harrowmere'.*overlaps 'Harrowmere'"):
        read_annotations(path)
    with pytest.warns(UserWarning, match="1 detached piece|1 span left out") as seen:
        found = read_annotations(path, overlap="longest")
    assert len(seen) == 2
    assert entities(*found) == [("North", "LOC"), ("South Harrowmere", "LOC")]


def test_brat_errors(read, tmp_path):
    with pytest.raises(ValueError, match=r"holds no \.ann file"):
        read_annotations(tmp_path)
    with pytest.raises(FileNotFoundError, match=r"a\.txt"):
        read("", "a.ann")
    (tmp_path / "a.txt").write_text("Orla left")
    with pytest.raises(ValueError, match=r"a\.ann, line 2: 'T2\\tPER 0' is no brat annotation"):
        read("T1\tPER 0 4\tOrla\nT2\tPER 0", "a.ann")
    with pytest.raises(ValueError, match=r"a\.ann: .*covers 'rla ' but is said to be 'Orla'"):
        read("T1\tPER 1 5\tOrla", "a.ann")


def test_hugging_face_rows():
    class Dataset(list):
        def __init__(self, rows):
            super().__init__(rows)
            self.features = {"ner_tags": SimpleNamespace(feature=SimpleNamespace(names=NAMES))}

    row = {"tokens": np.array(["Orla", "left"]), "ner_tags": np.array([1, 0])}
    assert read_annotations(Dataset([row])) == read_annotations([row], label_names=NAMES) == ORLA
    with pytest.raises(ValueError, match=r"record 0: 'ner_tags' holds numbers.*label_names="):
        read_annotations([row])
    assert read_annotations([row | {"ner_tags": ["U-PER", "O"], "text": "Orla left"}]) == ORLA
    assert read_annotations(Dataset([row | {"ner_tags": [1, -100]}]))[1] == [["B-PER", None]]
    assert read_annotations([row | {"pos": ["N", "V"]}], label_key="pos")[1] == [["N", "V"]]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": "Orla", "label": [[0, 5, "PER"]]}, "beyond the text, which has 4"),
        ({"text": "Orla", "label": [[2, 2, "PER"]]}, "0 <= start < end"),
        ({"text": "Orla", "label": [[-1, 2, "PER"]]}, "0 <= start < end"),
        ({"text": "Orla", "label": [[0, 1.5, "PER"]]}, "is no span"),
        ({"text": "Orla", "label": [[0, 4, "PER"], [0, 4]]}, "is no span"),
        ({"text": "Orla", "label": [[0, 4, ""]]}, "Give it a name"),
        ({"text": "Orla", "label": ["positive"]}, "classification project"),
        ({"text": "Orla", "label": [], "entities": [["Orla", "PER"]]}, "is no span"),
        ({"text": "Orla", "ner": [[0, 4]], "entities": [[0, 4]]}, "is no span"),
        ({"text": None, "source": "wire", "label": []}, "could hold the text"),
        ({"tokens": ["a", "b"], "ner_tags": ["O"]}, "2 tokens but 1 ner_tags"),
        ({"tokens": ["a", 3], "ner_tags": ["O", "O"]}, "token 1 is 3"),
        ({"tokens": ["a"], "pos": ["N"]}, "label_key"),
        (task({"text": "Orla"}, [{"type": "hypertextlabels"}]), "only plain text"),
        (7, "is no record"),
    ],
)
def test_a_bad_record_is_named(read, record, message):
    with pytest.raises(ValueError, match=rf"all\.jsonl, line 3: .*{message}"):
        read(f"{LINE}\n\n{json.dumps(record)}\n")


def test_broken_json_and_code_are_refused(read):
    with pytest.raises(ValueError, match=r"all\.jsonl, line 2: this is neither JSON"):
        read(f"{LINE}\n{LINE[:-5]}")
    with pytest.raises(ValueError, match=r"data\.py, line 1: this is neither JSON"):
        read("print('run')", "data.py")


@pytest.mark.parametrize(
    "name", ["overlap", "empty", "unmarked", "offsets", "tokenizer", "label_names"]
)
def test_bad_arguments(name):
    with pytest.raises(ValueError, match=f"{name} must be"):
        read_annotations([], **{name: "other"})


@pytest.mark.parametrize("source", [None, {"train": []}, b"[]"])
def test_bad_sources(source):
    with pytest.raises(ValueError, match="a path or a list of records"):
        read_annotations(source)


def test_a_book_with_thousands_of_spans():
    spans = [[14 * index + 3, 14 * index + 7, "PER"] for index in range(20_000)]
    found = read_annotations([{"id": 1, "text": "🎉 Orla left. " * 20_000, "label": spans}])
    assert entities(*found) == [("Orla", "PER")] * 20_000


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text("aB.! \n🎉北'", min_size=1, max_size=30), st.sets(st.integers(0, 30)))
def test_no_span_or_character_is_lost(text, edges):
    edges = sorted(edge for edge in edges if edge <= len(text))
    spans = [(start, end, "X") for start, end in zip(edges[::2], edges[1::2], strict=False)]
    with warnings.catch_warnings(action="ignore"):
        X, y = read_one(text, *spans, offsets="code_points")
    assert "".join(map("".join, X)) == "".join(text.split())
    marked = ["".join(text[start:end].split()) for start, end, _ in spans]
    assert [found.replace(" ", "") for found, _ in entities(X, y)] == list(filter(None, marked))


def test_a_span_that_loses_a_stop_word_is_reported():
    with pytest.warns(UserWarning, match="1 span shortened by stop words"):
        read_annotations([("The Times", [(0, 9, "ORG")])], tokenizer=Tokenizer(stop_words=["the"]))
