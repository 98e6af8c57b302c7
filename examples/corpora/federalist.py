"""Who wrote the disputed Federalist papers? Decide by style alone.

Usage: python examples/corpora/federalist.py FOLDER
The folder has papers.tsv, with a number, an author or "disputed", and a text on each line.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_senna import StyleVectorizer

lines = Path(sys.argv[1], "papers.tsv").read_text("utf-8").splitlines()
numbers, authors, texts = np.array([line.split("\t") for line in lines], object).T
known, disputed = np.isin(authors, ["Hamilton", "Madison"]), authors == "disputed"

model = make_pipeline(
    StyleVectorizer(), StandardScaler(), LogisticRegression(class_weight="balanced")
).fit(texts[known], authors[known])
for number, author in zip(numbers[disputed], model.predict(texts[disputed]), strict=True):
    print(f"No. {number}: {author}")

habits = model[0].get_feature_names_out()[model[-1].coef_[0].argsort()]
print("Hamilton's habits:", *habits[:4])
print("Madison's habits:", *habits[:-5:-1])
