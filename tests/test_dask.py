import os

import dask.bag
import joblib
import pytest
from distributed import Client
from oracles import small_tagger
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from sklearn_senna import EnsembleTagger, FunctionTagger, Redactor, distill, extract
from sklearn_senna.metrics import token_accuracy_scorer


@pytest.fixture(scope="module")
def client():
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        yield client


@pytest.mark.slow
def test_a_search_and_an_ensemble_fit_on_the_workers(client, sample):
    X, y = (part[:60] for part in sample)
    member = small_tagger(max_iter=5)
    search = GridSearchCV(
        member, {"window_size": [3]}, scoring=token_accuracy_scorer, cv=2, n_jobs=-1, refit=False
    )
    ensemble = EnsembleTagger([("a", member), ("b", member)], n_jobs=-1)
    with joblib.parallel_config(backend="dask"):
        search.fit(X, y)
        ensemble.fit(X, y)
    assert any(client.run(lambda: "tensorflow" in __import__("sys").modules).values())
    assert search.best_score_ > 0.5
    there = ensemble.named_estimators_["a"]
    assert there.loss_curve_ == pytest.approx(clone(there).fit(X, y).loss_curve_, rel=1e-3)


def test_a_bag_is_tagged_with_one_copy_of_the_model_a_worker(client, tagger, sample):
    def tag(texts, model):
        return [(os.getpid(), id(model), found) for found in extract(model, texts)]

    texts = list(map(" ".join, sample[0][:80]))
    model = client.scatter(tagger, broadcast=True, hash=False)
    rows = dask.bag.from_sequence(texts, npartitions=8).map_partitions(tag, model).compute()
    assert len({row[:2] for row in rows}) == len({row[0] for row in rows})
    expected = [[entity[:4] for entity in own] for own in extract(tagger, texts)]
    assert [[entity[:4] for entity in row[2]] for row in rows] == expected


def test_a_bag_is_redacted_with_the_same_pseudonyms_on_every_worker(client):
    def hide(records):
        redactor = Redactor(replacement="{label}-{hash}", key=os.environ["SENNA_REDACTION_KEY"])
        return redactor.transform(records)

    client.run(lambda: os.environ.update(SENNA_REDACTION_KEY="not a good key"))
    records = [{"n": n, "text": "Write to jo@example.org."} for n in range(8)]
    found = dask.bag.from_sequence(records, npartitions=8).map_partitions(hide).compute()
    assert found == Redactor(replacement="{label}-{hash}", key="not a good key").transform(records)
    assert "EMAIL-" in found[0]["text"]


def test_the_workers_label_for_distill(client, tmp_path):
    def first_words(texts):
        (tmp_path / str(os.getpid())).touch()
        return [[(0, text.index(" "), "FIRST")] for text in texts]

    texts = [f"w{n} comes before w{n + 1}" for n in range(400)]
    with joblib.parallel_config(backend="dask"):
        student = distill(
            FunctionTagger(first_words), texts, student=small_tagger(max_iter=3), n_jobs=-1
        )
    assert {int(path.name) for path in tmp_path.iterdir()} <= set(client.run(os.getpid).values())
    assert student.agreement_ == 1
