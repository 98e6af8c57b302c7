"""
Pre-label, correct, compare and ship
====================================

One round of :doc:`the labelling loop </guide/loop>`. The sample's tags stand in for a person's
corrections.
"""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.model_selection import train_test_split

from sklearn_senna import SennaTagger, describe, extract, save
from sklearn_senna.datasets import load_sample
from sklearn_senna.inspection import SpanPrecisionRecallDisplay, rank_by_uncertainty
from sklearn_senna.io import write_annotations
from sklearn_senna.metrics import compare

X, X_test, y, y_test = train_test_split(*load_sample(), test_size=0.2, random_state=0)
pool, corrections, X, y = X[60:], y[60:], X[:60], y[:60]
first = SennaTagger(random_state=0).fit(X, y)

# %%
# Pre-label the texts that the first tagger is least sure of, as tasks for a labelling tool.

folder = tempfile.TemporaryDirectory()
texts = [" ".join(words) for words in pool]
chosen = rank_by_uncertainty(first, texts)[:100]
hardest, tasks = [texts[at] for at in chosen], Path(folder.name, "tasks.jsonl")
write_annotations(tasks, hardest, extract(first, hardest))
print(tasks.read_text().splitlines()[0])

# %%
# ``read_annotations`` would read the corrected tasks back. Train again, and see if it is better.

X, y = X + [pool[at] for at in chosen], y + [corrections[at] for at in chosen]
second = SennaTagger(random_state=0).fit(X, y)
gain = compare(y_test, first.predict(X_test), second.predict(X_test), random_state=0)
print(f"F1 changed by {gain.difference:+.2f}; 95% interval {gain.low:+.2f} to {gain.high:+.2f}")

_, axes = plt.subplots(layout="constrained")
for name, tagger in {"60 sentences": first, "160 sentences": second}.items():
    SpanPrecisionRecallDisplay.from_estimator(tagger, X_test, y_test, name=name, ax=axes)
plt.show()

# %%
# ``describe`` reads a saved model's labels, training size and metadata, and runs no code from it.

save(second, path := Path(folder.name, "ner.skops"), metadata={"round": 2})
described = describe(path)
print(described["labels"], described["training_data"], described["metadata"])
folder.cleanup()
