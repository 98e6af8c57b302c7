"""
Choose what to label next
=========================

Label what the tagger is least sure of, and fit again. The sample's tags stand in for a person's
answers.
"""

import matplotlib.pyplot as plt
from sklearn.model_selection import train_test_split

from sklearn_senna import SennaTagger
from sklearn_senna.datasets import load_sample
from sklearn_senna.inspection import rank_by_uncertainty

pool, X_test, answers, y_test = train_test_split(*load_sample(), test_size=0.2, random_state=0)
X, y, chosen, scores = [], [], range(60), {}
for _ in range(3):
    for index in sorted(chosen, reverse=True):
        X.append(pool.pop(index))
        y.append(answers.pop(index))
    tagger = SennaTagger(random_state=0).fit(X, y)
    scores[len(X)] = tagger.score(X_test, y_test)
    chosen = rank_by_uncertainty(tagger, pool)[:60]

plt.plot(list(scores), list(scores.values()), marker="o")
plt.xticks(list(scores))
plt.xlabel("sentences labelled")
plt.ylabel("F1")
plt.show()
