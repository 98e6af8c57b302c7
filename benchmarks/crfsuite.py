"""The peer: sklearn-crfsuite with the usual hand-made features."""

import re

from sklearn_crfsuite import CRF

_RUN = re.compile(r"(.)\1+")


def _shape(word: str) -> str:
    symbols = (
        "X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word
    )
    return _RUN.sub(r"\1", "".join(symbols))


def sentence_features(words: list[str]) -> list[dict]:
    lowered = [word.lower() for word in words]
    shapes = [_shape(word) for word in words]
    rows = []
    for position, lower in enumerate(lowered):
        row = {"bias": 1.0, "word": lower, "shape": shapes[position]}
        for size in (1, 2, 3, 4):
            row[f"suffix{size}"] = lower[-size:]
        for size in (1, 2, 3):
            row[f"prefix{size}"] = lower[:size]
        for step in (-2, -1, 1, 2):
            if 0 <= position + step < len(words):
                row[f"{step}:word"] = lowered[position + step]
                row[f"{step}:shape"] = shapes[position + step]
            else:
                row[f"{step}:outside"] = 1.0
        if position > 0:
            row["-1:pair"] = f"{lowered[position - 1]}|{lower}"
            row["-1:suffix3"] = lowered[position - 1][-3:]
        if position + 1 < len(words):
            row["1:pair"] = f"{lower}|{lowered[position + 1]}"
            row["1:suffix3"] = lowered[position + 1][-3:]
        rows.append(row)
    return rows


class CRFsuiteTagger:
    """Strings in and tags out, so that its timings include making the features."""

    def fit(self, X: list, y: list) -> "CRFsuiteTagger":
        self.crf_ = CRF(c1=0.1, c2=0.1, max_iterations=100, all_possible_transitions=True)
        self.crf_.fit([sentence_features(words) for words in X], y)
        return self

    def predict(self, X: list) -> list:
        return [self.crf_.predict_single(sentence_features(words)) for words in X]
