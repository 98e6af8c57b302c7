"""Draw the manual's table of accuracy against speed: ``python -m benchmarks.frontier``."""

import csv
from pathlib import Path

import matplotlib.pyplot as plt

TABLE = Path(__file__).parents[1] / "docs" / "frontier.csv"

if __name__ == "__main__":
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    with TABLE.open() as file:
        for name, f1, rate in list(csv.reader(file))[1:]:
            point, is_peer = (float(rate.replace(",", "")), float(f1)), name == "CRFsuite"
            axes.scatter(*point, s=55, c="#777" if is_peer else "#1565c0", marker="os"[is_peer])
            side = {"ha": "left", "xytext": (8, -4)} if "ACCURATE" in name else {"xytext": (0, 8)}
            axes.annotate(name, point, textcoords="offset points", **{"ha": "center", **side})
    axes.set(xscale="log", xlabel="tokens a second, on one core", ylabel="CoNLL-2003 F1")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.22, 0.12)
    axes.grid(alpha=0.3)
    figure.savefig(TABLE.with_suffix(".svg"), metadata={"Date": None})
