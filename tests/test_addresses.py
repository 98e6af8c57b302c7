"""No email address, URL or handle of the training text is saved with a model."""

import pickle

import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import OneHotEncoder

from sklearn_senna import NGramLanguageModel, WordVectors
from sklearn_senna._encoding.addresses import holds_address
from sklearn_senna._encoding.sentences import Tokens
from sklearn_senna._encoding.tokens import TokenEncoder
from sklearn_senna.features import VectorizerFeature
from sklearn_senna.language_models._neural import _unknown_rates

ADDRESSES = ["Orla.Zq@tarn.example", "@Zq_77", "https://tarn.example/~zq", "t.co/zq", "zq.com"]
WORDS = ["Write", "to", "Vennick", "@", "U.S.", "and/or", "3.5", "e.g."]


def holds_none(model):
    saved = pickle.dumps(model).lower()
    return b"vennick" in saved and not any(
        part in saved for part in (b"zq@", b"@zq", b"example/~zq", b"t.co/zq", b"zq.com")
    )


def with_columns(word):
    lower = word.lower()
    bag = [f"w={lower}"]
    return {"word": word, "lower": lower, "bag": bag, "nested": {"w": lower}, f"w={lower}": 1.0}


@pytest.mark.parametrize(
    "text",
    [*ADDRESSES, "a@163.cn", "Name@ENRON", "@50cent", "@żaneta", "WWW.tarn.de", "-1:w=(@zq)"],
)
def test_addresses_are_recognised(text):
    assert holds_address(text)


@pytest.mark.parametrize("text", [*WORDS, "@-@", "w@0=the", ".com", "U.S./Canada", "http", None])
def test_other_values_are_not(text):
    assert not holds_address(text)


@pytest.mark.parametrize("grows", [False, True])
def test_no_table_of_a_network_holds_one(grows):
    def tokens(words):
        return Tokens([list(map(with_columns, words))], "word")

    everything = WORDS + ADDRESSES
    lowered = [word.lower() for word in everything]
    encoder = TokenEncoder.learn(
        tokens(WORDS + ADDRESSES[:1] if grows else everything),
        word_features=["shape", "suffixes", "prefixes", "prefix9", "suffix9"],
        embedding_size=8,
        word_vectors=[WordVectors(lowered, np.eye(len(lowered)))],
        fine_tune_vectors=True,
    )
    if grows:
        encoder = encoder.grown(tokens(everything))
    state = encoder.state()
    del state["pretrained_inputs"][0]["vectors"]  # the caller's, which are kept as given
    assert holds_none(state)
    # What tells an address from a word is still learned.
    tables = {table.name: table.vocabulary for table in encoder.tables}
    assert "@Xx_00" in tables["shape"]
    assert ".com" in tables["suffixes"]


def test_a_language_model_reads_one_as_unknown_unless_it_is_listed():
    X = [WORDS + ADDRESSES] * 3
    model = NGramLanguageModel().fit(X)
    assert holds_none(model)
    assert set(model.vocabulary_[2:]) == set(WORDS)
    assert "@Zq_77" in NGramLanguageModel(vocabulary=["to", "@Zq_77"]).fit(X).vocabulary_


def test_one_address_does_not_stop_rare_words_from_training_the_unknown_word():
    assert _unknown_rates(np.array([1, 9, 5, 1, 1, 1])).tolist()[2:] == [0, 0.5, 0.5, 0.5]


@pytest.mark.parametrize("vectorizer", [OneHotEncoder(handle_unknown="ignore"), DictVectorizer()])
def test_a_vectoriser_is_not_fitted_on_one(vectorizer):
    X = [[{"word": word, f"w={word}": 1} for word in WORDS + ADDRESSES]]
    feature = VectorizerFeature(vectorizer).fit(X)
    assert holds_none(feature)
    assert len(feature.transform(X)[0]) == len(X[0])
