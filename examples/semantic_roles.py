"""
Train your own role labeller
============================

One tagger finds the predicates, and a second labels the roles of each. Here both learn a toy
grammar. With a CoNLL-2005 style file, ``read_predicates`` and ``read_props`` give the same data.
"""

import random

import matplotlib.pyplot as plt

from sklearn_senna import SennaTagger
from sklearn_senna.tags import predicate_samples, spans_to_tags, tags_to_spans

PEOPLE = ["Orla", "the old pilot", "my neighbour", "a tired clerk", "the captain", "Mirel Dask"]
THINGS = ["the boat", "a letter", "three red lamps", "her map", "the harbour gate", "some bread"]
TIMES = ["yesterday", "on Monday", "last winter", "at dawn"]
VERBS = ["sold", "painted", "found", "mended", "carried"]


def toy_corpus(n_sentences=200):
    """Give what read_predicates and read_props give, for clauses joined by "because"."""
    choose = random.Random(0).choice
    sentences, predicate_tags, samples, role_tags = [], [], [], []
    for _ in range(n_sentences):
        words, frames = [], []
        for clause in range(choose([1, 2])):
            words += ["because"] * clause
            parts = {
                "ARG0": PEOPLE,
                "V": VERBS,
                "ARG1": THINGS,
                **choose([{}, {"ARGM-TMP": TIMES}]),
            }
            frames.append([])
            for label, phrases in parts.items():
                start = len(words)
                words += choose(phrases).split()
                frames[-1].append((start, len(words), label))
        if len(frames) == 2:
            frames[0].append((words.index("because"), len(words), "ARGM-CAU"))
        words.append(".")
        predicates = [frame[1] for frame in frames]
        sentences.append(words)
        predicate_tags.append(spans_to_tags(predicates, len(words)))
        samples += predicate_samples([words], [predicates])
        role_tags += [spans_to_tags(frame, len(words)) for frame in frames]
    return (sentences, predicate_tags), (samples, role_tags)


def frames_of(words, predicate_tagger, role_tagger):
    """Give the (role, text) pairs of each predicate of a sentence."""
    predicates = tags_to_spans(predicate_tagger.predict([words])[0])
    samples = predicate_samples([words], [predicates])
    return [
        [(label, " ".join(words[start:end])) for start, end, label in tags_to_spans(tags)]
        for tags in role_tagger.predict(samples)
    ]


for_predicates, for_roles = toy_corpus()
predicate_tagger = SennaTagger(max_iter=6, random_state=0).fit(*for_predicates)
role_tagger = SennaTagger(max_iter=6, n_layers=2, random_state=0).fit(*for_roles)

text = "the captain sold her map at dawn because my neighbour found the boat ."
for frame in frames_of(text.split(), predicate_tagger, role_tagger):
    print("  ".join(f"[{label} {phrase}]" for label, phrase in frame))

plt.plot(range(1, role_tagger.n_iter_ + 1), role_tagger.loss_curve_, marker="o")
plt.xlabel("epoch")
plt.ylabel("loss a token")
plt.show()
