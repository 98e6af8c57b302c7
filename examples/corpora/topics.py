"""Classify news by topic with TF-IDF and a feed-forward network.

Usage: python examples/corpora/topics.py FOLDER
The folder has train.txt and test.txt, with a label, a tab and a text on each line, as R8 does.
"""

import sys
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import classification_report
from sklearn.pipeline import make_pipeline

from sklearn_senna import FeedForwardClassifier


def read(name):
    lines = Path(sys.argv[1], name).read_text("utf-8").splitlines()
    labels, texts = zip(*(line.split("\t") for line in lines), strict=True)
    return texts, labels


model = make_pipeline(
    TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2), min_df=2),
    FeedForwardClassifier(class_weight="balanced", random_state=0),
).fit(*read("train.txt"))
texts, labels = read("test.txt")
print(classification_report(labels, model.predict(texts), zero_division=0))
