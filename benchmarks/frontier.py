"""Draw the manual's plot of accuracy against speed: ``python -m benchmarks.frontier``.

It plots frontier.csv, which holds figures of the suites ``throughput``, ``tagging``, ``accuracy``
and ``few_labels``.
"""

import csv
from pathlib import Path

import matplotlib.pyplot as plt

TABLE = Path(__file__).with_suffix(".csv")
PLOT = Path(__file__).parents[1] / "docs" / "frontier.svg"

if __name__ == "__main__":
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    with TABLE.open() as file:
        for row in csv.DictReader(file):
            point = float(row["tokens a second"]), float(row["F1"])
            if row["model"].startswith("CRFsuite"):
                axes.scatter(*point, s=55, c="#777", marker="s")
            else:
                axes.scatter(*point, s=55, c="#1565c0")
            shift = (0, 8) if row["label"] == "above" else (0, -16)
            axes.annotate(row["model"], point, shift, textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="tokens a second, on one core", ylabel="CoNLL-2003 F1")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.22, 0.15)
    axes.grid(alpha=0.3)
    figure.savefig(PLOT, metadata={"Date": None})
