"""
Tune a pipeline, and save the winner
====================================

Add a feature of your own, choose the window size by grid search, and save the best pipeline in one
file that holds no pickle. On a real corpus, pass ``n_jobs`` to the search.
"""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from sklearn_senna import FunctionFeature, SennaTagger, load, save
from sklearn_senna.datasets import load_sample

steps = [
    ("length", FunctionFeature(len, column="length")),
    ("tagger", SennaTagger(max_iter=10, random_state=0)),
]
sizes = [1, 5]
search = GridSearchCV(Pipeline(steps), {"tagger__window_size": sizes}, cv=2).fit(*load_sample())
print(f"best: {search.best_params_}, cross-validated F1 {search.best_score_:.2f}")

results = search.cv_results_
plt.bar(list(map(str, sizes)), results["mean_test_score"], yerr=results["std_test_score"])
plt.xlabel("window_size")
plt.ylabel("cross-validated F1")
plt.show()

# %%
# This model calls the function ``len``, so ``load`` opens it only if ``trusted`` lists ``len``.

with tempfile.TemporaryDirectory() as folder:
    save(search.best_estimator_, Path(folder, "ner.skops"))
    loaded = load(Path(folder, "ner.skops"), trusted=[len])
print(loaded.predict([["She", "moved", "to", "Tarnmouth", "."]])[0])
