import pickle

import numpy as np
import pytest
from oracles import small_tagger
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from sklearn_senna import MultiTaskTagger, SennaTagger
from sklearn_senna._training.batches import Batch, Epochs
from sklearn_senna.tags import predicate_samples

WORDS = ["Orla", "tried", "to", "row"]
POS = ["PROPN", "VERB", "PART", "VERB"]
ROLES = [["B-ARG0", "B-V", "B-ARG1", "I-ARG1"], ["B-ARG0", "O", "O", "B-V"]]
FRAMES = predicate_samples([WORDS], [[1, 3]])
COLUMNED = [{"word": "Piet", "kind": "name"}, {"word": "waits", "kind": "other"}]
X = [*FRAMES, ["the", "boat"], COLUMNED] * 10
Y = [
    *({"roles": roles, "pos": POS} for roles in ROLES),
    {"pos": ["DET", "NOUN"], "roles": None},
    {"entities": ["B-PER", "O"]},
] * 10


def small_multi_task(**params):
    small = small_tagger(n_layers=2, batch_size=8).get_params()
    del small["warm_start"], small["context"]
    return MultiTaskTagger(**small).set_params(**params)


@pytest.fixture(scope="module", params=["embeddings", "first_layer"])
def multi(request):
    own = {"pos": {"likelihood": "word", "activation": "tanh", "max_iter": 20}}
    return small_multi_task(shared=request.param, task_params=own, early_stopping=False).fit(
        X, Y, X_val=X, y_val=Y
    )


def test_every_task_is_learned_and_roles_need_a_predicate(multi):
    assert multi.score(X, Y) == multi.best_validation_score_ == 1
    frame, plain, empty = multi.predict([FRAMES[1], COLUMNED, []])
    assert (frame["roles"], frame["pos"], plain["entities"]) == (ROLES[1], POS, ["B-PER", "O"])
    assert (set(plain), empty) == ({"pos", "entities"}, {"pos": [], "entities": []})
    assert multi.predict_proba([COLUMNED])[0]["pos"].shape == (2, len(multi.classes_["pos"]))
    assert multi.score([COLUMNED], [{"entities": ["O", "O"], "pos": plain["pos"]}]) == 0.5


def test_what_is_shared(multi):
    roles, pos, entities = (
        multi.tagger_for(task).weights_ for task in ("roles", "pos", "entities")
    )
    for weights in (roles, pos):
        assert np.array_equal(weights["word_table/embeddings"], entities["word_table/embeddings"])
    shares = np.array_equal(pos["window/kernel"], entities["window/kernel"])
    assert shares == (multi.shared == "first_layer")
    assert not pos["crf/transitions"].any()
    assert entities["crf/transitions"].any()


def test_a_tasks_tagger_is_an_ordinary_one(multi):
    tagger = pickle.loads(pickle.dumps(multi)).tagger_for("pos")
    assert type(tagger) is SennaTagger
    assert (tagger.likelihood, tagger.network_["architecture"]) == ("word", "window")
    assert tagger.set_params(engine="keras").predict([WORDS])[0] == POS
    with pytest.raises(
        ValueError, match=r"'ner', but the tasks are \['roles', 'pos', 'entities'\]"
    ):
        multi.tagger_for("ner")


def test_a_tasks_weight_is_its_share_of_the_tables_gradient():
    def change(weight):
        still, moved = (
            small_multi_task(solver="fan_in_sgd", learning_rate_init=rate, max_iter=1)
            .set_params(task_weights__a=weight, batch_size=99)
            .fit([["x"], ["z"]] * 9, [{"a": [0]}, {"b": [0]}] * 8 + [{"a": [1]}, {"b": [1]}])
            .tagger_for("a")
            .weights_["word_table/embeddings"][2:]
            for rate in (1e-30, 1e-3)
        )
        return np.abs(moved - still).sum(axis=1)

    np.testing.assert_allclose(change(3) / change(1), [3, 1], rtol=0.05)


def test_each_task_makes_its_own_number_of_passes_evenly():
    def source(n_batches):
        return lambda number: (Batch({}, 1, (step + 1) / n_batches) for step in range(n_batches))

    epochs = Epochs([source(3), source(2)], passes=[4, 2], n_epochs=4, first_epoch=0)
    tasks = [[batch.task for batch in epochs.batches(epoch)] for epoch in range(4)]
    assert tasks == [[0, 0, 0, 1]] * 4


def test_a_search_reaches_a_tasks_parameters():
    multi = small_multi_task(max_iter=10, early_stopping=True)
    grid = {"task_params__pos__learning_rate_init": [1e-9, 0.05]}
    X, y = [["a"], ["b"]] * 20, [{"pos": [0]}, {"pos": [1]}] * 20
    search = GridSearchCV(multi, grid, cv=[(range(30), range(30, 40))], refit=False).fit(X, y)
    assert search.cv_results_["mean_test_score"][1] == 1
    assert clone(multi).task_params is None
    unlike = SennaTagger().get_params().items() - MultiTaskTagger().get_params().items()
    assert unlike == {("warm_start", False), ("context", "sentence")}


@pytest.mark.parametrize(
    ("params", "y", "message"),
    [
        ({}, [POS] * 40, "one dict a sentence.*sentence 0 has"),
        ({}, [{}] * 40, "no sentence has a task"),
        ({}, [*Y[:-1], {"pos": ["X"]}], "task 'pos': sentence 39 has 2 tokens but 1 tags"),
        ({"task_weights": {"ner": 1}}, Y, "task_weights names the task 'ner'"),
        ({"task_weights": {"pos": -1}}, Y, "above 0"),
        ({"task_params__pos__embedding_size": 3}, Y, "the same for all tasks"),
        ({"task_params__pos__window_size": 3, "shared": "first_layer"}, Y, "one window_size"),
    ],
)
def test_bad_input(params, y, message):
    with pytest.raises(ValueError, match=message):
        small_multi_task(**params).fit(X, y)
