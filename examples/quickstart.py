"""
Find entities, redact them, and train a tagger
==============================================

Find the entities of two sentences with the ready English model, redact a note, and then train and
score a tagger of your own on the bundled sample.
"""

from sklearn.model_selection import train_test_split

from sklearn_senna import SennaTagger, extract, load_pretrained, redact
from sklearn_senna.datasets import load_sample
from sklearn_senna.metrics import span_classification_report

texts = [
    "Marie Curie left Warsaw for the University of Paris.",
    "Apple opened an office in Berlin, said Tim Cook.",
]
for text, entities in zip(texts, extract(load_pretrained("en_entities"), texts), strict=True):
    print(text)
    for entity in entities:
        print(f"  {entity.label}: {entity.text}")

note = "Maria Lopez wrote from jo@example.org."
print(f"\n{note}\n  redacted: {redact(None, [note])[0]}")

# %%
# The sample is a few hundred model-written, model-labelled sentences. It is there to show the API,
# and its scores say nothing about real text.

X, y = load_sample()
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=0)

print(f"\nTraining a tagger of our own on {len(X_train)} sentences...")
tagger = SennaTagger(random_state=0).fit(X_train, y_train)
print(span_classification_report(y_test, tagger.predict(X_test)))

text = "Orla Vennick said that she would stay in Tarnmouth."
print(text)
for entity in extract(tagger, [text])[0]:
    print(f"  {entity.label}: {entity.text}")
