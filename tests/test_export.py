import json

import numpy as np
import pytest
from oracles import run_python, small_tagger
from safetensors.numpy import save_file
from sklearn.pipeline import make_pipeline

import sklearn_senna as senna
from sklearn_senna.export import export_saved_model
from sklearn_senna.export._inputs import GraphEncoder
from sklearn_senna.export._tokens import GraphTokenizer
from sklearn_senna.io import read_conllu
from sklearn_senna.tags import convert_tags

# isort: split
import tensorflow as tf

AWKWARD = [
    "",
    " \n",
    "Orla Vennick didn't pay $3.50 to www.example.org/a in Tarnmouth.",
    "İSTANBUL ΟΔΟΣ Straße ǅ e\u0301 ٣٤ McX-ray ᏣᎳᎩ",
    "我在Tarn住了３年。👩‍👩‍👧🇭🇺 a\0b\xa0c",
    "x" * 300,
]
SERVE = """
import json, sys
sys.modules["sklearn_senna"] = sys.modules["numba"] = sys.modules["sklearn"] = None
import tensorflow as tf, tensorflow_text
answers = {}
for name, texts in json.load(open("texts.json")).items():
    serve = tf.saved_model.load(name).signatures["serving_default"]
    answers[name] = {k: v.numpy().tolist() for k, v in serve(texts=tf.constant(texts)).items()}
print(json.dumps(answers, default=bytes.decode))
"""


def served(models, texts, folder):
    for name, model in models.items():
        export_saved_model(model, folder / name)
    (folder / "texts.json").write_text(json.dumps(texts))
    return json.loads(run_python(SERVE, cwd=folder).stdout)


def assert_same_tags(answer, tagger, tokenizer, texts):
    def unpadded(key):
        return [row[:n] for row, n in zip(answer[key], answer["lengths"], strict=True)]

    X = tokenizer.transform(texts)
    assert unpadded("tokens") == X
    assert unpadded("starts") == [[start for start, _ in own] for own in tokenizer.offsets(texts)]
    assert unpadded("ends") == [[end for _, end in own] for own in tokenizer.offsets(texts)]
    assert unpadded("tags") == tagger.predict(X).tolist()


def assert_same_spans(answer, tagger, texts):
    """``extract`` splits a text into sentences, and the graph does not."""
    tokenizer, n_spans = tagger._tokenizer(), 0
    for number, (text, entities) in enumerate(
        zip(texts, senna.extract(tagger, texts), strict=True)
    ):
        if len(tokenizer.sentences(text)) <= 1:
            keys = "span_starts", "span_ends", "span_labels", "span_probabilities"
            spans = zip(
                *(answer[key][number][: answer["n_spans"][number]] for key in keys), strict=True
            )
            assert list(spans) == [
                (*e[:3], pytest.approx(e.probability, abs=1e-3)) for e in entities
            ]
            n_spans += len(entities)
    assert n_spans > 10


def test_a_new_process_with_tensorflow_alone_gives_our_answers(sample, tmp_path):
    X, y = (part[:100] for part in sample)
    texts = [*AWKWARD, *map(" ".join, sample[0][-20:])]
    vectors = senna.WordVectors(["the", "in", "Orla", "straße"], np.eye(4))
    tagger = small_tagger(max_iter=8, word_vectors=vectors, fine_tune_vectors=True)
    tagger.fit(X, convert_tags(y, "IOB1"))
    classifier = senna.ConvolutionalClassifier(n_filters=4, max_iter=1, random_state=0)
    classifier.fit(texts, [f"class {len(text) % 3}" for text in texts])
    models = {"tagger": tagger, "classifier": classifier}
    answers = served(models, dict.fromkeys(models, texts), tmp_path)
    assert_same_tags(answers["tagger"], tagger, senna.Tokenizer(), texts)
    assert_same_spans(answers["tagger"], tagger, texts)
    assert answers["classifier"]["classes"] == classifier.classes_.tolist()
    expected = classifier.predict_proba(texts)
    np.testing.assert_allclose(answers["classifier"]["probabilities"], expected, atol=1e-5)


@pytest.mark.slow
def test_real_test_sets(data_dir, tmp_path):
    models, texts = {}, {}
    for name in ("ud_ewt", "ud_hu_szeged", "ud_zh_gsd"):
        X, y = read_conllu(data_dir / name / "dev.conllu")
        tokenizer = "whitespace" if name == "ud_zh_gsd" else "words"
        models[name] = senna.SennaTagger(max_iter=2, tokenizer=tokenizer, random_state=0).fit(X, y)
        texts[name] = list(map(" ".join, read_conllu(data_dir / name / "test.conllu")[0]))
    for name, answer in served(models, texts, tmp_path).items():
        assert_same_tags(answer, models[name], senna.Tokenizer(models[name].tokenizer), texts[name])


@pytest.mark.slow
def test_the_ready_models_on_real_text(data_dir, tmp_path):
    texts = {}
    for name, corpora in [
        ("en_entities", ["ud_ewt"]),
        ("multilingual_entities", ["ud_hu_szeged", "ud_zh_gsd"]),
    ]:
        paths = [data_dir / corpus / "dev.conllu" for corpus in corpora]
        sentences = [" ".join(words) for path in paths for words in read_conllu(path)[0][:400]]
        texts[name] = [*AWKWARD, *sentences, *map(str.upper, sentences[::8])]
    models = {name: senna.load_pretrained(name) for name in texts}
    for name, answer in served(models, texts, tmp_path).items():
        assert_same_spans(answer, models[name], texts[name])


@pytest.mark.parametrize("is_uncased", [False, True])
def test_word_pieces_in_a_graph(is_uncased, tmp_path):
    words = sum(senna.Tokenizer("whitespace").transform(AWKWARD), [])  # noqa: RUF017
    words += ["TARNMOUTH", "O'ORLA", "ORLA-TARN", "ÉCOLE", "école", "a\ufffdb", "«Orla»", "ZZZ☃"]
    words += ["TARNMOUTHİ"]
    letters = sorted(set("".join(words) + "".join(words).lower()) - set("☃\0\x85"))
    pieces = ["[UNK]", "Tarn", "tarn", "Orla", "##mouth", "##ος"]
    pieces = [*pieces, *letters, *(f"##{c}" for c in letters)]
    (tmp_path / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": is_uncased}))
    table = np.random.default_rng(0).normal(size=(len(pieces), 4)).astype(np.float32)
    save_file({"word_embeddings.weight": table}, tmp_path / "model.safetensors")
    tagger = small_tagger(max_iter=1, word_vectors=senna.WordVectors.from_hub(tmp_path))
    tagger.fit([words], [[0] * len(words)])
    in_graph = GraphEncoder(tagger._runtime.encoder)(tf.ragged.constant([words]))
    for name, expected in tagger.encode([words]).items():
        np.testing.assert_allclose(in_graph[name], expected, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("method", ["words", "whitespace", "characters", "script", "wordpiece"])
@pytest.mark.parametrize("options", [{}, {"lowercase": True, "stop_words": "english"}])
def test_every_tokenizer_in_a_graph(method, options):
    rng, alphabet = np.random.default_rng(0), list("".join(AWKWARD[:-1]))
    texts = [*AWKWARD, *("".join(rng.choice(alphabet, 30)) for _ in range(100))]
    tokenizer = senna.Tokenizer(method, **options).fit(AWKWARD * 3)
    words, starts, ends = (part.to_list() for part in GraphTokenizer(tokenizer)(tf.constant(texts)))
    assert [[word.decode() for word in own] for own in words] == tokenizer.transform(texts)
    extents = [list(zip(*pair, strict=True)) for pair in zip(starts, ends, strict=True)]
    assert extents == tokenizer.offsets(texts)


def test_every_word_feature_in_a_graph():
    features = "case", "shape", "suffixes", "prefixes", "characters", "suffix2", "prefix5"
    letters = "".join(c for c in map(chr, range(0x20000)) if c.lower() != c or c.isdecimal())
    X = [*senna.Tokenizer().transform(AWKWARD), [f"A{letter}" for letter in letters]]
    tagger = small_tagger(max_iter=1, word_features=features).fit(X, [[0] * len(s) for s in X])
    in_graph = GraphEncoder(tagger._runtime.encoder)(tf.ragged.constant(X))
    for name, expected in tagger.encode(X).items():
        np.testing.assert_allclose(in_graph[name], expected, rtol=1e-6, err_msg=name)


def test_what_cannot_be_exported_is_refused_by_name(tagger, tmp_path):
    with_column = small_tagger(max_iter=1).fit([[{"word": "a", "pos": "N"}]], [["O"]])
    for estimator, name in [
        (senna.GreedyTagger(), "GreedyTagger"),
        (make_pipeline(senna.GazetteerFeature(["a"]), tagger), "the step GazetteerFeature"),
        (make_pipeline(senna.Tokenizer(lemmas="en"), tagger), "lemmas"),
        (with_column, "the column 'pos'"),
    ]:
        with pytest.raises(ValueError, match=f"{name} cannot be exported"):
            export_saved_model(estimator, tmp_path / "model")
    assert not list(tmp_path.iterdir())
    (tmp_path / "notes.txt").touch()
    with pytest.raises(ValueError, match="exists already"):
        export_saved_model(tagger, tmp_path)
