"""Save some models with their answers in a new folder: python make.py format2 window greedy

Files of a released format are never made again: they show that old models still open.
"""

import os
import shutil
import sys
from pathlib import Path

import joblib
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator

import sklearn_senna as senna
from sklearn_senna import SennaTagger, WordVectors
from sklearn_senna.datasets import load_sample
from sklearn_senna.tags import convert_tags, tags_to_spans


def with_columns(words):
    return [
        {
            "word": word,
            "predicate": position == len(words) // 2,
            "length": len(word),
            "place": position / len(words),
            "letters": set(word[:2]),
        }
        for position, word in enumerate(words)
    ]


def with_parse(words):
    fragments = ["(S(NP*)", *["*"] * (len(words) - 2), "(VP*))"]
    return [{"word": word, "parse": part} for word, part in zip(words, fragments, strict=True)]


def lengths(words):
    return [sum(len(word) == n for word in words) for n in range(40)]


def estimators(X, y):
    """Give each estimator with its training data, and the method whose answers are kept."""
    vectors = WordVectors(["the", "in", "a", "école"], np.random.default_rng(0).random((4, 130)))
    quick = {"max_iter": 10, "learning_rate_init": 0.05, "random_state": 0}
    small = {"embedding_size": 4, "hidden_layer_sizes": (6, 5), **quick}
    plain = {**small, "word_features": ("case",)}
    rich = {**plain, "word_vectors": vectors, "fine_tune_vectors": True}
    window = SennaTagger(**small).fit(X, iob1 := convert_tags(y, "IOB1")).calibrate(X, iob1)
    greedy = senna.GreedyTagger(**plain | {"hidden_layer_sizes": 5})
    ngram = senna.NGramLanguageModel(vocabulary=50)
    network = senna.FeedForwardLanguageModel(vocabulary=50, **small)
    ranking = senna.RankingLanguageModel(max_words=50, **small | {"hidden_layer_sizes": 5})
    mixture = senna.InterpolatedLanguageModel([("a", ngram), ("b", network)], weights=[1, 2])
    ensemble = senna.EnsembleTagger([("window", SennaTagger(**plain)), ("greedy", greedy)])
    tasks = [{"names": tags, "initials": [tag[0] for tag in tags]} for tags in y]
    topics, teacher = [min(tags) for tags in y], SennaTagger(**plain).fit(X, y)
    convolutional = senna.ConvolutionalClassifier(n_filters=3, embedding_size=4, **quick)
    feed_forward = senna.FeedForwardClassifier(hidden_layer_sizes=4, **quick)
    gazetteer = senna.GazetteerFeature({"A": ["the", "in the"], "B": ["école"]})
    letters = senna.VectorizerFeature(CountVectorizer(analyzer="char"))
    spans = [[*tags_to_spans(tags), (0, 2, "START")] for tags in y]
    rules = senna.RuleTagger(terms={"A": ["École"]}, patterns={"B": r"\d+"}, tagger=teacher)
    return {
        "rules": (rules, list, None, "predict"),
        "pipeline": (senna.make_tagger(gazetteer, SennaTagger(**plain)), list, y, "predict_proba"),
        "documents": (SennaTagger(context="document", **plain), list, y, "predict_proba"),
        "spans": (senna.SpanTagger(threshold=0.1, **plain), list, spans, "predict_spans"),
        "llm": (senna.LLMTagger({"PER": "a person"}, "m").fit(X, y), " ".join, None, "plan"),
        "redactor": (
            senna.Redactor(rules, keep=["the"], labels=["A", "B"]),
            " ".join,
            None,
            "transform",
        ),
        "hub": (senna.HubTagger("classifier"), list, None, "predict_proba"),
        "function": (senna.FunctionTagger(list), lambda words: [], None, "predict_spans"),
        "window": (window, list, None, "predict_proba"),
        "sentence": (SennaTagger(architecture="sentence", **plain), list, y, "predict_proba"),
        "dilated": (SennaTagger(architecture="dilated", **rich), with_columns, y, "predict_proba"),
        "recurrent": (SennaTagger(**plain), with_columns, y, "predict_proba"),
        "greedy": (greedy, list, y, "predict_proba"),
        "ensemble": (ensemble, list, y, "predict_proba"),
        "multi_task": (senna.MultiTaskTagger(**plain), list, tasks, "predict"),
        "ngram": (ngram, list, X, "score_samples"),
        "language_model": (network, list, X, "score_samples"),
        "interpolated": (mixture, list, X, "score_samples"),
        "ranking": (ranking, list, X, "score_samples"),
        "convolutional": (convolutional, " ".join, topics, "predict_proba"),
        "feed_forward": (feed_forward, lengths, topics, "predict_proba"),
        "tokenizer": (senna.Tokenizer("wordpiece", vocabulary_size=200), " ".join, y, "transform"),
        "style": (senna.StyleVectorizer(tagger=teacher, max_ngrams=9), " ".join, y, "transform"),
        "gazetteer_feature": (gazetteer, list, y, "transform"),
        "function_feature": (senna.FunctionFeature(len), list, y, "transform"),
        "tagger_feature": (senna.TaggerFeature(FrozenEstimator(teacher)), list, y, "transform"),
        "vectorizer_feature": (letters, list, y, "transform"),
        "transformer_feature": (senna.TransformerFeature("encoder"), list, y, "transform"),
        "parse_feature": (senna.ParseFeature(), with_parse, y, "transform"),
    }


def save_transformers():
    from transformers import AutoModelForTokenClassification

    for name in "encoder", "classifier":
        shutil.copytree("../format1/encoder", name)  # which oracles.tiny_encoder made
    labels = dict(enumerate(["O", "B-PER", "I-PER"]))
    model = AutoModelForTokenClassification.from_pretrained("encoder", id2label=labels)
    model.save_pretrained("classifier")


if __name__ == "__main__":
    X, y = (part[:40] for part in load_sample())
    unseen = [*load_sample()[0][-3:], ["ÉCOLE", "北京", "3,14", "e\u0301", "McX-ray", "İΣ"]]
    (folder := Path(__file__).resolve().with_name(sys.argv[1])).mkdir()
    os.chdir(folder)  # where the transformers find their folders
    save_transformers()
    answers = {}
    for name, (estimator, prepare, labels, method) in estimators(X, y).items():
        if name not in sys.argv[2:]:
            continue
        if labels is not None:
            estimator.fit(list(map(prepare, X)), labels)
        inputs = list(map(prepare, unseen))
        answer = getattr(estimator, method)(inputs)
        answers[name] = method, inputs, answer if isinstance(answer, dict) else list(answer)
        joblib.dump(estimator, folder / f"{name}.joblib", compress=3)
        senna.save(estimator, folder / f"{name}.skops")
    joblib.dump(answers, folder / "answers.joblib", compress=3)
