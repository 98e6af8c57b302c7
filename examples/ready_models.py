"""
Analyse English with the ready models
=====================================

From raw text to parts of speech, chunks and who did what to whom, with no training.
"""

import matplotlib.pyplot as plt

from sklearn_senna import Tokenizer, load_pretrained
from sklearn_senna.inspection import render_spans
from sklearn_senna.tags import predicate_samples, tags_to_spans

text = "Two sisters founded the bakery in 1998. Last week they opened a second shop near the port."
sentences = Tokenizer().sentences(text)
render_spans(sentences, load_pretrained("en_chunks").predict(sentences))

# %%
# Roles belong to a predicate, so one model finds the predicates and another tags their roles.

predicates = map(tags_to_spans, load_pretrained("en_predicates").predict(sentences))
samples, numbers = predicate_samples(sentences, predicates, return_groups=True)
for number, tags in zip(numbers, load_pretrained("en_roles").predict(samples), strict=True):
    words = sentences[number]
    print(*(f"[{label} {' '.join(words[a:b])}]" for a, b, label in tags_to_spans(tags)))

# %%
# Every tag has a probability, which shows where a sentence is hard.

tagger, words = load_pretrained("en_upos"), ["Police", "help", "dog", "bite", "victim"]
figure, axes = plt.subplots(figsize=(7, 3), layout="constrained")
image = axes.imshow(tagger.predict_proba([words])[0], cmap="Blues", vmin=0, vmax=1)
axes.set_xticks(range(len(tagger.classes_)), tagger.classes_, rotation=90)
axes.set_yticks(range(len(words)), words)
figure.colorbar(image, label="probability", shrink=0.8)
plt.show()
