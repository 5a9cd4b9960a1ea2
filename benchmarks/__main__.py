"""python -m benchmarks [NAME …] prints Markdown tables. With no name, all but the soak run."""

import sys
from importlib import import_module

NAMES = ("accuracy", "solvers", "features", "reading", "live", "load")

for name in sys.argv[1:] or NAMES:
    if name not in (*NAMES, "soak"):
        sys.exit(f"Choose from: {', '.join(NAMES)}, soak.")
    print(f"\n## {name}\n", flush=True)
    for line in import_module(f"benchmarks.{name}").run():
        print(line, flush=True)
