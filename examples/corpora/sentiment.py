"""Classify film reviews with a convolutional network, and show the phrases that counted most.

Usage: python examples/corpora/sentiment.py FOLDER [VECTORS]
The folder has rt-polarity.pos and rt-polarity.neg, the film reviews of Pang and Lee (2005).
"""

import sys
from pathlib import Path

from sklearn.model_selection import train_test_split

from sklearn_senna import ConvolutionalClassifier

texts, labels = [], []
for label in ("pos", "neg"):
    with Path(sys.argv[1], f"rt-polarity.{label}").open(encoding="cp1252") as file:
        texts += file
    labels += [label] * (len(texts) - len(labels))
X, X_test, y, y_test = train_test_split(texts, labels, test_size=0.1, random_state=0)

model = ConvolutionalClassifier(word_vectors=sys.argv[2:], random_state=0).fit(X, y)
print(f"accuracy: {model.score(X_test, y_test):.3f}")

reviews = ["A warm and very funny film about two sisters.", "It runs two hours, and is too dull."]
for label, phrases in zip(model.predict(reviews), model.explain(reviews, n=2), strict=True):
    print(label, ", ".join(f"{phrase!r} {weight:+.1f}" for phrase, weight in phrases))
