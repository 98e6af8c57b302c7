"""
Tag text, and train a tagger
============================

The ready English models on two sentences, then an entity tagger trained on the bundled sample.
"""

from sklearn.model_selection import train_test_split

from sklearn_senna import SennaTagger, Tokenizer, load_pretrained
from sklearn_senna.datasets import load_sample
from sklearn_senna.metrics import span_classification_report
from sklearn_senna.tags import predicate_samples, tags_to_spans

upos, finder, roles = map(load_pretrained, ["en_upos", "en_predicates", "en_roles"])
text = "Marie Curie won the Nobel Prize in 1903. Please send me the photos by Friday!"
for words in Tokenizer().sentences(text):
    print(*map("{}/{}".format, words, upos.predict([words])[0]))
    predicates = tags_to_spans(finder.predict([words])[0])
    for tags in roles.predict(predicate_samples([words], [predicates])):
        print(" ", *(f"[{role} {' '.join(words[a:b])}]" for a, b, role in tags_to_spans(tags)))

# %%
# The sample is a few hundred model-written, model-labelled sentences: a toy, and no benchmark.

X, y = load_sample()
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=0)

print(f"\nTraining an entity tagger on {len(X_train)} sentences...")
tagger = SennaTagger(random_state=0).fit(X_train, y_train)
print(span_classification_report(y_test, tagger.predict(X_test)))

words = ["Orla", "Vennick", "said", "that", "she", "would", "stay", "in", "Tarnmouth", "."]
(tags,) = tagger.predict([words])
print(" ".join(words))
for start, end, label in tags_to_spans(tags):
    print(f"  {label}: {' '.join(words[start:end])}")
