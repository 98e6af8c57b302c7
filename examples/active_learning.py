"""Label what the tagger is least sure of, then look at what it still gets wrong.

The bundled sample's tags stand in for a person's answers. It is a toy, and no benchmark.
"""

from sklearn.model_selection import train_test_split

from sklearn_senna import SennaTagger, extract
from sklearn_senna.datasets import load_sample
from sklearn_senna.inspection import error_report, rank_by_uncertainty

pool, X_test, answers, y_test = train_test_split(*load_sample(), test_size=0.2, random_state=0)
X, y, chosen = [], [], range(60)
for _ in range(3):
    for index in sorted(chosen, reverse=True):
        X.append(pool.pop(index))
        y.append(answers.pop(index))
    tagger = SennaTagger(random_state=0).fit(X, y)
    print(f"{len(X)} sentences labelled: F1 {tagger.score(X_test, y_test):.2f}")
    chosen = rank_by_uncertainty(tagger, pool)[:60]

print(error_report(tagger, X_test, y_test))
for entity in extract(tagger, ["Orla Vennick lives in Tarnmouth."])[0]:
    print(f"{entity.label} {entity.start}:{entity.end} {entity.text!r} {entity.probability:.2f}")
