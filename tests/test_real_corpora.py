"""Defaults must beat CRFsuite's score on the same development data."""

import pytest

from sklearn_senna import SennaTagger
from sklearn_senna.io import read_conll, read_conllu


def test_entities_from_a_thousand_sentences(data_dir):
    X, y = read_conll(data_dir / "conll2003" / "train.txt")
    tagger = SennaTagger(random_state=0).fit(X[:1000], y[:1000])
    assert tagger.tag_scheme_ == "IOB1"
    assert tagger.score(*read_conll(data_dir / "conll2003" / "dev.txt")) > 0.721


@pytest.mark.slow
def test_hungarian_parts_of_speech(data_dir):
    folder = data_dir / "ud_hu_szeged"
    tagger = SennaTagger(random_state=0).fit(*read_conllu(folder / "train.conllu"))
    assert tagger.score(*read_conllu(folder / "dev.conllu")) > 0.937
