import itertools
import json
import pickle
import shutil

import ml_dtypes
import numpy as np
import pytest
from oracles import small_tagger
from safetensors.numpy import save_file

from sklearn_senna import WordVectors, load, save
from sklearn_senna._runtime.word_index import PlainPieces

PIECES = ["[UNK]", "Tarn", "##mouth", "##by", "Orla", "##na", "-"]
TABLE = np.random.default_rng(0).integers(-9, 9, (8, 4)).astype(np.float32)
KEY = "bert.embeddings.word_embeddings.weight"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join(PIECES) + "\n")
    (tmp_path / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    save_file({KEY: TABLE, "other.weight": TABLE[:2] + 1}, tmp_path / "model.safetensors")
    return tmp_path


def test_a_word_is_the_mean_of_its_known_pieces(folder):
    table = WordVectors.from_hub(folder)
    assert table.words == tuple(PIECES)
    matrix, found = table.lookup(["Tarnmouth", "", "Orla-☃", "☃", "\ud800"])
    assert found.tolist() == [True, False, True, False, False]
    np.testing.assert_allclose(matrix[[0, 2]], [TABLE[[1, 2]].mean(0), TABLE[[4, 6]].mean(0)])
    np.testing.assert_allclose(table["Tarnbyby"], TABLE[[1, 3, 3]].mean(0), atol=1e-6)
    np.testing.assert_array_equal(table["##by"], TABLE[3])
    assert ("Orlana" in table, "tarn" in table) == (True, False)
    assert len(table.most_similar("Tarn")) == 6 == len(table.most_similar("Tarnby")) - 1
    with pytest.raises(KeyError):
        table["☃"]


def test_lookup_reads_capitals_in_title_case_if_that_takes_fewer_pieces(folder):
    (folder / "vocab.txt").write_text("\n".join(["[UNK]", "Tarn", "T", "##A", "##R", "##N", "Tar"]))
    table = WordVectors.from_hub(folder)
    matrix = table.lookup(["TARN", "TAR", "TANN"])[0]
    expected = [TABLE[1], TABLE[[2, 3, 4]].mean(0), TABLE[[2, 3, 5, 5]].mean(0)]
    np.testing.assert_allclose(matrix, expected, atol=1e-6)
    np.testing.assert_allclose(table["TARN"], TABLE[2:6].mean(0))


@pytest.mark.parametrize("lowercase", [False, True])
def test_the_compiled_pieces_are_the_tokenizers(folder, lowercase):
    pieces = "[UNK] a ab b B ##a ##bab ##b ##B Bb - é ##é 中 [ ##- ’ € ##€".split()  # noqa: SIM905
    (folder / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": lowercase}))
    save_file({"word_embeddings.weight": np.eye(19, dtype="f4")}, folder / "model.safetensors")
    table = WordVectors.from_hub(folder)
    words = ["".join(w) for size in range(5) for w in itertools.product("abB-é中[’€Q", repeat=size)]
    pieces = PlainPieces(table)
    plain = list(filter(pieces.is_plain, words))
    assert {"", "a", "abab", "Baba", "ab-a", "BBBB", "中", "[", "a’b€"} <= set(plain)
    assert ("aé" in plain) != lowercase
    bags, expected = pieces.bags(plain), table._pieces.bags(plain, recase=True)
    assert bags.ids.tolist() == expected.ids.tolist()
    assert bags.sizes.tolist() == expected.sizes.tolist()


def test_a_tokenizer_file_and_sharded_bfloat16_weights(folder):
    tokenizer = json.loads(WordVectors.from_hub(folder)._pieces.json)
    tokenizer["truncation"] = {"max_length": 1, "strategy": "LongestFirst", "stride": 0}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "vocab.txt").unlink()
    (folder / "model.safetensors").unlink()
    save_file({KEY: TABLE.astype(ml_dtypes.bfloat16)}, folder / "part.safetensors")
    index = {"weight_map": {"other.weight": "absent.safetensors", KEY: "part.safetensors"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    np.testing.assert_allclose(WordVectors.from_hub(folder)["Tarnby"], TABLE[[1, 3]].mean(0))


def test_a_tagger_is_self_contained_and_knows_new_words(folder):
    tagger = small_tagger(word_vectors=WordVectors.from_hub(folder), word_features=None)
    X = [["Tarn"], ["Tarnmouthby"], ["Tarnby"], ["Orla"], ["Orlana"], ["Orlanana"]]
    saved = pickle.dumps(tagger.fit(X, [["LOC"]] * 3 + [["PER"]] * 3))
    shutil.rmtree(folder)
    predicted = pickle.loads(saved).predict([["Tarnbymouth"], ["Orlananana"]])
    assert predicted.tolist() == [["LOC"], ["PER"]]


def test_broken_folders(folder):
    weights = folder / "model.safetensors"
    for damage, message in [
        (lambda: save_file({KEY: TABLE[:3]}, weights), "7 pieces but 3 vectors"),
        (lambda: save_file({"conv.weight": TABLE}, weights), "no table of word pieces"),
        (lambda: weights.write_bytes(weights.read_bytes()[:-9]), "no whole weights file"),
        (weights.unlink, r"no model\.safetensors"),
        ((folder / "vocab.txt").unlink, r"no tokenizer\.json or vocab\.txt"),
    ]:
        damage()
        with pytest.raises(ValueError, match=message):
            WordVectors.from_hub(folder)
    with pytest.raises(OSError, match="is no folder"):
        WordVectors.from_hub(folder / "absent")


def test_a_table_of_pieces_is_saved_only_with_its_tokenizer(folder):
    table = WordVectors.from_hub(folder)
    with pytest.raises(ValueError, match=r"sklearn_senna\.save"):
        table.save(folder / "pieces.bin")
    assert not (folder / "pieces.bin").exists()
    save(table, folder / "pieces.skops")
    np.testing.assert_array_equal(load(folder / "pieces.skops")["Tarnby"], table["Tarnby"])
