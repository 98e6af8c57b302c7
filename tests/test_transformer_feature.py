import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from oracles import small_tagger, tiny_encoder
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_senna import TransformerFeature
from sklearn_senna._transformers import hub_model
from sklearn_senna._transformers.encoder import Encoder, windows
from sklearn_senna.features import _transformer

FOLDER = Path(__file__).with_name("saved") / "format1" / "encoder"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "encoder")


def vectors(X, model=FOLDER, **params):
    transformed = TransformerFeature(model, **params).fit_transform(X)
    return [np.array([token["transformer"] for token in tokens]) for tokens in transformed]


@pytest.mark.parametrize(
    ("layer", "means"), [(1, [1]), (-1, [2]), ([0, 2], [0, 2]), ("auto", [1, 2])]
)
def test_a_token_is_the_mean_of_its_pieces_as_transformers_gives_them(layer, means):
    from transformers import AutoModel, AutoTokenizer

    words = ["Orla", "left", "the", "tarn"]
    inputs = AutoTokenizer.from_pretrained(FOLDER)(" ".join(words), return_tensors="pt")
    states = AutoModel.from_pretrained(FOLDER)(**inputs, output_hidden_states=True).hidden_states
    pieces = np.mean([states[depth][0].detach().numpy() for depth in means], axis=0)
    expected = [pieces[np.equal(inputs.word_ids(), word)].mean(axis=0) for word in range(4)]
    found = vectors([["a"], words, words * 2], layer=layer)[1]
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("length", [0, 1, 28, 29, 43, 500])
def test_windows_keep_each_piece_once_and_with_context(length):
    covering = list(windows(5, 5 + length, 28))
    assert [piece for window in covering for piece in window.kept] == list(range(5, 5 + length))
    for seen, kept in covering:
        assert len(seen) == min(28, length)
        assert seen.start <= max(5, kept.start - 7)
        assert seen.stop >= min(5 + length, kept.stop + 7)


def test_every_token_of_any_sentence_gets_a_vector():
    odd = ["", "\0", "\ud800", " ", "北京", "[SEP]", "x" * 90]
    long = ["the"] * 300
    found = vectors([odd, [], long, [*long[:-1], "tarn"]])
    assert [len(rows) for rows in found] == [7, 0, 300, 300]
    assert all(np.abs(rows).sum(axis=1).all() for rows in found[::2])
    np.testing.assert_allclose(found[2][:250], found[3][:250], atol=1e-5)
    assert not np.allclose(found[2][-2], found[3][-2], atol=1e-5)
    assert TransformerFeature(FOLDER).transform([]) == []


def test_headlines_are_read_in_title_case():
    X = [["ORLA", "LEFT", "3"], ["Orla", "Left", "3"], ["ORLA", "left", "3"], ["Orla", "left", "3"]]
    capitals, title, mixed, plain = vectors(X)
    np.testing.assert_array_equal(capitals, title)
    assert not np.allclose(mixed, plain)
    assert not np.allclose(*vectors(X[:2], recase=False))


def test_a_search_encodes_each_sentence_once(folder, sample, tmp_path, monkeypatch):
    X, y = (part[:20] for part in sample)
    feature, sizes, encode = TransformerFeature(folder).fit(X), [], Encoder.__call__
    monkeypatch.setattr(Encoder, "__call__", lambda *a: sizes.append(len(a[1])) or encode(*a))
    pipeline = make_pipeline(feature, small_tagger(max_iter=1), memory=str(tmp_path / "memory"))
    search = GridSearchCV(pipeline, {"sennatagger__window_size": [3]}, cv=2).fit(X, y)
    assert list(map(len, pickle.loads(pickle.dumps(search)).predict(X))) == list(map(len, X))
    assert sum(sizes) == sum(map(len, X))


def test_another_model_under_the_same_name_is_noticed(folder):
    feature = TransformerFeature(folder).fit([["a"]])
    assert len(pickle.dumps(feature)) < 2000
    tiny_encoder(folder, seed=1)
    with pytest.raises(ValueError, match="not the model that this feature was fitted with"):
        feature.transform([["a"]])


def test_only_verbose_writes_to_standard_error(folder, capfd):
    vectors([["the"] * 200], folder)
    assert capfd.readouterr() == ("", "")
    vectors([["a"] * 200], folder, verbose=True)
    assert capfd.readouterr() == ("", "encoding 200 tokens\n")


def test_bad_input(folder):
    with pytest.raises(ValueError, match=r"layer is 3, but .* 0 \(its input\) to 2"):
        vectors([["a"]], layer=3)
    with pytest.raises(ValueError, match="sentence 0, token 0 has no column 'word'"):
        vectors([[{"form": "a"}]])
    with pytest.raises(ValueError, match="Tokenizer"):
        vectors(["raw text"])
    (folder / "tokenizer.json").unlink()
    with pytest.raises((ValueError, OSError), match="tokenizer"):
        vectors([["a"]], folder)
    with pytest.raises(OSError, match="could not be loaded"):
        vectors([["a"]], folder / "absent")


@pytest.mark.parametrize("is_fitted", [True, False])
def test_a_saved_feature_keeps_its_commit_when_the_name_moves_on(is_fitted, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    repository, name = tmp_path / f"models--tarn--{is_fitted}", f"tarn/{is_fitted}"
    (repository / "refs").mkdir(parents=True)

    def publish(commit, seed):
        tiny_encoder(repository / "snapshots" / commit, seed)
        (repository / "refs" / "main").write_text(commit)
        hub_model._commit_of.cache_clear()  # as in a new process
        _transformer._load.cache_clear()

    def vector(feature):
        return feature.transform([["Orla"]])[0][0]["transformer"].tolist()

    publish("a" * 40, seed=0)
    feature = TransformerFeature(name).fit([["a"]]) if is_fitted else TransformerFeature(name)
    before, saved = vector(feature), pickle.dumps(feature)
    publish("b" * 40, seed=1)
    loaded = pickle.loads(pickle.dumps(pickle.loads(saved)))
    assert (loaded.commit_, loaded.revision) == ("a" * 40, None)
    assert vector(loaded) == before != vector(TransformerFeature(name))
    assert loaded.fit([["a"]]).commit_ == "b" * 40
