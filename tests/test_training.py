import gc
import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import path_log_probability, small_tagger

from sklearn_senna import SennaTagger
from sklearn_senna._networks.backbones import WindowBackbone
from sklearn_senna._networks.weights import Role, Weight
from sklearn_senna._training.batches.sentences import cut_long_sentences, pack_rows
from sklearn_senna._training.batches.word_dropout import WordDropout
from sklearn_senna._training.in_keras.optimizers import RowAdam
from sklearn_senna.tagging._fitting import stored as _stored
from sklearn_senna.tagging._fitting.corpus import Corpus

# isort: split
import keras
import tensorflow as tf


def same_weights(one, other):
    return all(np.array_equal(one.weights_[name], other.weights_[name]) for name in one.weights_)


def test_a_seed_gives_one_model_and_leaves_global_state_alone(sample):
    states = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    first, again, other = (
        small_tagger(max_iter=2, dropout=0.3, random_state=seed).fit(*sample) for seed in (1, 1, 2)
    )
    assert same_weights(first, again)
    assert not same_weights(first, other)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == states  # noqa: NPY002


def test_sample_weight_settles_a_disagreement():
    X, y = [["a"]] * 41, [["A"]] * 30 + [["B"]] * 10 + [["C"]]
    tagger = small_tagger(max_iter=100).fit(X, y, sample_weight=[1] * 30 + [9] * 10 + [0])
    np.testing.assert_allclose(tagger.predict_proba(X[:1])[0], [[0.25, 0.75, 0]], atol=0.03)
    assert tagger.score(X[29:31], y[29:31], sample_weight=[1, 3]) == 0.75


def test_the_loss_is_the_enumerated_likelihood_and_sgd_follows_fan_in(monkeypatch):
    monkeypatch.setattr(WordDropout, "__call__", lambda self, encoded, rng: encoded)
    X, y = [["a", "b", "c"], ["c", "a"]], [[0, 1, 2], [1, 1]]
    still, moved = (
        small_tagger(solver="fan_in_sgd", learning_rate_init=rate, max_iter=1).fit(X, y)
        for rate in (1e-30, 0.5)
    )
    model = still.to_keras()
    with tf.GradientTape() as tape:
        scores = model(still.encode(X))
        loss = -model.get_layer("crf").log_likelihood(scores, [y[0], [*y[1], 0]], [3, 2])
    total = sum(
        path_log_probability(tags, rows[: len(tags)], np.zeros((3, 3)), np.zeros(3))
        for tags, rows in zip(y, scores.numpy(), strict=True)
    )
    assert moved.loss_curve_ == [pytest.approx(-total / 5, abs=1e-5)]
    fan_ins = {"word_table/embeddings": 1, "window/kernel": 5 * 13, "scores/bias": 16}
    fan_ins |= {"crf/transitions": 9, "crf/start": 9}
    variables = [getattr(model.get_layer(n.split("/")[0]), n.split("/")[1]) for n in fan_ins]
    for (name, fan_in), gradient in zip(
        fan_ins.items(), tape.gradient(loss, variables), strict=True
    ):
        change = moved.weights_[name] - still.weights_[name]
        np.testing.assert_allclose(
            change, -0.5 / fan_in * tf.convert_to_tensor(gradient), atol=1e-5
        )
    assert still.weights_["window/kernel"].std() == pytest.approx(65**-0.5, rel=0.05)


def test_row_adam_equals_keras_on_used_rows_and_leaves_the_rest():
    rng = np.random.default_rng(0)
    start = rng.normal(size=(5, 3)).astype(np.float32)
    table, dense, reference = (keras.Variable(start) for _ in range(3))
    ours, theirs = RowAdam(0.1), keras.optimizers.Adam(0.1)
    ours.build_for([table, dense], [Weight("a/b", (5, 3), Role.TABLE)] * 2)
    for rows in ([1, 3, 1, 4], [3, 3, 1], [1, 3]):
        before = table.numpy()
        values = tf.constant(rng.normal(size=(len(rows), 3)), tf.float32)
        sparse = tf.IndexedSlices(values, tf.constant(rows), tf.constant([5, 3]))
        ours.step([sparse, tf.convert_to_tensor(sparse)], [table, dense], 1.0)
        theirs.apply([tf.convert_to_tensor(sparse)], [reference])
        np.testing.assert_allclose(dense, reference, atol=1e-5)
        np.testing.assert_allclose(table.numpy()[[1, 3]], reference.numpy()[[1, 3]], atol=1e-5)
        assert np.flatnonzero((table.numpy() != before).any(axis=1)).tolist() == sorted(set(rows))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.integers(1, 20), max_size=40), st.integers(1, 8))
def test_packing_places_each_sentence_once(lengths, gap):
    rows = pack_rows(lengths, list(range(len(lengths))), 20, gap)
    assert sorted(itertools.chain(*rows)) == list(range(len(lengths)))
    assert all(0 < sum(lengths[s] + gap for s in row) - gap <= 20 for row in rows)


def test_long_sentences_are_cut_between_spans_and_keep_their_weight():
    could_start = np.arange(1100) % 7 == 0
    offsets, weights = cut_long_sentences(np.array([0, 70, 1100]), np.array([1, 5]), could_start)
    assert (offsets[:2].tolist(), offsets[-1]) == ([0, 70], 1100)
    assert could_start[offsets[:-1]].all()
    assert np.diff(offsets).max() < 220
    assert weights.tolist() == [1] + [5] * (len(offsets) - 2)


def test_early_stopping_goes_back_to_the_best_epoch(sample):
    X, y = sample
    tagger = small_tagger(max_iter=200, n_iter_no_change=3)
    tagger.fit(X[:100], y[:100], X_val=X[300:], y_val=y[300:])
    scores = tagger.validation_scores_
    assert len(scores) == tagger.n_iter_ < 200
    assert (
        tagger.score(X[300:], y[300:]) == tagger.best_validation_score_ == max(scores) > scores[-1]
    )


def test_early_stopping_on_a_split_of_plain_tags():
    X, y = [["the", "cat"]] * 50, [["DET", "NOUN"]] * 50
    tagger = small_tagger(early_stopping=True, n_iter_no_change=2).fit(X, y)
    assert tagger.best_validation_score_ == 1
    assert tagger.n_iter_ < 30


def held_out_numbers(X, groups=None, seed=0):
    corpus = Corpus.checked(X, [["O"] * len(s) for s in X], None, groups, "word")
    training, held = corpus.split(0.2, np.random.default_rng(seed))
    assert sorted([*training.numbers, *held.numbers]) == list(range(len(X)))
    return held.numbers


def test_the_split_keeps_groups_and_neighbours_together():
    X = [["a"]] * 1000
    held = held_out_numbers(X)
    assert len(held) == 200
    assert (np.diff(held) > 1).sum() < 10
    held = held_out_numbers(X, [f"document {number % 25}" for number in range(1000)])
    assert (len(held), len(set(held % 25))) == (200, 5)
    for seed in range(5):
        assert len(held_out_numbers(X, [0] * 900 + [1] * 100, seed)) == 100
    with pytest.raises(ValueError, match="at least two sentences in different groups"):
        held_out_numbers(X, [0] * 1000)


@pytest.mark.parametrize("groups", [None, range(300)])
def test_samples_of_one_sentence_never_straddle_the_split(groups):
    X = [[{"word": f"w{n % 100}", "predicate": True}, {"word": "x"}] for n in range(300)]
    held = held_out_numbers(X, groups)
    assert len(held) == 3 * len(set(held % 100)) == pytest.approx(60, abs=9)


def test_predicate_samples_split_with_no_words_or_with_a_line_in_every_document():
    held = held_out_numbers([[{"w": "a", "predicate": True}] * (1 + n % 20) for n in range(60)])
    assert len(held) == 3 * len(set(held % 20)) > 0
    X = [[{"word": f"w{n}" if n % 5 else "Thanks", "predicate": True}] for n in range(100)]
    assert 16 <= len(held_out_numbers(X, np.arange(100) // 5)) <= 28


def test_the_callers_dtype_policy_is_set_aside():
    keras.config.set_dtype_policy("float64")
    try:
        tagger = small_tagger(max_iter=1).fit([["a", "b"]], [[0, 1]])
        assert keras.config.dtype_policy().name == "float64"
    finally:
        keras.config.set_dtype_policy("float32")
    assert tagger.weights_["window/kernel"].dtype == np.float32


def test_ctrl_c_keeps_the_best_weights(sample):
    X, y = sample

    def wreck_and_interrupt(epoch, logs):
        if epoch == 4:
            callback.model.set_weights([0 * weight for weight in callback.model.get_weights()])
            raise KeyboardInterrupt

    callback = keras.callbacks.LambdaCallback(on_epoch_begin=wreck_and_interrupt)
    with pytest.warns(UserWarning, match="the best epoch's weights are kept"):
        tagger = small_tagger().fit(X, y, X_val=X[:50], y_val=y[:50], keras_callbacks=[callback])
    assert tagger.n_iter_ == 4
    assert tagger.score(X[:50], y[:50]) == max(tagger.validation_scores_) > 0


def test_ctrl_c_without_validation_and_before_the_first_step(sample):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    tagger = small_tagger()
    with pytest.warns(UserWarning, match="the latest weights are kept"):
        tagger.fit(
            *sample, keras_callbacks=[keras.callbacks.LambdaCallback(on_epoch_end=interrupt)]
        )
    weights = tagger.weights_
    with pytest.raises(KeyboardInterrupt):
        tagger.fit(
            *sample, keras_callbacks=[keras.callbacks.LambdaCallback(on_train_begin=interrupt)]
        )
    assert tagger.weights_ is weights


def test_keras_callbacks_and_progress(sample, tmp_path, capsys):
    X, y = sample
    callbacks = [
        keras.callbacks.LearningRateScheduler(lambda epoch: 0.03 if epoch < 2 else 0.0),
        keras.callbacks.EarlyStopping("val_score", mode="max", patience=2),
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
        keras.callbacks.ModelCheckpoint(tmp_path / "last.keras"),
    ]
    tagger = small_tagger(verbose=True, early_stopping=False, batch_size=8)
    tagger.fit(X, y, X_val=X, y_val=y, keras_callbacks=callbacks)
    assert tagger.n_iter_ == 4
    assert len(set(tagger.validation_scores_[1:])) == 1
    assert (tmp_path / "log.csv").read_text().count("\n") == 5
    saved = keras.saving.load_model(tmp_path / "last.keras")
    np.testing.assert_array_equal(
        saved.get_layer("window").kernel, tagger.weights_["window/kernel"]
    )
    printed = capsys.readouterr()
    assert printed.out == ""
    assert f"epoch 4/30  loss {tagger.loss_curve_[3]:.4f}  validation" in printed.err


def test_fits_leave_no_graph_behind_and_nothing_retraces(sample, caplog):
    def n_graphs():
        gc.collect()
        gc.collect()
        return sum(type(thing).__name__ == "FuncGraph" for thing in gc.get_objects())

    counts = []
    for _ in range(4):
        tagger = small_tagger(max_iter=1, engine="keras").fit(sample[0][:20], sample[1][:20])
        counts.append(n_graphs())
    assert counts[-1] <= counts[1]
    assert [len(tagger.predict([["a"] * n])[0]) for n in range(1, 51)] == list(range(1, 51))
    assert "retracing" not in caplog.text


def test_defaults_adapt_to_the_corpus():
    settings, backbone = small_tagger(max_iter="auto")._settings(), WindowBackbone("relu", 5, [8])
    small, usual, huge = (settings.recipe(backbone, n, 15 * n) for n in (50, 14_000, 10**6))
    assert small.n_epochs > usual.n_epochs > huge.n_epochs >= 2
    assert small.batch_size < usual.batch_size < huge.batch_size


def test_a_long_stream_trains_from_disk_a_part_at_a_time(sample, monkeypatch):
    X, y = sample
    monkeypatch.setattr(_stored, "BLOCK_TOKENS", 200)
    monkeypatch.setattr(_stored, "PART_BLOCKS", 5)
    sizes, read = [], _stored.StoredCorpus.read

    def counting(self, blocks):
        sizes.append(len(part := read(self, blocks)))
        return part

    monkeypatch.setattr(_stored.StoredCorpus, "read", counting)
    streamed = small_tagger(max_iter=12).fit(iter(X[:300]), iter(y[:300]))
    assert 0 < max(sizes) < 150
    whole = small_tagger(max_iter=12).fit(X[:300], y[:300])
    assert streamed.classes_.tolist() == whole.classes_.tolist()
    assert streamed.score(X[:300], y[:300]) > whole.score(X[:300], y[:300]) - 0.05 > 0.8
    with pytest.raises(ValueError, match="X has 300 sentences but y has 299"):
        small_tagger().fit(iter(X[:300]), iter(y[:299]))


def test_a_very_short_fit_learns_something(sample):
    X, y = sample
    assert (
        SennaTagger(max_iter=3, random_state=0).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.2
    )
