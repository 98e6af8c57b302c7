"""Train an entity tagger on the bundled sample, score it and tag a new sentence.

The sample is a few hundred model-written, model-labelled sentences: a toy, and no benchmark.
"""

from sklearn.model_selection import train_test_split

from sklearn_senna import SennaTagger
from sklearn_senna.datasets import load_sample
from sklearn_senna.metrics import span_classification_report
from sklearn_senna.tags import tags_to_spans

X, y = load_sample()
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=0)

print(f"Training on {len(X_train)} sentences...")
tagger = SennaTagger(random_state=0).fit(X_train, y_train)
print(span_classification_report(y_test, tagger.predict(X_test)))

words = ["Orla", "Vennick", "said", "that", "she", "would", "stay", "in", "Tarnmouth", "."]
(tags,) = tagger.predict([words])
print(" ".join(words))
for start, end, label in tags_to_spans(tags):
    print(f"  {label}: {' '.join(words[start:end])}")
