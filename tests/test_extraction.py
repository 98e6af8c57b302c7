"""Raw text and streams."""

import copy
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, islice

import pytest
from oracles import small_tagger
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_senna import (
    FunctionFeature,
    GazetteerFeature,
    RuleTagger,
    SennaTagger,
    Tokenizer,
    evaluate,
    extract,
    extract_iter,
    in_documents,
)
from sklearn_senna.exceptions import InputWarning
from sklearn_senna.io import read_annotations

X = [["Orla", "Vennick", "sings", "."], ["we", "saw", "Tarn", "."]] * 20
Y = [["B-PER", "I-PER", "O", "O"], ["O", "O", "B-LOC", "O"]] * 20


def found(estimator, text):
    (entities,) = extract(estimator, [text])
    assert all(text[e.start : e.end] == e.text and 0.5 < e.probability <= 1 for e in entities)
    return [(entity.text, entity.label) for entity in entities]


def test_offsets_are_in_the_callers_text_through_a_search_and_a_pipeline():
    pipeline = make_pipeline(GazetteerFeature(["Tarn"]), small_tagger())
    search = GridSearchCV(pipeline, {}, cv=[(range(40), range(40))]).fit(X, Y)
    text = "🎉\n\n we  saw Tarn. Orla\r\nVennick sings."
    assert found(search, text)[-2:] == [("Tarn", "LOC"), ("Orla\r\nVennick", "PER")]
    assert extract(search, ["", " \n"]) == [[], []]


def test_the_tokenizer_follows_the_training_tokens_unless_one_is_named():
    tagger = small_tagger().fit([list("xaby")] * 20, [["O", "B-N", "I-N", "O"]] * 20)
    assert found(tagger, "xaby") == [("ab", "N")]
    assert found(tagger.set_params(tokenizer="whitespace"), "x a b y") == [("a b", "N")]
    assert found(make_pipeline(Tokenizer("characters"), tagger), "xaby") == [("ab", "N")]


def test_a_tagger_takes_over_its_readers_tokenizer(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "see X/y now", "label": [[4, 7, "A"]]}\n')
    X, y = read_annotations(path, tokenizer="whitespace")
    tagger = small_tagger().fit(in_documents(X * 20, [0] * 20), y * 20)
    assert tagger._tokenizer().method == "whitespace"
    assert found(tagger, "see X/y now") == [("X/y", "A")]
    for sentences in X * 20, in_documents(X * 20, [0] * 20):
        pipeline = make_pipeline(FunctionFeature(len), small_tagger(max_iter=1))
        assert pipeline.fit(sentences, y * 20)[-1]._tokenizer().method == "whitespace"


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one text", r"not one string.*\[text\]"),
        (["fine", float("nan")], "document 1 of texts is nan"),
        (["fine", "a" * 200_000], "document 1 of texts: .*200,000 characters"),
    ],
)
def test_bad_texts(tagger, texts, message):
    with pytest.raises(ValueError, match=message):
        extract(tagger, texts)


def test_an_unfitted_tagger_is_refused_at_once():
    with pytest.raises(ValueError, match="must be a fitted tagger"):
        extract_iter(SennaTagger(), [])


def test_endless_streams_are_read_only_a_little_ahead(tagger, sample):
    read = count()
    stream = (sentence for sentence, _ in zip(cycle(sample[0]), read))
    expected = tagger.predict(list(islice(cycle(sample[0]), 2000))).tolist()
    assert list(islice(tagger.predict_iter(stream), 2000)) == expected
    assert next(read) < 3000
    texts = [" ".join(sentence) for sentence in sample[0]]
    assert list(islice(extract_iter(tagger, cycle(texts)), 20)) == extract(tagger, texts)[:20]


def test_all_before_a_bad_record_or_a_failing_source_come_out(tagger):
    def failing():
        yield from [["a"]] * 5000
        raise OSError("unplugged")

    for stream, error, message in [
        ([["a"]] * 5000 + [["b", None]], ValueError, "sentence 5000, token 1: None"),
        ([["a"]] * 5000 + ["b c"], ValueError, "sentence 5000 of X"),
        (failing(), OSError, "unplugged"),
    ]:
        answers = []
        with pytest.raises(error, match=message):
            answers.extend(tagger.predict_iter(iter(stream)))
        assert len(answers) == 5000


def test_threads_give_the_single_threaded_answers(tagger, sample):
    sentences = [[f"{word}{n % 7}" for word in s] + s for n, s in enumerate(sample[0] * 3)]
    expected = copy.copy(tagger).predict(sentences).tolist()
    assert copy.copy(tagger).set_params(n_jobs=3).predict(sentences).tolist() == expected
    shared = copy.copy(tagger)
    with ThreadPoolExecutor(8) as pool:
        assert all(a.tolist() == expected for a in pool.map(shared.predict, [sentences] * 8))


def test_evaluate_says_when_no_label_is_shared():
    with pytest.warns(InputWarning, match=r"found \['LOC'\], and spans has only \['place'\]"):
        evaluate(RuleTagger(terms={"LOC": ["Tarn"]}), ["To Tarn"], [[(3, 7, "place")]])
