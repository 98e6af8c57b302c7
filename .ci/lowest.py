"""Write pip constraints that hold each dependency at its lowest declared version.

Usage: python .ci/lowest.py constraints.txt
"""

import re
import sys
import tomllib
from pathlib import Path

# setuptools only builds. Older releases of PyTorch come with several gigabytes of CUDA.
LEFT_FREE = {"setuptools", "torch"}
LOWER_BOUND = re.compile(r"(?P<name>[\w-]+)(\[.*\])?>=(?P<version>[\d.]+)")

project = tomllib.loads(Path(__file__).parents[1].joinpath("pyproject.toml").read_text())["project"]
groups = [project["dependencies"], *project["optional-dependencies"].values()]
bounds = [LOWER_BOUND.match(requirement) for group in groups for requirement in group]
pins = {f"{b['name']}=={b['version']}\n" for b in bounds if b and b["name"] not in LEFT_FREE}
Path(sys.argv[1]).write_text("".join(sorted(pins)))
