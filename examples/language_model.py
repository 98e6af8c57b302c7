"""
Mix two language models
=======================

Fit an n-gram and a neural language model, interpolate them, and draw sentences. The sample is far
too small for good ones; use a ``TextCorpus`` of your own text.
"""

import matplotlib.pyplot as plt
from sklearn.model_selection import train_test_split

from sklearn_senna import FeedForwardLanguageModel, InterpolatedLanguageModel, NGramLanguageModel
from sklearn_senna.datasets import load_sample

sentences, _ = load_sample()
train, rest = train_test_split(sentences, test_size=0.2, random_state=0)
dev, test = train_test_split(rest, test_size=0.5, random_state=0)

members = [
    ("ngram", NGramLanguageModel(order=3, vocabulary=300)),
    ("network", FeedForwardLanguageModel(vocabulary=300, hidden_layer_sizes=64, random_state=0)),
]
model = InterpolatedLanguageModel(members).fit(train, X_val=dev)

for name, one in {**model.named_estimators_, "interpolated": model}.items():
    print(f"{name}: perplexity {one.perplexity(test):.1f}")
    plt.bar(name, one.perplexity(test))
plt.ylabel("perplexity, lower is better")
plt.show()

for words in model.sample(3, prefix=["The"], random_state=0):
    print(*words)
