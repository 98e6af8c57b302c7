"""Save models in the current format, with their answers. Run it once for each new format.

Files of a released format are never made again: they show that old models still open.
"""

from pathlib import Path

import joblib
import numpy as np
from sklearn.pipeline import make_pipeline

import sklearn_senna as senna
from sklearn_senna import SennaTagger, WordVectors
from sklearn_senna._base import FORMAT_VERSION
from sklearn_senna.datasets import load_sample
from sklearn_senna.tags import convert_tags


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


def other_estimators(X, y, small):
    """Each with its y, and the method whose answers are kept."""
    one_layer = {**small, "hidden_layer_sizes": 5}
    ngram = senna.NGramLanguageModel(vocabulary=50)
    network = senna.FeedForwardLanguageModel(vocabulary=50, **small)
    members = [("window", SennaTagger(**small)), ("greedy", senna.GreedyTagger(**one_layer))]
    features = make_pipeline(
        senna.GazetteerFeature({"A": ["the", "in the"], "B": ["école"]}, case_sensitive=False),
        senna.FunctionFeature(len),
        senna.TaggerFeature(SennaTagger(**small).fit(X, y)),
    )
    tasks = [{"names": tags, "initials": [tag[0] for tag in tags]} for tags in y]
    return {
        "interpolated": (
            senna.InterpolatedLanguageModel(
                [("ngram", ngram), ("network", network)], weights=[1, 2]
            ),
            None,
            "score_samples",
        ),
        "ranking": (senna.RankingLanguageModel(max_words=50, **one_layer), None, "score_samples"),
        "ensemble": (senna.EnsembleTagger(members), y, "predict"),
        "multi_task": (senna.MultiTaskTagger(**small), tasks, "predict"),
        "features": (features, None, "transform"),
    }


if __name__ == "__main__":
    X, y = (part[:60] for part in load_sample())
    unseen = [*load_sample()[0][-3:], ["ÉCOLE", "北京", "3,14", "e\u0301", "McX-ray", "", "İΣ"]]
    known = ["the", "in", "a", "école"]
    vectors = WordVectors(known, np.random.default_rng(0).normal(size=(4, 130)))
    small = {"embedding_size": 4, "hidden_layer_sizes": (6, 5), "max_iter": 10, "random_state": 0}
    rich = {"word_vectors": vectors, "fine_tune_vectors": True, "word_features": ("case",)}
    cases = {
        "window": (SennaTagger(**small), list, convert_tags(y, "IOB1")),
        "sentence": (SennaTagger(architecture="sentence", **small), list, y),
        "dilated": (SennaTagger(**small, **rich), with_columns, y),
    }
    for name, (tagger, prepare, tags) in cases.items():
        tagger.set_params(learning_rate_init=0.05).fit(list(map(prepare, X)), tags)
        inputs = list(map(prepare, unseen))
        answers = inputs, tagger.predict(inputs).tolist(), tagger.predict_proba(inputs)
        path = Path(__file__).with_name(f"{name}-format{FORMAT_VERSION}.joblib")
        joblib.dump((tagger, *answers), path, compress=3)
    others = {}
    for name, (estimator, tags, method) in other_estimators(X, y, small).items():
        answers = list(getattr(estimator.fit(X, tags), method)(unseen))
        # A Pipeline is scikit-learn's to keep loadable, so only its steps are saved.
        steps = [step for _, step in getattr(estimator, "steps", [(name, estimator)])]
        others[name] = steps, method, unseen, answers
    joblib.dump(
        others, Path(__file__).with_name(f"others-format{FORMAT_VERSION}.joblib"), compress=3
    )
