"""
See what a tagger gets wrong
============================

Count a tagger's errors by kind, plot which labels it confuses, and plot the scores that it has
learned for transitions between tags.
"""

import matplotlib.pyplot as plt
from sklearn.model_selection import train_test_split

from sklearn_senna import SennaTagger
from sklearn_senna.datasets import load_sample
from sklearn_senna.inspection import SpanConfusionDisplay, TransitionDisplay, error_report

X, X_test, y, y_test = train_test_split(*load_sample(), test_size=0.3, random_state=0)
tagger = SennaTagger(random_state=0).fit(X, y)
print(error_report(tagger, X_test, y_test))

# %%

SpanConfusionDisplay.from_estimator(tagger, X_test, y_test)
plt.show()

# %%

TransitionDisplay.from_estimator(tagger)
plt.show()
