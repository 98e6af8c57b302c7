import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_senna.features import ParseFeature
from sklearn_senna.io import read_props
from sklearn_senna.tags import predicate_samples, tags_to_spans

WORDS = ["The", "ferry", "has", "carried", "Orla", "to", "old", "Tarnmouth", "."]
FRAGMENTS = ["(TOP(S(NP*", "*)", "(VP*", "(VP*", "(NP*)", "(PP*", "(NP*", "*))))", "*))"]
TREE = """(S (NP (DT The) (NN ferry))
             (VP (VBZ has)
                 (VP (VBN carried) (NP (NNP Orla)) (PP (IN to) (NP (JJ old) (NNP Tarnmouth)))))
             (. .))"""


def with_fragments(fragments=FRAGMENTS, words=None):
    words = words or ["w"] * len(fragments)
    return [{"word": w, "parse": f} for w, f in zip(words, fragments, strict=True)]


def with_tree(tree=TREE, words=WORDS):
    return [{"word": words[0], "parse": tree}, *words[1:]]


def columns(sample, **parameters):
    (tokens,) = ParseFeature(**parameters).transform([sample])
    return {name: " ".join(str(token[name]) for token in tokens) for name in tokens[0]}


def relative_columns(sentence, predicate):
    (sample,) = predicate_samples([sentence], [[predicate]])
    found = columns(sample, n_levels=0)
    return [found[f"parse_{name}"] for name in ("constituent", "steps", "ancestor", "path")]


@pytest.mark.parametrize(
    "sample",
    [
        with_fragments(words=WORDS),
        with_fragments(["(S(NP-SBJ*", *FRAGMENTS[1:-1], "*)"], WORDS),
        TREE,
        f"( {TREE} )",
        f"(ROOT{TREE})\n",
        with_tree(),
        [{"word": word, "parse": TREE} for word in WORDS],
    ],
)
def test_levels_trim_the_tree_from_its_leaves(sample):
    assert columns(sample, n_levels=6) == {
        "word": " ".join(WORDS),
        "parse_0": "B-NP E-NP S-VP S-VP S-NP S-PP B-NP E-NP O",
        "parse_1": "O O S-VP B-VP E-VP B-PP I-PP E-PP O",
        "parse_2": "O O S-VP B-VP I-VP I-VP I-VP E-VP O",
        "parse_3": "O O B-VP I-VP I-VP I-VP I-VP E-VP O",
        "parse_4": "O O O O O O O O O",
        "parse_5": "O O O O O O O O O",
    }


@pytest.mark.parametrize(
    ("sample", "level"),
    [
        ("(S (NP (X a)) (NP (X b)))", "S-NP S-NP"),
        ("(S (VP (X a) (NP (X b)) (X c) (X d)))", "S-VP S-NP B-VP E-VP"),
        ("(TOP (NP (X a)) (X b))", "S-NP O"),
        ("(TOP (X a))", "O"),
        ("(X a)", "O"),
        (with_fragments(["(TOP(INTJ*))"]), "O"),
        ("(S (NP (-LRB- -LRB-) (SYM *) (CD 10\xa0000)) (X b))", "B-NP I-NP E-NP O"),
    ],
)
def test_small_trees(sample, level):
    assert columns(sample)["parse_0"] == level


def test_empty_elements_and_function_tags_are_left_out():
    annotated = """( (S (NP-SBJ-1 (NNP Orla))
        (VP=2 (VBD tried) (S (NP-SBJ (-NONE- *-1)) (VP (NP (-NONE- *T*-2)))))) )"""
    assert columns(annotated) == columns("(S (NP (NNP Orla)) (VP (VBD tried)))")


@pytest.mark.parametrize("sentence", [with_fragments(), with_tree()])
def test_columns_relative_to_the_predicate(sentence):
    assert relative_columns(sentence, 3) == [
        "B-NP E-NP S-WORD V S-NP B-PP I-PP E-PP S-WORD",
        "L3 L3 L2 V R1 R1 R1 R1 R3",
        "S S VP V VP VP VP VP S",
        "VP^S VP^S VP V VP VP VP VP VP^S",
    ]
    assert relative_columns(sentence, 7) == [
        "B-NP E-NP S-WORD S-WORD S-NP S-WORD S-WORD V S-WORD",
        "L5 L5 L4 L3 L3 L2 L1 V R5",
        "S S VP VP VP PP NP V S",
        "NP^PP^VP^... NP^PP^VP^... NP^PP^VP NP^PP^VP NP^PP^VP NP^PP NP V NP^PP^VP^...",
    ]


def test_no_constituent_holds_part_of_a_long_predicate():
    sentence = with_fragments(["(VP*", "(PP*", "(NP*", "*)))"])
    assert relative_columns(sentence, (0, 2)) == [
        "V V B-NP E-NP",
        "V V R1 R1",
        "V V PP PP",
        "V V VP VP",
    ]


def test_parameters_name_and_choose_the_columns():
    sample = [{"word": "Go", "pos": "VB", "tree": "(S(VP*))", "predicate": np.True_}]
    before = copy.deepcopy(sample)
    found = columns(sample, source="tree", column="gold", n_levels=1, relative_to_predicate=False)
    assert found == {"word": "Go", "pos": "VB", "predicate": "True", "gold_0": "S-VP"}
    assert sample == before
    assert columns("(X a)", word_column="form", n_levels=0) == {"form": "a"}


def test_samples_of_one_sentence_share_strings_but_no_tokens():
    X = predicate_samples([with_fragments()], [[2, 3]])
    first, second = ParseFeature().transform(X)
    assert [first, second] == [ParseFeature().transform([sample])[0] for sample in X]
    assert first[4]["parse_constituent"] != second[4]["parse_constituent"]
    assert first[0]["parse_0"] is second[0]["parse_constituent"]


def test_a_very_deep_tree():
    depth = 20_000
    words = ["w"] * depth
    tree = "(VP (X w) " * depth + ")" * depth
    constituents, steps, *_ = relative_columns(with_tree(tree, words), depth - 1)
    assert constituents.split() == ["S-WORD"] * (depth - 1) + ["V"]
    assert steps.split() == ["L6"] * (depth - 5) + ["L5", "L4", "L3", "L2", "V"]


@pytest.mark.parametrize("container", [tuple, iter, pd.Series, lambda X: np.array(X, object)])
def test_containers_and_empty_sentences(container):
    X = [TREE, [], with_tree()]
    expected = ParseFeature().transform([TREE])[0]
    assert ParseFeature().fit_transform(container(X)) == [expected, [], expected]
    assert ParseFeature().transform([]) == []


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (with_fragments(["(S(NP*", "(VP*"]), r", token 1: '\(VP' is never closed"),
        (with_fragments(["(S*", "*))"]), r", token 1: a '\)' closes no phrase"),
        (with_fragments(["(S*)", "(S*)"]), ", token 1: the tree has already ended"),
        (with_fragments(["(S*", "NN", "*)"]), ", token 1: the parse is 'NN'"),
        (with_fragments(["(S*", None, "*)"]), ", token 1: the parse is None"),
        (with_fragments(["(S*", ["*)"]]), ", token 1: .* give it as a str"),
        (with_tree(words=WORDS[:-1]), ": the tree has 9 words but the sentence has 8 tokens"),
        (TREE[:-1], r", token 0: '\(S' is never closed"),
        (TREE + ")", r", token 8: a '\)' closes no phrase"),
        ("(S (X a) (NP the ferry))", ", token 1: 'the' is not in brackets of its own"),
        ("(S (-NONE- *))", ": the tree .* has no words"),
        ("Orla left", ": 'Orla left' is no bracketed tree"),
        (WORDS, ": no token has a column 'parse'.* source="),
        ([{"word": "a"}], ": no token has a column 'parse'"),
        ([{"parse": "(S*)", "predicate": False}], r"\b.*'predicate'"),
        ([{"parse": "(S*)", "predicate": "-"}], ", token 0: column 'predicate' is '-'"),
        ([{"parse": "(S*)", "parse_0": "x"}], ": a column 'parse_0' exists already"),
        ([7], ", token 0: 7 is not text"),
        (None, " of X is None"),
    ],
)
def test_a_bad_sample_is_refused_with_its_place(sample, message):
    with pytest.raises(ValueError, match=f"^sentence 1{message}"):
        ParseFeature().transform([with_tree(), sample])


def test_bad_input_and_parameters_are_refused():
    with pytest.raises(ValueError, match="single tree in a list"):
        ParseFeature().transform(TREE)
    with pytest.raises(ValueError, match="not DataFrame"):
        ParseFeature().transform(pd.DataFrame({"parse": [TREE]}))
    for method in ("fit", "transform"):
        with pytest.raises(ValueError, match="'n_levels' parameter"):
            getattr(ParseFeature(n_levels=-1), method)([TREE])


@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(["(S ", "(", ")", "(X a)", "(-NONE- *)", " b"]), max_size=8))
def test_any_brackets_give_tokens_or_a_placed_error(parts):
    try:
        is_sound = len(ParseFeature().transform(["".join(parts)])[0]) > 0
    except ValueError as error:
        is_sound = str(error).startswith("sentence 0")
    assert is_sound


class LastColumnTagger(BaseEstimator):
    def fit(self, X, y):
        self.column_ = list(X[0][0])[-1]
        return self

    def score(self, X, y):
        return np.mean([[token[self.column_] for token in tokens] for tokens in X] == np.array(y))


@pytest.mark.parametrize("sample", [TREE, with_tree(), with_fragments()])
def test_it_can_be_searched_in_a_pipeline(sample):
    y = [columns(TREE)["parse_1"].split()] * 4
    pipeline = make_pipeline(ParseFeature(), LastColumnTagger())
    search = GridSearchCV(pipeline, {"parsefeature__n_levels": [1, 2, 3]}, cv=2)
    search.fit([sample] * 4, y)
    assert (search.best_params_, search.best_score_) == ({"parsefeature__n_levels": 2}, 1)


def test_it_works_unfitted_cloned_and_unpickled():
    feature = ParseFeature(n_levels=1)
    for other in (clone(feature), pickle.loads(pickle.dumps(feature)), make_pipeline(feature)):
        assert other.transform([TREE]) == feature.transform([TREE])


def test_nearly_all_real_arguments_are_constituents(data_dir):
    X, y = read_props(data_dir / "srl_ewt" / "dev.txt", columns={"parse": 2})
    matches = []
    for tokens, tags in zip(ParseFeature().transform(X), y, strict=True):
        edges = [token["parse_constituent"][0] for token in tokens]
        matches += [
            "".join(edges[start:end]).replace("I", "") in ("S", "BE")
            for start, end, label in tags_to_spans(tags)
            if label != "V"
        ]
    assert np.mean(matches) > 0.9
