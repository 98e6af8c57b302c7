import json
import pickle
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from oracles import small_tagger
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_senna import (
    EnsembleTagger,
    FunctionFeature,
    FunctionTagger,
    GazetteerFeature,
    TransformerFeature,
    distill,
    extract,
    in_documents,
    load,
    save,
)
from sklearn_senna._runtime.groups import mean_of_others
from sklearn_senna._transformers.passages import passages
from sklearn_senna.cli import main
from sklearn_senna.exceptions import InputWarning
from sklearn_senna.export import export_saved_model
from sklearn_senna.io import write_conll
from sklearn_senna.tagging._fitting.corpus import Corpus

ENCODER = Path(__file__).with_name("saved") / "format1" / "encoder"
CLUES = {"PER": ["Mrs", "{}", "spoke", "."], "LOC": ["In", "{}", "rain", "."]}
BARE = ["Then", "{}", "again", "."]


def corpus(n_documents, seed):
    """Each document has a new person and place, which only one sentence each tells apart."""
    rng, X, y, groups = np.random.default_rng(seed), [], [], []
    for number in range(n_documents):
        for label in rng.permutation(list(CLUES)):
            name = "".join(rng.choice(list("aeioklmnrst"), 6)).title()
            for words in CLUES[label], BARE:
                X.append([word.format(name) for word in words])
                y.append(["O", f"B-{label}", "O", "O"])
                groups.append(number)
    return X, y, groups


@pytest.fixture(scope="module")
def tagger():
    X, y, groups = corpus(300, 0)
    return small_tagger(context="document", max_iter=8).fit(in_documents(X, groups), y)


@pytest.fixture(scope="module")
def unseen():
    X, y, groups = corpus(200, 1)
    return in_documents(X, groups), y


def same(found, expected):
    np.testing.assert_allclose(np.concatenate(found), np.concatenate(expected), atol=1e-4)


def test_a_word_draws_on_its_other_uses_and_a_lone_sentence_still_works(tagger, unseen):
    X, y = unseen
    assert tagger.score(X, y) > 0.97
    alone = list(map(list, X))
    assert tagger.score(alone[::2], y[::2]) > 0.97
    assert tagger.score(alone[1::2], y[1::2]) < 0.7


def test_a_document_is_a_run_of_neighbours():
    X = in_documents([["a"], ["b"], [], ["d"]], ["x", "y", "y", "x"])
    assert X == [["a"], ["b"], [], ["d"]]
    assert [sentence.document for sentence in X] == [[["a"]], *[[["b"], []]] * 2, [["d"]]]
    with pytest.raises(ValueError, match="one id for each of the 4 sentences"):
        in_documents(X, [0])


def test_answers_do_not_depend_on_the_call(tagger, unseen):
    X = unseen[0]
    expected = tagger.predict_proba(X)
    order = np.random.default_rng(0).integers(len(X), size=900)
    same(tagger.predict_proba([X[at] for at in order]), [expected[at] for at in order])
    same([tagger.predict_proba([pickle.loads(pickle.dumps(s))])[0] for s in X[:6]], expected[:6])
    same(tagger.predict_proba([X[1], list(X[0]), [], X[0]])[::3], expected[1::-1])
    assert list(tagger.predict_iter(iter(X * 4))) == tagger.predict(X).tolist() * 4
    for params in {"n_jobs": 2}, {"engine": "keras"}:
        same(pickle.loads(pickle.dumps(tagger)).set_params(**params).predict_proba(X), expected)


def test_a_clue_reaches_across_a_long_document(tagger):
    for label, clue in CLUES.items():
        name = ["Then", "Okafor", "again", "."]
        X = [[word.format("Okafor") for word in clue], *[["Then", "rain", "."]] * 4000, name]
        *_, last = tagger.predict_iter(iter(in_documents(X, [0] * len(X))))
        assert last[1] == f"B-{label}"


def test_the_mean_of_others_is_that_of_its_definition():
    rng = np.random.default_rng(0)
    values, groups = rng.random((30, 5), np.float32), rng.integers(14, size=30, dtype=np.int32)
    for token, mean in enumerate(mean_of_others(values, groups)):
        others = values[(groups == groups[token]) & (np.arange(30) != token)]
        np.testing.assert_allclose(mean, others.sum(axis=0) / max(len(others), 1), atol=1e-6)


def test_a_text_is_a_document(tagger, tmp_path, capsys):
    texts = ["Mrs Okafor spoke. Then Okafor again.", "In Okafor rain. Then Okafor again."]
    expected = [["PER", "PER"], ["LOC", "LOC"]]
    copied = FunctionTransformer(lambda X: list(map(list, X)))
    for model in tagger, make_pipeline(copied, tagger):
        assert [[one.label for one in own] for own in extract(model, texts)] == expected
    save(tagger, tmp_path / "model")
    (tmp_path / "texts").write_text("\n".join(texts))
    assert main(["tag", "-m", str(tmp_path / "model"), "-f", "jsonl", str(tmp_path / "texts")]) == 0
    records = map(json.loads, capsys.readouterr().out.splitlines())
    assert [[one["label"] for one in record["entities"]] for record in records] == expected


def test_documents_survive_features_folds_and_ensembles(tagger, unseen):
    X, y = unseen
    features = GazetteerFeature(["rain"]), FunctionFeature(len)
    part = make_pipeline(*features).fit(X).transform(X[1:2])
    assert [[token["word"] for token in own] for own in part[0].document] == X[:4]
    model = make_pipeline(*features, small_tagger(context="document", max_iter=12))
    folds = list(GroupKFold(4).split(X, groups=np.arange(len(X)) // 4))[:1]
    assert cross_val_score(model, X, y, cv=folds, error_score="raise")[0] > 0.9
    members = [("a", FrozenEstimator(tagger)), ("b", small_tagger(max_iter=1))]
    assert EnsembleTagger(members, weights=[20, 1]).fit(X, y).score(X, y) > 0.95


def test_early_stopping_holds_out_whole_documents(unseen):
    _, held = Corpus.checked(*unseen, None, None, "word").split(0.1, np.random.default_rng(0))
    assert set(np.bincount(held.numbers // 4)) == {0, 4}


def test_what_cannot_use_documents_says_so(tagger, unseen, tmp_path):
    with pytest.warns(InputWarning, match=r"no two sentences of X share a document.*in_documents"):
        small_tagger(context="document", max_iter=1).fit([["a"], ["b"]], [[0], [1]])
    with pytest.raises(ValueError, match="context='document' cannot be exported"):
        export_saved_model(tagger, tmp_path)
    changed = pickle.loads(pickle.dumps(tagger)).set_params(context="sentence")
    with pytest.raises(ValueError, match="context has changed"):
        changed.partial_fit(*unseen)


@pytest.mark.parametrize("context", [1, 4, 20])
def test_a_passage_has_from_half_of_the_context_to_all(context):
    bounds = np.random.default_rng(0).integers(9, size=60).cumsum().tolist()
    document = [tuple(range(*pair)) for pair in pairwise([0, *bounds])]
    for sentence, (words, own) in zip(document, passages(document, context), strict=True):
        assert words[own] == sentence
        if sentence:
            assert min(context / 2, sentence[0]) <= own.start <= context
            after = bounds[-1] - 1 - sentence[-1]
            assert min(context / 2, after) <= len(words) - own.stop <= context


def test_a_transformer_reads_neighbouring_words():
    def vectors(X, **params):
        return [
            token["transformer"] for token in TransformerFeature(ENCODER, **params).transform(X)[0]
        ]

    X = in_documents([["a", "the", "left"], ["b", "c"], ["d", "e", "f"], ["g"]], [0, 0, 0, 1])
    same(vectors(X[1:2], context=2), vectors([["the", "left", "b", "c", "d", "e"]])[2:4])
    same(vectors(X[3:], context=2), vectors([["g"]]))
    same(vectors(X[1:2]), vectors([["b", "c"]]))


def test_a_student_learns_from_a_teachers_documents(tagger, unseen):
    X = corpus(300, 2)[0]
    texts = [" ".join(map(" ".join, X[at : at + 4])) for at in range(0, len(X), 4)]
    assert distill(tagger, texts, random_state=0).score(*unseen) > 0.95
    short = distill(FunctionTagger(lambda texts: [[(0, 1, "A")]] * len(texts)), ["a b"] * 9)
    assert not short.encoder_["reads_documents"]


def test_the_command_trains_on_a_files_documents(tmp_path, unseen, capsys):
    X, y, groups = corpus(300, 0)
    write_conll(path := str(tmp_path / "train.txt"), X, y, groups=groups)
    model = str(tmp_path / "model")
    assert main(["train", path, "--context", "document", "--set", "max_iter=8", "-o", model]) == 0
    assert load(model).score(*unseen) > 0.95
    capsys.readouterr()
    assert main(["evaluate", path, "-m", model, "-f", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] > 0.95


def test_a_file_may_be_one_document(tagger, tmp_path, capsys):
    X, y, _ = corpus(1, 5)
    save(tagger, model := str(tmp_path / "model"))
    write_conll(path := str(tmp_path / "one.txt"), X, y, groups=[0] * 4)
    assert main(["evaluate", path, "-m", model, "-f", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] == 1


def test_a_stream_is_not_read_whole_where_documents_lack_their_ends(tagger, unseen):
    stream = iter([sentence for sentence in unseen[0] if sentence.place < 3] * 9)
    next(tagger.predict_iter(stream))
    assert len(list(stream)) > 3000
