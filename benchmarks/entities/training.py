"""Make en_entities: a teacher learns the open corpora, and ``distill`` does the rest."""

from functools import cache
from pathlib import Path

import joblib
import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from sklearn_senna import SennaTagger, WordVectors, distill

from ..corpora import BERT, VECTORS, data_path
from ..english import rounded
from ..stored_feature import StoredFeature, encode_once, stored
from .labelled import Corpus, evaluation_corpora, joined, with_whole_handles

TEACHER = {"max_iter": 5}
STUDENT = {"hidden_layer_sizes": (256,), "max_iter": 7, "dropout": 0.3}
# The shares of the sentences that the student sees again in lower case, and in capitals.
RECASED = {str.lower: 0.14, str.upper: 0.08}
N_WORDS, N_DIMENSIONS, PIECE_DIMENSIONS = 100_000, 128, 160


def _folded(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word.upper().casefold() for word in words)


@cache
def _originals(stems: tuple[str, ...]) -> dict[tuple[str, ...], tuple[str, ...]]:
    return {_folded(words): words for stem in stems for words in stored(stem)[0]}


class OriginalCase(StoredFeature):
    """Shows the teacher a recased sentence as it was written, so that it labels both alike."""

    def _sentence(self, words: tuple[str, ...]) -> list[dict]:
        is_original = any(words in stored(stem)[0] for stem in self.stems)
        return super()._sentence(words if is_original else _originals(self.stems)[_folded(words)])


def _recased(X: list, rng: np.random.Generator) -> tuple[list[int], list[list[str]]]:
    """Give the places of some sentences, and those sentences in another case."""
    places, sentences = [], []
    for recase, share in RECASED.items():
        chosen = np.flatnonzero(rng.random(len(X)) < share).tolist()
        places += chosen
        sentences += [list(map(recase, X[at])) for at in chosen]
    return places, sentences


def fitted_teacher(folder: Path, corpora: dict[str, Corpus], texts: dict[str, list]) -> Pipeline:
    sentences = {name: X for name, (X, _) in corpora.items()} | texts
    for name, X in sentences.items():
        encode_once(folder / name, BERT, X)
    feature = OriginalCase(BERT, tuple(str(folder / name) for name in sentences))
    if not (path := folder / "teacher.joblib").exists():
        X, y = joined(list(corpora.values()))
        joblib.dump(SennaTagger(random_state=0, **TEACHER).fit(feature.transform(X), y), path)
    return make_pipeline(feature, joblib.load(path))


def _vectors() -> list[WordVectors]:
    words = WordVectors.load(data_path(VECTORS), max_words=N_WORDS)._reduced(N_DIMENSIONS)
    pieces = WordVectors.from_hub(BERT)._reduced(PIECE_DIMENSIONS)
    for table in words, pieces:
        table._vectors = rounded(table._vectors, 2)
    return [words, pieces]


def fitted_student(
    teacher: Pipeline, corpora: dict[str, Corpus], texts: dict[str, list]
) -> SennaTagger:
    tested = {tuple(words) for X, _ in evaluation_corpora("test").values() for words in X}
    rng = np.random.default_rng(0)
    X, y = joined(list(corpora.values()))
    # The teacher settles the open tags, or no probabilities could be learned beside them.
    pairs = list(zip(X, teacher.predict(X, allowed=y), strict=True))
    pairs += [with_whole_handles(*pair) for pair in pairs if "@" in pair[0]]
    X, y = map(list, zip(*(pair for pair in pairs if tuple(pair[0]) not in tested), strict=True))
    places, more = _recased(X, rng)
    X, y = X + more, y + [y[at] for at in places]
    unlabelled = [words for own in texts.values() for words in own if tuple(words) not in tested]
    unlabelled += _recased(unlabelled, rng)[1]
    student = SennaTagger(word_vectors=_vectors(), random_state=0, **STUDENT)
    student = distill(teacher, unlabelled, student=student, X=X, y=y)
    weights = {
        name: rounded(w, 8) if w.size > 20_000 else w for name, w in student.weights_.items()
    }
    student._adopt({"weights_": weights})
    # The encoder's own tables, or the file would hold each twice.
    student.word_vectors = [one["vectors"] for one in student.encoder_["pretrained_inputs"]]
    return student
