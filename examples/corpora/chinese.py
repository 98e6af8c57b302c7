"""Learn to split Chinese into words, then classify headlines by characters and those words.

Usage: python examples/corpora/chinese.py TREEBANK HEADLINES
The first folder has train.conllu. The second has train.txt and test.txt, with a headline, a tab
and a class on each line, as THUCNews does.
"""

import sys
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union

from sklearn_senna import FeedForwardClassifier, SennaTagger, Tokenizer
from sklearn_senna.io import read_conllu


def character_tags(word):
    return "S" if len(word) == 1 else "B" + "M" * (len(word) - 2) + "E"


def read_headlines(name):
    with Path(sys.argv[2], name).open(encoding="utf-8") as file:
        return zip(*(line.strip().split("\t") for line in file), strict=True)


sentences, _ = read_conllu(Path(sys.argv[1], "train.conllu"))
X = [list("".join(words)) for words in sentences]
y = [list("".join(map(character_tags, words))) for words in sentences]
segmenter = Tokenizer(SennaTagger(random_state=0).fit(X, y))
print(" / ".join(segmenter("她昨天在大學附近買了一本書。")))

features = make_union(
    TfidfVectorizer(analyzer="char", ngram_range=(1, 2), min_df=2),
    TfidfVectorizer(tokenizer=segmenter, token_pattern=None, min_df=2),
)
model = make_pipeline(features, FeedForwardClassifier(random_state=0))
model.fit(*read_headlines("train.txt"))
print(f"accuracy: {model.score(*read_headlines('test.txt')):.3f}")
