"""Spans are found by their shape, and each refusal's advice leads to the labels.

The records are invented, in the layouts of the tools and corpora that they are named after.
"""

import gzip
import json
import random
import warnings
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from sklearn_senna import Tokenizer
from sklearn_senna.exceptions import InputError, InputWarning
from sklearn_senna.io import read_annotations, read_conll, read_csv, read_labelled_texts
from sklearn_senna.tags import Span

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

few_spans = pytest.mark.usefixtures("without_doubts")

FAULTS = Path(__file__).with_name("faults")
TEXT = "Orla Vennick left Tarn today"
TOKENS = TEXT.split()
TAGS = ["B-PER", "I-PER", "O", "B-LOC", "O"]
READ = [TOKENS], [TAGS]
IN_CHARACTERS = [(0, 12, "PER", "Orla Vennick"), (18, 22, "LOC", "Tarn")]
IN_TOKENS = [(0, 2, "PER", "Orla Vennick"), (3, 4, "LOC", "Tarn")]


def spans(template, given=IN_CHARACTERS):
    """Write each span as the JSON ``template``, with S, E, Z (the end included), N, L and Q."""
    written = []
    for start, end, label, quote in given:
        values = {"S": start, "E": end, "Z": end - 1, "N": end - start, "L": label, "Q": quote}
        text = template
        for name, value in values.items():
            text = text.replace(f"${name}", json.dumps(value))
        written.append(json.loads(text))
    return written


PLAIN = spans('{"start": $S, "end": $E, "label": $L}')
WRONG = [{"start": 13, "end": 17, "label": "ORG"}]
LAYOUTS = {
    "argilla 1": {"text": TEXT, "tokens": TOKENS, "prediction": WRONG, "annotation": PLAIN},
    "argilla 2": {
        "fields": {"story": TEXT},
        "suggestions": {"names": {"value": WRONG}},
        "responses": {"names": [{"value": PLAIN, "user_id": "u1"}]},
        "status": "completed",
    },
    "argilla, flat": {"text": TEXT, "names.responses": [PLAIN], "names.suggestion": WRONG},
    "automl": {
        "annotations": [
            {"text_extraction": {"text_segment": {"end_offset": 12}}, "display_name": "PER"},
            {
                "text_extraction": {"text_segment": {"start_offset": "18", "end_offset": "22"}},
                "display_name": "LOC",
            },
        ],
        "text_snippet": {"content": TEXT},
    },
    "azure": {
        "projectFileVersion": "2022-10-01",
        "metadata": {"description": "Our names", "language": "en"},
        "assets": {
            "entities": [{"category": "PER"}, {"category": "LOC"}],
            "utterances": [
                {"text": TEXT, "entities": spans('{"category": $L, "offset": $S, "length": $N}')}
            ],
        },
    },
    "azure, regions": {
        "text": TEXT,
        "entities": [
            {
                "regionOffset": 0,
                "regionLength": 28,
                "labels": spans('{"category": $L, "offset": $S, "length": $N}'),
            }
        ],
    },
    "bioc": {
        "text": TEXT,
        "annotations": spans(
            '{"id": "1", "infons": {"identifier": "D1", "type": $L}, "text": $Q,'
            ' "locations": [{"offset": $S, "length": $N}]}'
        ),
    },
    "brat's javascript": {"text": TEXT, "entities": spans('["T1", $L, [[$S, $E]]]')},
    "cluener": {
        "text": TEXT,
        "label": {"PER": {TEXT[:12]: [[0, 11]]}, "LOC": {"Tarn": [[18, 21]]}},
    },
    "cmeee": {
        "text": TEXT,
        "entities": spans('{"start_idx": $S, "end_idx": $Z, "type": $L, "entity": $Q}'),
    },
    "columns": {
        "text": TEXT,
        "entities": {"start": [0, 18], "end": [12, 22], "label": ["PER", "LOC"]},
    },
    "comprehend": {
        "Text": TEXT,
        "Entities": spans(
            '{"Score": 0.9, "Type": $L, "Text": $Q, "BeginOffset": $S, "EndOffset": $E}'
        ),
    },
    "crossre": {
        "doc_key": "a-1",
        "sentence": TOKENS,
        "ner": spans('{"id-start": $S, "id-end": $Z, "entity-type": $L}', IN_TOKENS),
    },
    "dialogues": {
        "dialogue_id": "1_0",
        "turns": [
            {
                "speaker": "USER",
                "utterance": TEXT,
                "frames": [
                    {
                        "service": "Boats",
                        "slots": spans('{"slot": $L, "start": $S, "exclusive_end": $E}'),
                    },
                    {"service": "Cars", "slots": []},
                ],
            }
        ],
    },
    "docred": {
        "title": "Orla Vennick",
        "sents": [TOKENS],
        "vertexSet": spans('[{"type": $L, "pos": [$S, $E], "name": $Q, "sent_id": 0}]', IN_TOKENS),
        "labels": [{"r": "P1", "h": 0, "t": 1, "evidence": [0]}],
    },
    "dygie": {"doc_key": "a", "sentences": [TOKENS], "ner": [spans("[$S, $Z, $L]", IN_TOKENS)]},
    "french keys": {"phrase": TEXT, "marques": spans('{"debut": $S, "fin": $E, "genre": $L}')},
    "french, wrapped": {
        "nom": "Nos phrases",
        "liste": [{"phrase": TEXT, "marques": spans("[$S, $E, $L]")}],
    },
    "gate": {"text": TEXT, "entities": {s[2]: [{"indices": s[:2]}] for s in IN_CHARACTERS}},
    "kili": {
        "content": TEXT,
        "job": spans('{"beginOffset": $S, "endOffset": $E, "categories": [{"name": $L}]}'),
    },
    "keyed by id": {"d1": {"text": TEXT, "entities": PLAIN}},
    "keyed by label": {"text": TEXT, "gold": {"PER": [[0, 12]], "LOC": [[18, 22]]}},
    "label first": {"text": TEXT, "entities": spans("[$L, $S, $E]")},
    "labelbox": {
        "text": TEXT,
        "objects": spans('{"name": $L, "location": {"start": $S, "end": $Z}}'),
    },
    "luis": {"text": TEXT, "entities": spans('{"entity": $L, "startPos": $S, "endPos": $Z}')},
    "masks": {
        "source_text": TEXT,
        "target_text": "[PERSON_FULL_NAME] left [LOCATION] today",
        "privacy_mask": json.dumps(spans('{"value": $Q, "start": $S, "end": $E, "label": $L}')),
        "mbert_tokens": ["Or", "##la"],
        "mbert_bio_labels": ["B-PER", "I-PER"],
    },
    "pair of offsets": {"text": TEXT, "entities": spans("[[$S, $E], $L]")},
    "pipeline": {
        "text": TEXT,
        "entities": spans('{"entity_group": $L, "score": 1, "word": $Q, "start": $S, "end": $E}'),
    },
    "quote first": {"text": TEXT, "entities": spans("[$Q, $S, $E, $L]")},
    "rasa": {
        "rasa_nlu_data": {
            "entity_synonyms": [{"value": "Tarn", "synonyms": ["the bay"]}],
            "common_examples": [
                {
                    "text": TEXT,
                    "intent": "tell",
                    "entities": spans('{"start": $S, "end": $E, "value": "x", "entity": $L}'),
                }
            ],
        }
    },
    "rows of a server": {"rows": [{"row_idx": 0, "row": {"tokens": TOKENS, "ner_tags": TAGS}}]},
    "sagemaker": {
        "source": TEXT,
        "job": {
            "annotations": {
                "labels": [{"label": "PER"}, {"label": "LOC"}],
                "entities": spans('{"label": $L, "startOffset": $S, "endOffset": $E}'),
            }
        },
        "job-metadata": {"entities": [{"confidence": 0.9}], "type": "groundtruth/text-span"},
    },
    "slurp": {
        "sentence": TEXT,
        "tokens": [{"surface": token, "id": index} for index, token in enumerate(TOKENS)],
        "entities": [{"span": [0, 1], "type": "PER"}, {"span": [3], "type": "LOC"}],
    },
    "snips": {
        "Tell": [
            {
                "data": [
                    {"text": "Orla Vennick", "entity": "name", "slot_name": "PER"},
                    {"text": " left "},
                    {"text": "Tarn", "entity": "LOC"},
                    {"text": " today"},
                ]
            }
        ]
    },
    "spacy 2": {
        "id": 0,
        "paragraphs": [
            {
                "sentences": [
                    {
                        "tokens": [
                            {"orth": w, "tag": "N", "ner": t}
                            for w, t in zip(TOKENS, TAGS, strict=True)
                        ]
                    }
                ]
            }
        ],
    },
    "spert": {
        "tokens": TOKENS,
        "entities": spans('{"type": $L, "start": $S, "end": $E}', IN_TOKENS),
        "relations": [{"type": "Left", "head": 0, "tail": 1}],
    },
    "token pairs": list(zip(TOKENS, TAGS, strict=True)),
    "unusual token keys": {"mots": TOKENS, "etiquettes": TAGS},
    "vertex": {
        "textSegmentAnnotations": spans('{"startOffset": $S, "endOffset": $E, "displayName": $L}'),
        "textContent": TEXT,
        "dataItemResourceLabels": {"ml_use": "training"},
    },
    "watson": {"text": TEXT, "mentions": spans('{"entity": $L, "location": [$S, $E]}')},
}


@pytest.fixture
def saved(tmp_path):
    def save(records, name="all.json"):
        (tmp_path / name).write_text(json.dumps(records))
        return tmp_path / name

    return save


@pytest.fixture
def without_doubts():
    """Two spans are little evidence of what offsets count, which a warning says."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*few spans")
        yield


def advice_of(read, *arguments, **options):
    """Give the arguments that a refusal or a warning recommends."""
    with pytest.raises((InputError, InputWarning)) as caught:
        read(*arguments, **options)
    return [{argument.name: argument.value} for argument in caught.value.arguments]


@few_spans
@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_same_spans(name, saved):
    assert read_annotations(saved([LAYOUTS[name]])) == READ


@few_spans
@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("presidio_layout.json", ["B-PERSON", "O"]),
        ("span_pair.json", ["B-PER", "O"]),
        ("examples_wrapper.json", ["B-PER", "O"]),
        ("slots_dict.json", ["O", "O", "O", "B-day"]),
        ("gliner_inclusive.json", ["B-PER", "I-PER", "O", "B-LOC", "I-LOC", "O"]),
    ],
)
def test_files_that_were_once_refused_or_misread(name, tags):
    assert read_annotations(FAULTS / name)[1] == [tags]


@pytest.mark.parametrize("row", [{"text": TEXT, "spans": PLAIN}, {"tokens": TOKENS, "tags": TAGS}])
def test_a_table_that_is_saved_a_column_a_key(row, saved):
    frame = pd.DataFrame([row] * 2)
    for columns in frame.to_dict(), frame.to_dict("list"):
        assert read_annotations(saved(columns)) == ([TOKENS] * 2, [TAGS] * 2)


def test_a_table_of_one_span_a_row(tmp_path):
    rows = "".join(f"{TEXT},{start},{end},{label}\n" for start, end, label, _ in IN_CHARACTERS)
    (tmp_path / "a.csv").write_text(f"text,start,end,label\n{rows}")
    with pytest.warns(InputWarning, match="merged"):
        assert read_annotations(tmp_path / "a.csv") == READ


@few_spans
def test_offsets_in_later_sentences():
    sentences = [["It", "rained"], TOKENS]
    through = {"sentences": sentences, "ner": [[], [[2, 3, "PER"], [5, 5, "LOC"]]]}
    anew = spans('{"type": $L, "pos": [$S, $E], "name": $Q, "sent_id": 1}', IN_TOKENS)
    for record in through, {"sents": sentences, "mentions": anew}:
        assert read_annotations([record]) == (sentences, [["O", "O"], TAGS])


def test_ends_that_nothing_shows_are_asked_for():
    records = [{"tokens": ["see", "tarn", "bay", "now"], "ner": [[1, 2, "LOC"]]}]
    read = [
        read_annotations(records, **advice)[1] for advice in advice_of(read_annotations, records)
    ]
    assert read == [[["O", "B-LOC", "O", "O"]], [["O", "B-LOC", "I-LOC", "O"]]]
    assert read_annotations(records * 20)[1][0] == read[0][0]


def test_one_slip_does_not_move_a_files_ends():
    records = [("去北京了", [(1, 3, "LOC")])] * 60 + [("去北京了", [(1, 1, "LOC")])]
    with pytest.raises(ValueError, match=r"record 60: .*0 <= start < end"):
        read_annotations(records)


def test_several_keys_of_spans_are_chosen_or_joined():
    records = [{"text": TEXT, "PER": [[0, 12]], "LOC": [[18, 22]]}]
    chosen, joined = advice_of(read_annotations, records)
    assert read_annotations(records, **chosen)[1] == [[*TAGS[:3], "O", "O"]]
    assert read_annotations(records, **joined) == READ
    with pytest.warns(InputWarning, match="not read.*'verbs'"):
        assert read_annotations([{"text": TEXT, "spans": PLAIN, "verbs": WRONG}]) == READ


@pytest.mark.parametrize(
    "labels",
    [{"found": {"PER": ["Orla Vennick"]}}, {"predictions": PLAIN}, {"entities": [["a", "X"]]}],
)
def test_labels_that_are_not_read_never_become_all_outside(labels):
    with pytest.raises(ValueError, match="label_key="):
        read_annotations([{"text": TEXT, **labels}])
    if "predictions" in labels:
        assert read_annotations([{"text": TEXT, **labels}], label_key="predictions") == READ


def test_spans_with_no_text_are_named_as_such():
    with pytest.raises(ValueError, match=r"could hold the text.*text_key="):
        read_annotations([{"id": 1, "label": [[0, 4, "PER"]]}])


def test_a_real_corpus_whose_offsets_count_in_each_sentence(data_dir):
    path = data_dir / "redocred" / "dev.json.gz"
    samples = zip(*read_annotations(path, overlap="keep"), strict=True)
    found = {(*tokens[a:b], label) for tokens, marked in samples for a, b, label in marked}
    expected = {
        (*record["sents"][mention["sent_id"]][slice(*mention["pos"])], mention["type"])
        for record in json.loads(gzip.decompress(path.read_bytes()))
        for entity in record["vertexSet"]
        for mention in entity
    }
    assert found == expected


def test_spaces_at_a_texts_start_count(tmp_path):
    frame = pd.DataFrame({"text": ["  Orla left"], "label": ['[[2, 6, "PER"]]']})
    frame.to_csv(tmp_path / "a.csv", index=False)
    for source in frame, tmp_path / "a.csv":
        assert read_annotations(source) == ([["Orla", "left"]], [["B-PER", "O"]])


def test_two_lists_of_tags_are_layers():
    path = FAULTS / "two_tag_lists.jsonl"
    other, both = advice_of(read_annotations, path)
    assert read_annotations(path, **other)[1] == [["O", "B", "O"]]
    expected = [Span(0, 2, "tags_skill"), Span(1, 2, "tags_knowledge")]
    assert read_annotations(path, **both, overlap="keep")[1] == [expected]


def archive(path, **members):
    with zipfile.ZipFile(path, "w") as file:
        for name, labels in members.items():
            records = [
                {"id": n, "text": TEXT, "label": s, "Comments": []} for n, s in enumerate(labels)
            ]
            file.writestr(f"{name}.jsonl", "\n".join(map(json.dumps, records)))
    return path


@pytest.mark.parametrize("importer", ["admin", "bo"])
def test_a_correction_is_not_lost_to_a_pre_label(importer, tmp_path):
    right, wrong = spans("[$S, $E, $L]"), [[13, 17, "ORG"]]
    path = archive(tmp_path / "a.zip", **{importer: [wrong, right], "zoe": [[], right]})
    first, everyone = advice_of(read_annotations, path)
    assert read_annotations(path, **first, empty="keep")[1] == [["O"] * 5, TAGS]
    with pytest.warns(InputWarning, match="further version|unmarked duplicate"):
        assert len(read_annotations(path, **everyone)[0]) == 3
    with pytest.raises(ValueError, match=r"annotator is 'al', but .*'zoe'"):
        read_annotations(path, annotator="al")


def test_texts_that_were_never_opened():
    marked, blank = {"text": TEXT, "spans": PLAIN}, {"text": TEXT, "spans": []}
    records = [marked, marked, blank] * 7 + [blank] * 60
    advice = advice_of(read_annotations, records)
    assert [len(read_annotations(records, **one)[0]) for one in advice] == [14, 81, 81]
    random.Random(0).shuffle(records)
    with pytest.warns(InputWarning, match="67 texts with no span"):
        read_annotations(records)
    with pytest.warns(InputWarning, match="60 texts with no span"):
        read_annotations([marked] * 9 + [blank | {"answer": "accept"}] * 60)


def test_span_groups_of_a_doc_bin(tmp_path):
    spacy = pytest.importorskip("spacy")

    def save(**groups):
        doc = spacy.tokens.Doc(spacy.vocab.Vocab(), TOKENS)
        groups = {k: [spacy.tokens.Span(doc, *s[:3]) for s in v] for k, v in groups.items()}
        doc.ents = groups.pop("ents", [])
        doc.spans.update(groups)
        spacy.tokens.DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
        return tmp_path / "a.spacy"

    path = save(incorrect_spans=IN_TOKENS)
    (advice,) = advice_of(read_annotations, path)
    assert read_annotations(path, **advice) == READ
    path = save(ents=IN_TOKENS, sc=[(0, 1, "GIVEN")])
    assert len(read_annotations(path, overlap="keep")[1][0]) == 3
    with pytest.warns(InputWarning, match="not read.*'sc'"):
        assert read_annotations(path) == READ


def test_sentences_keep_a_chosen_tokenizer():
    X, _ = read_annotations([(TEXT, PLAIN)], tokenizer="whitespace")
    assert X[0].tokenizer.get_params() == Tokenizer("whitespace").get_params()
    assert not hasattr(read_annotations([(TEXT, PLAIN)])[0][0], "tokenizer")
    assert read_annotations(FAULTS.with_name("exports") / "brat.ann")[0][0].tokenizer.split_lines


def test_column_files_with_odd_tags_or_widths(tmp_path):
    assert read_csv(FAULTS / "io_other.csv")[1] == [["PERSON", *"OOOOO", "LOCATION"]]
    assert read_conll(FAULTS / "ragged.txt") == ([["Tarn", "fell"]], [["B-LOC", "O"]])
    (path := tmp_path / "a.txt").write_text("Orla\tB-PER\xa0\nIdris\tB-PER\n", "utf-8")
    assert read_conll(path)[1] == read_csv(path, header=False)[1] == [["B-PER", "B-PER"]]
    path.write_text("Tarn\tn\tN\nfell\tv\tpast\tV\n")
    word, tag, _ = advice_of(read_conll, path)
    assert read_conll(path, **word, **tag) == ([["Tarn", "fell"]], [["N", "V"]])


def test_texts_in_single_quotes_or_spilled_over_cells():
    texts, labels = read_labelled_texts(FAULTS / "single_quotes.csv")
    assert (texts[1], labels) == ('Prices rose; "Too fast", said one.', ["Sport", "Trade", "Sport"])
    for options in {}, {"text": 1, "label": 0}:
        with pytest.warns(InputWarning, match="line 3: 1 text spilled"):
            texts, labels = read_labelled_texts(FAULTS / "spill.csv", **options)
        assert (texts[1], labels) == ("Win a boat, ring now, today", ["ham", "spam", "ham"])


def class_label(*names):
    return {"_type": "ClassLabel", "names": names}


@pytest.fixture
def parquet(tmp_path):
    arrow, writer = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

    def save(rows, **features):
        described = {"huggingface": json.dumps({"info": {"features": features}})}
        table = arrow.Table.from_pylist(rows, metadata=described)
        writer.write_table(table, tmp_path / "train.parquet", row_group_size=2)
        return tmp_path / "train.parquet"

    return save


def test_parquet_with_the_names_of_its_labels(parquet):
    names = class_label("O", "B-PER", "I-PER", "B-LOC")
    rows = [{"tokens": TOKENS, "ner_tags": [1, 2, 0, 3, 0]}] * 5
    for feature in {"feature": names, "_type": "Sequence"}, [names]:
        path = parquet(rows, ner_tags=feature)
        assert read_annotations(path) == read_csv(path) == ([TOKENS] * 5, [TAGS] * 5)
    assert advice_of(read_annotations, parquet(rows))[0] == {"label_names": ...}
    entities = {"start": [0, 18], "end": [12, 22], "label": [0, 1]}
    feature = {"feature": {"label": class_label("PER", "LOC")}, "_type": "Sequence"}
    assert read_annotations(parquet([{"text": TEXT, "spans": entities}], spans=feature)) == READ
    path = parquet(
        [{"text": "So late", "label": n} for n in (1, 0, -1)], label=class_label("a", "b")
    )
    with pytest.warns(InputWarning, match="1 text left out.*row 2"):
        assert read_labelled_texts(path) == (["So late"] * 2, ["b", "a"])


def test_parquet_of_other_shapes(parquet):
    path = parquet([{"word": word, "tag": tag} for word, tag in zip(TOKENS, TAGS, strict=True)])
    assert read_csv(path) == READ
    assert advice_of(read_annotations, path) == [{"input_format": "csv"}]
    path = parquet([{"text": TEXT, "spans": PLAIN}])
    assert read_annotations(path) == read_annotations(pd.read_parquet(path)) == READ
    with pytest.raises(ValueError, match="no text, but Parquet"):
        read_conll(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"train\.parquet: .*damaged"):
        read_annotations(path)
