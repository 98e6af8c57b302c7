"""Options of the command that change its answers, or that must not."""

import json
from pathlib import Path

import pytest

from sklearn_senna import extract, load, save
from sklearn_senna.io import write_conll

NOTE = "Maria Lopez wrote from jo@example.org."
SMALL = ["--set", "hidden_layer_sizes=16", "--set", "embedding_size=8"]


@pytest.fixture
def texts(sample, tagger, senna):
    """Sentences that the model in ner.skops has not seen, which are also in texts.txt."""
    save(tagger, "ner.skops")
    texts = [" ".join(words) for words in sample[0][300:]]
    Path("texts.txt").write_text("\n".join(texts) + "\n")
    return texts


def offsets(output):
    records = map(json.loads, output.splitlines())
    return [[(e["start"], e["end"], e["label"]) for e in record["entities"]] for record in records]


def test_tag_obeys_the_threshold(senna, tagger, texts):
    counts = []
    for threshold in 0.05, 0.95:
        options = "-m", "ner.skops", "-f", "jsonl", "--threshold", threshold
        found = offsets(senna("tag", "texts.txt", *options))
        expected = extract(tagger, texts, threshold=threshold)
        assert found == [[entity[:3] for entity in entities] for entities in expected]
        counts.append(sum(map(len, found)))
    assert counts[0] > counts[1]


def test_redact_hides_more_at_a_lower_threshold(senna, texts):
    low, high = (
        senna("redact", "texts.txt", "-m", "ner.skops", "--threshold", threshold).count("[")
        for threshold in (0.02, 0.99)
    )
    assert low > high


def test_redact_hides_only_the_given_labels(senna):
    assert senna("redact", "--labels", "EMAIL", stdin=NOTE).strip() == (
        "Maria Lopez wrote from [EMAIL]."
    )
    assert senna("redact", "--labels", "PER,EMAIL", stdin=NOTE).strip() == (
        "[PER] wrote from [EMAIL]."
    )
    assert "PRE" in senna("redact", "--labels", "PRE", stdin=NOTE, fails=True)


def test_redact_writes_the_given_replacement(senna):
    redacted = senna("redact", "--replacement", "<{label}>", stdin=NOTE)
    assert redacted.strip() == "<PER> wrote from <EMAIL>."


@pytest.mark.parametrize("command", [["tag", "-f", "jsonl"], ["redact"]], ids=["tag", "redact"])
def test_two_jobs_print_what_one_does(command, senna, texts):
    Path("texts.txt").write_text("\n".join(texts * 40) + "\n")
    arguments = *command, "texts.txt", "-m", "ner.skops"
    alone = senna(*arguments, "--jobs", 1)
    assert len(alone.splitlines()) == 40 * len(texts)
    assert senna(*arguments, "--jobs", 2) == alone


def test_distill_keeps_the_teachers_answers_in_the_cache(senna, texts):
    def distill(output):
        options = "--cache", "answers", *SMALL, "--set", "max_iter=1", "--seed", 0
        senna("distill", "texts.txt", "--teacher", "ner.skops", *options, "-o", output)
        return {path: path.stat().st_mtime_ns for path in Path("answers").rglob("*.*")}

    written = distill("first.skops")
    assert written
    assert distill("second.skops") == written
    assert extract(load("second.skops"), texts) == extract(load("first.skops"), texts)


def test_check_finds_a_planted_slip(senna):
    X = [[name, "left", place] for name in ("Orla", "Jon") for place in ("Tarn", "Kent")] * 10
    X = [[*words, f"day{index}"] for index, words in enumerate(X)]
    y = [["B-PER", "O", "B-LOC", "O"] for _ in X]
    y[17][2] = "B-PER"
    write_conll("train.conll", X, y)
    options = "--cv", 2, "-n", 1, "-f", "jsonl", *SMALL, "--seed", 0
    suspect = json.loads(senna("check", "train.conll", *options))
    assert (suspect["label"], suspect["suggestion"]) == ("PER", "LOC")
    assert "day17" in suspect["context"]
