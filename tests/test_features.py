import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import small_tagger
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from sklearn_senna import FunctionFeature, GazetteerFeature, TaggerFeature, VectorizerFeature
from sklearn_senna.tags import Span, predicate_samples, spans_to_tags


def column(samples, name):
    return [[token[name] for token in sample] for sample in samples]


def word_lists(least, most):
    return st.lists(st.sampled_from("abc"), min_size=least, max_size=most)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(word_lists(1, 4), min_size=1, max_size=6), word_lists(0, 12))
@pytest.mark.filterwarnings("ignore:No entry")
def test_gazetteer_takes_the_longest_match_from_the_left(entries, sentence):
    spans, start = [], 0
    while start < len(sentence):
        length = max((len(e) for e in entries if sentence[start : start + len(e)] == e), default=0)
        spans += [Span(start, start + length, "")] * bool(length)
        start += max(length, 1)
    got = GazetteerFeature(entries).fit_transform([sentence])
    assert column(got, "gazetteer") == [spans_to_tags(spans, len(sentence), "IOBES")]


def test_gazetteer_files_labels_and_case(tmp_path):
    path = tmp_path / "names.tsv"
    path.write_bytes("\ufeffGroße  Tarn\tLOC\r\n\r\nOrla\tPER\t\r\nOrla \t LOC\nsea".encode())
    X = [["GROSSE", "tarn", "orla", "sea"], ["Große"]]
    folded = pickle.dumps(GazetteerFeature(path, case_sensitive=False).fit(X))
    assert column(GazetteerFeature({"N": path}).fit_transform(X), "gazetteer")[0] == [*"OOO", "S-N"]
    path.write_text("fine\nname\tlabel\tmore")
    expected = [["B-LOC", "E-LOC", "S-LOC|PER", "S"], ["O"]]
    assert column(pickle.loads(folded).transform(X), "gazetteer") == expected
    by_character = GazetteerFeature(["北京"], tokenizer=list).fit_transform([list("在北京")])
    assert column(by_character, "gazetteer") == [["O", "B", "E"]]
    for entries, message in [
        (path, r"names\.tsv, line 2: 3 columns"),
        ({"LOC": ["Tarn", float("nan")]}, "entry 1 of 'LOC' is nan"),
        (["a " * 101], "the limit is 100"),
        ([" "], "entries is empty"),
        (iter(["Tarn"]), "must be a list"),
        (pd.DataFrame({"name": ["Tarn"]}), "not DataFrame"),
    ]:
        with pytest.raises(ValueError, match=message):
            GazetteerFeature(entries).fit(X)


def test_a_gazetteer_that_never_matches_draws_a_warning():
    with pytest.warns(UserWarning, match=r"No entry.*\{label: \[names\]\}"):
        GazetteerFeature([("Orla", "PER")]).fit([["Orla", "left"]])


def test_function_feature_in_each_form():
    X = [["Orla", {"word": "left", "pos": "V"}], []]
    before = copy.deepcopy(X)
    for takes, function, expected in [
        ("word", len, [4, 4]),
        ("token", len, [4, 2]),
        ("position", lambda sentence, place: len(sentence) - place, [2, 1]),
        ("sentence", lambda sentence: np.arange(len(sentence)), [0, 1]),
    ]:
        assert column(FunctionFeature(function, takes=takes).transform(X), "function") == [
            expected,
            [],
        ]
    assert before == X
    with pytest.raises(ValueError, match=r"(?s)one value for each.*In sentence 0"):
        FunctionFeature(len, takes="sentence").transform(X)
    with pytest.raises(ValueError, match="token 1 has a column 'pos' already"):
        FunctionFeature(len, column="pos").transform(X)


def test_vectorizer_feature_gives_each_token_its_vectorisers_row():
    words = ["ebb", "flow", "ebb", "bow"]
    X = [[{"word": word, "size": float(len(word))} for word in words], []]
    tfidf = TfidfVectorizer(analyzer="char")
    for vectorizer, samples in [
        (tfidf, words),
        (OneHotEncoder(), [[word] for word in words]),
        (DictVectorizer(), X[0]),
        (make_pipeline(tfidf, TruncatedSVD(2, random_state=0)), words),
    ]:
        expected = clone(vectorizer).fit(samples).transform(samples)
        feature = pickle.loads(pickle.dumps(VectorizerFeature(vectorizer).fit(X)))
        for value, row in zip(column(feature.transform(X), "vector")[0], expected, strict=True):
            if isinstance(row, np.ndarray):
                np.testing.assert_allclose(value, row, atol=1e-6)
            else:
                assert value == dict(zip(map(str, row.tocoo().coords[-1]), row.data, strict=True))
        assert feature.transform([[]]) == [[]]


class Memoriser(BaseEstimator):
    """Knows the tag of each word that it was trained on, and no other."""

    def fit(self, X, y):
        assert all(token.keys() == {"word"} for sample in X for token in sample)
        self.tags_ = dict(zip(map(tuple, column(X, "word")), y, strict=True))
        assert len(self.tags_) == len(X)
        return self

    def predict(self, X):
        return [self.tags_.get(tuple(words), ["?"] * len(words)) for words in column(X, "word")]


@pytest.mark.parametrize("positions", [None, [0, 1]])
def test_the_training_column_is_out_of_fold_and_gold_never_passes(positions):
    X = [[{"word": f"w{number}", "gold": number}, {"word": ".", "gold": -1}] for number in range(9)]
    X = predicate_samples(X, [positions] * 9) if positions else X
    feature = TaggerFeature(Memoriser(), "gold", column="guess", cv=3)
    training = feature.fit_transform(X)
    assert column(training, "guess") == [["?", "?"]] * len(X)
    assert "gold" not in training[0][0]
    assert column(feature.transform(X), "guess") == column(X, "gold")
    assert feature.transform([[{"word": "new"}]]) == [[{"word": "new", "guess": "?"}]]


def test_other_gold_tags_do_not_leak_in():
    X = [[{"word": word, "pos": 1, "chunk": 2}] for word in "ab"]
    assert TaggerFeature(Memoriser(), "pos").fit_transform(X)[0] == [
        {"word": "a", "chunk": 2, "pos": "?"}
    ]
    with pytest.raises(AssertionError):
        TaggerFeature(Memoriser(), "pos", inputs=["chunk"]).fit(X)
    crfsuite_style = FunctionFeature(lambda sentence, place: sentence[place][0], takes="position")
    assert crfsuite_style.transform([[("Orla", "NNP", "B-PER")]]) == [[{"function": "Orla"}]]


def test_tagger_feature_refusals(tagger):
    X = [[{"word": "a", "gold": 1}], [{"word": "b", "gold": 2}]]
    with pytest.raises(ValueError, match=r"not fitted.*FrozenEstimator"):
        clone(TaggerFeature(tagger)).fit(X)
    with pytest.raises(ValueError, match="sentence 2, token 0 has no column 'gold'"):
        TaggerFeature(Memoriser(), "gold").fit_transform([*X, ["c"]])
    with pytest.raises(ValueError, match="in different groups"):
        TaggerFeature(Memoriser(), "gold").fit_transform(X, groups=[7, 7])


def test_all_compose_are_searched_and_pickle(tagger, sample):
    X, y = (part[300:] for part in sample)
    pipeline = make_pipeline(
        TaggerFeature(FrozenEstimator(tagger)),
        GazetteerFeature(["nothing"]),
        FunctionFeature(str.istitle),
        VectorizerFeature(TfidfVectorizer(analyzer="char")),
        small_tagger(),
    )
    names = sorted(
        {w for s, tags in zip(X, y, strict=True) for w, t in zip(s, tags, strict=True) if t != "O"}
    )
    grid = {"gazetteerfeature__entries": [names], "vectorizerfeature__vectorizer__use_idf": [False]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(X, y)
    assert not search.best_estimator_[3].vectorizer_.use_idf
    loaded = pickle.loads(pickle.dumps(search.best_estimator_))
    assert column(loaded[0].transform(X), "tag") == tagger.predict(X).tolist()
    assert loaded.score(X, y) == search.score(X, y) > 0.9
