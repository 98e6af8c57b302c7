import argparse
import tempfile
from pathlib import Path

from . import (
    ablation,
    accuracy,
    additions,
    authorship,
    classification,
    corpora,
    crf_layer,
    documents,
    english,
    entities,
    few_labels,
    gpu,
    huge_text,
    labelling,
    language,
    loop,
    multilingual,
    nested,
    own_types,
    personal_details,
    redaction,
    roles,
    scale,
    server,
    speed,
    tagging,
    teaching,
    throughput,
    tokenizer,
    vectors,
)

SUITES = {
    "tagging": tagging,
    "accuracy": accuracy,
    "throughput": throughput,
    "speed": speed,
    "server": server,
    "few_labels": few_labels,
    "teaching": teaching,
    "own_types": own_types,
    "documents": documents,
    "nested": nested,
    "roles": roles,
    "language": language,
    "vectors": vectors,
    "ablation": ablation,
    "additions": additions,
    "tokenizer": tokenizer,
    "classification": classification,
    "authorship": authorship,
    "labelling": labelling,
    "loop": loop,
    "scale": scale,
    "huge_text": huge_text,
    "gpu": gpu,
    "crf_layer": crf_layer,
    "english": english,
    "entities": entities,
    "multilingual": multilingual,
    "personal_details": personal_details,
    "redaction": redaction,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description="Needs SENNA_DATA.")
    suites = parser.add_subparsers(dest="suite", required=True)
    for name, module in SUITES.items():
        suite = suites.add_parser(name, help=module.__doc__)
        suite.add_argument("--only", nargs="+", choices=module.ROWS, default=list(module.ROWS))
        suite.add_argument("--split", choices=["dev", "test"], default="test", help="tune on dev")
        suite.add_argument("--seeds", type=int, default=1, help="how many seeds to fit")
        suite.add_argument(
            "--models", type=Path, help="keep fitted models in this folder, and reuse those in it"
        )
    arguments = parser.parse_args()
    corpora.data_path("")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.models or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        SUITES[arguments.suite].run(arguments.only, arguments.split, arguments.seeds, folder)
