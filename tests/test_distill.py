"""distill, and the teachers that it takes."""

import json
import re
import shutil
from pathlib import Path

import joblib
import numpy as np
import pytest
from oracles import small_tagger
from sklearn.pipeline import make_pipeline

from sklearn_senna import (
    FunctionTagger,
    GazetteerFeature,
    HubTagger,
    LLMTagger,
    RuleTagger,
    SpanTagger,
    TransformerFeature,
    default_student,
    distill,
    extract,
    load,
    save,
)
from sklearn_senna._encoding.soft import SoftTags
from sklearn_senna._saving.ready import shared_table
from sklearn_senna.cli import main
from sklearn_senna.distillation import _distill
from sklearn_senna.distillation._student import choose_ready_words
from sklearn_senna.io import TextCorpus, write_conll
from sklearn_senna.metrics import compare, span_f1_score
from sklearn_senna.tags import convert_tags

SAVED = Path(__file__).with_name("saved") / "format1"
TEXTS = [f"In {1800 + n}, {n % 90} boats sailed. None sank." for n in range(300)]


def years(texts):
    return [[(*found.span(), "YEAR", 0.9) for found in re.finditer(r"\d{4}", t)] for t in texts]


@pytest.fixture
def no_training(monkeypatch):
    """Give the examples that the student would have been fitted on."""
    examples = []

    def record(student, given, *_):
        examples[:] = given

    monkeypatch.setattr(_distill, "fit_student", record)
    monkeypatch.setattr(_distill, "_agreement", lambda *_: None)
    return examples


def token_classifier(folder, labels, seed=0):
    import torch
    from transformers import AutoModelForTokenClassification

    shutil.copytree(SAVED / "encoder", folder, dirs_exist_ok=True)
    torch.manual_seed(seed)
    model = AutoModelForTokenClassification.from_pretrained(
        SAVED / "encoder", id2label=dict(enumerate(labels))
    )
    model.save_pretrained(folder)
    return model.eval()


def test_a_student_learns_its_teachers_probabilities_and_needs_no_teacher(tmp_path):
    student = distill(FunctionTagger(years), iter(TEXTS), student=small_tagger(max_iter=10))
    save(student, tmp_path / "student")
    ((entity,),) = extract(load(tmp_path / "student"), ["In 2031, 7 boats sailed."])
    assert entity[:4] == (3, 7, "YEAR", "2031")
    assert entity.probability == pytest.approx(0.9, abs=0.05)
    assert student.agreement_ == 1
    assert not hasattr(student.set_params(max_iter=1).fit([["a", "b"]], [[0, 1]]), "agreement_")


def test_a_transformer_teaches_a_student_that_has_its_word_pieces(sample, tmp_path):
    X, y = sample
    y = convert_tags(y, "BILOU")
    teacher = make_pipeline(TransformerFeature(SAVED / "encoder"), small_tagger(max_iter=5))
    before = joblib.hash(teacher.fit(X[:100], y[:100]))
    (tmp_path / "pool.txt").write_text("\n".join(map(" ".join, X[100:200])), "utf-8")
    student = distill(teacher, TextCorpus(tmp_path), X=X[:100], y=y[:100], random_state=0)
    assert joblib.hash(teacher) == before
    assert (student.tag_scheme_, "zzz" in student.word_vectors[0]) == ("BILOU", True)
    assert student.score(X[:100], y[:100]) > teacher.score(X[:100], y[:100])


def test_a_student_may_be_a_pipeline_and_tags_plain():
    teacher = small_tagger(tag_scheme="plain").fit([["a", "b"], ["b"]] * 9, [[0, 1], [1]] * 9)
    given = make_pipeline(GazetteerFeature(["a"]), small_tagger())
    student = distill(teacher, [["b", "a", "a"], [], ["a"], ["b", "b"]] * 5, student=given)
    assert student.predict([["a", "b"]])[0] == [0, 1]
    assert not hasattr(given[-1], "classes_")


@pytest.mark.parametrize("name", ["ensemble", "greedy", "window"])
def test_every_network_teaches_its_own_tags(name, sample, no_training):
    teacher = load(SAVED / f"{name}.skops")
    distill(teacher, sample[0][:40])
    sentences, tags = zip(*no_training, strict=True)
    assert 30 < len(sentences) < 40
    assert list(tags) == teacher.predict(sentences).tolist()
    assert all(isinstance(own, SoftTags) for own in tags)
    np.testing.assert_allclose(np.vstack([own.marginals for own in tags]).sum(axis=1), 1, atol=1e-2)


class Counted:
    """A teacher's function that counts the texts that it is asked about."""

    label, fails_after = "A", None

    def __init__(self):
        self.n_texts = 0

    def __call__(self, texts):
        if self.fails_after is not None and self.n_texts > self.fails_after:
            raise KeyboardInterrupt
        self.n_texts += len(texts)
        return [[(0, 2, self.label)] if "7" in text else [] for text in texts]


def n_asked(cache, texts=TEXTS, **options):
    distill(FunctionTagger(function := Counted()), texts, cache=cache, **options)
    return function.n_texts


def test_a_killed_run_goes_on_and_damage_is_labelled_again(tmp_path, no_training, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Counted, "fails_after", 100)
        n_asked(tmp_path, teacher_name="v1")
    assert 0 < n_asked(tmp_path, teacher_name="v1") < len(TEXTS) - 100
    assert n_asked(tmp_path, teacher_name="v1") == 0
    path = min(tmp_path.rglob("*.npz"))
    whole = path.read_bytes()
    for place in 0, 8, 60, len(whole) // 2, len(whole) - 90, len(whole) - 6:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        assert n_asked(tmp_path, teacher_name="v1") < len(TEXTS) / 2
        assert all(
            ("B-A" in tags) == ("7" in "".join(words))
            for words, tags in no_training
            if "In" in words
        )
    assert 0 < n_asked(tmp_path, [*TEXTS[:-1], "In other words."], teacher_name="v1") < len(TEXTS)
    assert ["In", "other", "words", "."] in [example.sentence for example in no_training]
    assert n_asked(tmp_path, teacher_name="v2") == len(TEXTS)


def test_changed_code_is_never_answered_from_the_cache(tmp_path, no_training, monkeypatch):
    def labels():
        return {tag for example in no_training for tag in example.tags}

    assert n_asked(tmp_path) == len(TEXTS)
    assert 0 < n_asked(tmp_path) <= len(TEXTS) / 10
    with monkeypatch.context() as patch:
        patch.setattr(Counted, "label", "B")
        with pytest.warns(UserWarning, match="answers otherwise than before"):
            assert n_asked(tmp_path) > len(TEXTS)
        assert labels() == {"B-B", "O"}
    assert n_asked(tmp_path) <= len(TEXTS) / 10
    assert labels() == {"B-A", "O"}


def test_a_refitted_or_rewritten_model_is_another_teacher(tagger, tmp_path, no_training):
    def folders_after(teacher):
        distill(teacher, TEXTS[:3], student=small_tagger(), cache=tmp_path / "cache")
        return len(list((tmp_path / "cache").iterdir()))

    save(tagger, tmp_path / "tagger")
    assert [folders_after(load(tmp_path / "tagger")) for _ in range(2)] == [1, 1]
    assert folders_after(load(SAVED / "window.skops")) == 2
    for seed, expected in (0, 3), (0, 3), (1, 4):
        token_classifier(tmp_path / "hub", ["O", "B-A", "I-A"], seed)
        assert folders_after(HubTagger(tmp_path / "hub")) == expected


@pytest.mark.parametrize(
    ("found", "message"),
    [
        ([(3, 400, "X")], r"text 1, 'Too short'.*\(3, 400, 'X'\).*9 characters"),
        ([(2, 2, "X")], "0 <= start < end"),
        ([(0, 2)], "no .start, end, label."),
        ([(0, 2, None)], "label None"),
        ([(0, 2, "X", 7)], "from 0 to 1"),
        (None, "not a list of spans"),
    ],
)
def test_a_functions_bad_answer_names_the_text(found, message):
    teacher = FunctionTagger(lambda texts: [found if "short" in text else [] for text in texts])
    for call in (distill, extract):
        with pytest.raises(ValueError, match=message):
            call(teacher, ["Fine", "Too short"])


def test_a_functions_spans_are_exact_in_text_and_widened_in_tokens():
    tagger = FunctionTagger(lambda texts: [[(1, 3, "A", 0.5), (2, 8, "B", 0.8)] for _ in texts])
    assert [entity.text for entity in extract(tagger, ["Orla left"])[0]] == ["rl", "la lef"]
    assert tagger.predict([["Orla", "left", "."]])[0] == ["B-B", "I-B", "O"]
    assert tagger.score([["Orla", "left"]], [["B-B", "E-B"]]) == 1
    with pytest.raises(ValueError, match="one list of spans for each"):
        FunctionTagger(lambda texts: []).predict([["a"]])


def test_bad_arguments_are_refused_before_any_labelling():
    teacher = FunctionTagger(lambda texts: 1 / 0)
    for arguments, options, message in [
        ((small_tagger(), TEXTS), {}, "not fitted"),
        ((teacher, "one text"), {}, "not one string"),
        ((teacher, ["a", None]), {}, "document 1 of unlabelled"),
        ((teacher, [["a"], ["b", 3]]), {}, "sentence 1, token 1"),
        ((teacher, ["", " "]), {}, "no tokens"),
        ((teacher, TEXTS), {"X": [["a"]]}, "both or neither"),
        ((teacher, TEXTS), {"X": [["a"]], "y": [["NOUN"]]}, "'NOUN' is not a tag"),
        ((teacher, TEXTS), {"student": teacher}, "student must be"),
        ((teacher, TEXTS), {"student": small_tagger(dropout=2)}, "'dropout'"),
    ]:
        with pytest.raises(ValueError, match=message):
            distill(*arguments, **options)


def test_hub_tags_are_those_of_each_words_first_piece(tmp_path):
    from transformers import AutoTokenizer

    labels, words = ["DET", "NOUN", "VERB"], ["Orla", "left", "the", "tarn"]
    model = token_classifier(tmp_path, labels)
    inputs = AutoTokenizer.from_pretrained(tmp_path)(" ".join(words), return_tensors="pt")
    firsts = [inputs.word_ids().index(word) for word in range(4)]
    expected = model(**inputs).logits[0, firsts].softmax(-1).detach().numpy()
    tagger = HubTagger(tmp_path)
    np.testing.assert_allclose(tagger.predict_proba([["a"], words])[1], expected, atol=1e-4)
    assert tagger.predict([words])[0] == [labels[at] for at in expected.argmax(axis=1)]
    assert list(map(len, tagger.predict([[], words * 50, [""]]))) == [0, 200, 1]
    with pytest.raises(ValueError, match="token-classification"):
        HubTagger(SAVED / "encoder").predict([words])


@pytest.mark.parametrize(
    ("labels", "given"),
    [
        (["O", "B-PER", "I-PER", "B-LOC"], ["B-PER", "I-PER", "B-PER", "O", "B-LOC"]),
        (["O", "I-PER", "B-PER", "I-LOC"], ["I-PER", "I-PER", "B-PER", "O", "I-LOC"]),
        (["0", "B_PER", "L_PER", "U_PER", "U_LOC"], ["B_PER", "L_PER", "U_PER", "0", "U_LOC"]),
        (["[PAD]", "O", "B-PER", "I-PER", "B-LOC", "X"], ["B-PER", "I-PER", "B-PER", "X", "B-LOC"]),
        (["O", "PER", "LOC"], ["PER", "PER", "LOC", "O", "LOC"]),
    ],
)
def test_hub_labels_in_any_spelling_come_out_as_iob2(labels, given, tmp_path, monkeypatch):
    token_classifier(tmp_path, labels)
    tagger = HubTagger(tmp_path).fit()
    scores = 9 * np.equal.outer(given, labels).astype(np.float32)
    monkeypatch.setattr(type(tagger._fitted_runtime().model), "__call__", lambda *_: scores)
    third = "B-LOC" if given[2] == "LOC" else "B-PER"
    assert tagger.predict([list("abcde")])[0] == ["B-PER", "I-PER", third, "O", "B-LOC"]
    assert min(probability for _, probability in tagger.predict_spans([list("abcde")])[0]) > 0.99


def test_parts_of_speech_with_a_spare_o_are_plain_tags(tmp_path):
    token_classifier(tmp_path, ["O", "NOUN", "VERB", "ADJ", "X"])
    assert HubTagger(tmp_path).tag_scheme_ is None
    assert HubTagger(tmp_path, tag_scheme="IO").tag_scheme_ == "IOB2"


def test_compare_agrees_with_the_scores_and_draws_groups_together():
    rng = np.random.default_rng(0)
    true = [["B-A", "O"]] * 200
    a, b = ([true[0] if rng.random() < p else ["O", "B-A"] for _ in true] for p in (0.6, 0.8))
    found = compare(true, a, b, random_state=0)
    assert found.difference == pytest.approx(span_f1_score(true, b) - span_f1_score(true, a))
    error = np.std([(q == true[0]) - (p == true[0]) for p, q in zip(a, b, strict=True)]) / 200**0.5
    assert found.high - found.low == pytest.approx(2 * 1.96 * error, rel=0.15)
    repeated = compare(true * 4, a * 4, b * 4, groups=list(range(200)) * 4, random_state=0)
    assert repeated == pytest.approx(found)
    assert compare([["x", None]], [["y", "y"]], [["x", "x"]]) == (1, 1, 1)


def test_the_commands(sample, tagger, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X, y = sample
    write_conll("train.txt", X[:40], y[:40])
    Path("pool").mkdir()
    Path("pool/a.txt").write_text("\n".join(map(" ".join, X[40:80])), "utf-8")
    Path("pool/b.jsonl").write_text("\n".join(json.dumps({"text": " ".join(s)}) for s in X[80:140]))
    Path("places.txt").write_text("Tarnmouth\n")
    save(tagger, "teacher.skops")
    small = ["--set", "max_iter=8", "--set", "word_features=None"]
    assert main(["distill", "--teacher", "teacher.skops", "pool", "-o", "a.skops", *small]) == 0
    assert "agreement with the teacher" in capsys.readouterr().out
    assert load("a.skops").n_iter_ == 8
    options = ["--transformer", str(SAVED / "encoder"), "--precision", "float32", *small]
    options += ["--unlabelled", "pool", "--gazetteer", "LOC=places.txt", "--cv", "2"]
    assert main(["train", "train.txt", "-o", "b.skops", *options]) == 0
    lines = capsys.readouterr().out.splitlines()
    options = ["defaults", "--set", "--gazetteer", "--transformer", "--unlabelled"]
    assert [line.split()[0] for line in lines[1:6]] == options
    assert all("95% interval" in line for line in lines[2:6])
    assert [name for name, _ in load("b.skops").steps] == ["gazetteerfeature", "sennatagger"]


def test_a_teacher_that_finds_nothing_draws_a_warning_and_no_agreement():
    teacher = FunctionTagger(lambda texts: [[] for _ in texts])
    with pytest.warns(UserWarning, match="found no span"):
        student = distill(teacher, TEXTS, student=small_tagger(max_iter=1))
    assert student.agreement_ is None


@pytest.mark.parametrize("student", [None, SpanTagger(max_iter=8)])
def test_the_student_of_a_list_finds_what_the_list_lacks(student):
    boats = [f"{first}{last}" for first in "BDFGKLMPRS" for last in ("oran", "ita", "elle", "ux")]
    texts = [f"We boarded {boat} at {hour}." for boat in boats for hour in ("dawn", "six", "noon")]
    listed, unlisted = boats[::3], boats[1::3]
    rules = RuleTagger(terms={"BOAT": listed})
    taught = distill(rules, texts, student=student, random_state=0)
    found = extract(taught, [f"We boarded {boat} at dawn." for boat in unlisted])
    assert [[entity.text for entity in entities] for entities in found] == [[b] for b in unlisted]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("The ferry left the harbour at dawn", ["en_words"]),
        ("Паром вышел из гавани на рассвете", ["multilingual_words"]),
        ("Το πλοίο έφυγε από το λιμάνι", []),
    ],
)
def test_a_language_models_student_gets_the_ready_words_of_its_language(text, names):
    student = default_student(LLMTagger(["BOAT"], "some-model"))
    choose_ready_words(student, text.split())
    assert student.word_vectors == list(map(shared_table, ["multilingual_pieces", *names]))
