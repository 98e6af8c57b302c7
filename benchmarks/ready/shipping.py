"""Write ready models and their tables into the package, as small as they can be."""

import zipfile
from pathlib import Path

import numpy as np

import sklearn_senna
from sklearn_senna import SennaTagger, WordVectors
from sklearn_senna._saving.ready import model_file, table_file, with_tables

_LARGE = 20_000  # weights


def rounded(array: np.ndarray, steps_a_deviation: float) -> np.ndarray:
    """Round to multiples of a power of two, which a zip file holds in about a byte each."""
    step = np.float32(2 ** np.floor(np.log2(array.std() / steps_a_deviation)))
    return np.round(array / step) * step + np.float32(0)  # the sum makes -0.0 a plain zero


def with_rounded_weights(tagger: SennaTagger) -> SennaTagger:
    weights = {name: rounded(w, 8) if w.size > _LARGE else w for name, w in tagger.weights_.items()}
    tagger._adopt({"weights_": weights})
    return tagger


def save_tightly(content: object, path: Path) -> None:
    """``save`` compresses for speed, and a file that ships is worth more effort."""
    path.parent.mkdir(exist_ok=True)
    sklearn_senna.save(content, path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=7) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def ship_table(name: str, table: WordVectors) -> None:
    """Leave an equal table alone, since no two saves give the same bytes."""
    path = table_file(name)
    if not (path.exists() and np.array_equal(sklearn_senna.load(path).vectors, table.vectors)):
        save_tightly(table, path)


def ship_model(name: str, tagger: SennaTagger, table_names: list[str]) -> None:
    """Write a tagger without its tables, which must be the shipped ones of those names."""
    stand_ins = []
    for table_name, state in zip(table_names, tagger.encoder_["pretrained_inputs"], strict=True):
        shipped = sklearn_senna.load(table_file(table_name))
        np.testing.assert_array_equal(state["vectors"].vectors, shipped.vectors)
        stand_ins.append(WordVectors([table_name], np.zeros((1, shipped.n_dimensions))))
    save_tightly({name: with_tables(tagger, stand_ins)}, model_file(name))
