import argparse

from . import corpora, roles, tagging

SUITES = {"tagging": (tagging, corpora.NAMES), "roles": (roles, tuple(roles.SETTINGS))}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description="Needs SENNA_DATA.")
    suites = parser.add_subparsers(dest="suite", required=True)
    for name, (module, rows) in SUITES.items():
        suite = suites.add_parser(name, help=module.__doc__)
        suite.add_argument("--only", nargs="+", choices=rows, default=rows, help="rows to run")
        suite.add_argument("--split", choices=["dev", "test"], default="test", help="tune on dev")
        suite.add_argument("--seeds", type=int, default=1, help="how many seeds to fit")
    arguments = parser.parse_args()
    corpora.data_path("")
    SUITES[arguments.suite][0].run(arguments.only, arguments.split, arguments.seeds)
