"""`python -m ci.bench [SECTION…]` prints the tables of docs/benchmarks.md."""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from ci import programs
from ci.bench import code, fleet, graph, growth, hooks, limits, pages, peer, qmd, scale, table
from jarvis_cli.failure import reported
from jarvis_core.errors import UsageError
from jarvis_core.local.programs import major_version, postgres_bin

SECTIONS: dict[str, tuple[str, Callable[[], Iterator[table.Row]]]] = {
    "peer": ("Both transports, with 10,000 files", peer.measure),
    "hooks": ("Pushes and the guard, with 10,000 files", hooks.measure),
    "scale": ("100,000 files", scale.measure),
    "graph": ("10,000 nodes, 50,000 edges and 100 reversals", graph.measure),
    "fleet": ("Fifty agents and two publishers through `jarvis serve`, for 30 s", fleet.measure),
    "pages": ("The pages, with 10,000 memories", pages.measure),
    "limits": ("Long histories and large files", limits.measure),
    "code": ("A repository of 50,000 source files", code.measure),
    "growth": ("Costs that must not grow", growth.measure),
}


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    postgrest = subprocess.check_output([programs.required_postgrest(), "--version"], text=True)
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"load {os.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, "
        f"Postgres {major_version(postgres_bin())}, {postgrest.partition('(')[0].strip()}, "
        f"qmd {qmd.VERSION}."
    )


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in SECTIONS]:
        choice = f"Choose from {', '.join(SECTIONS)}."
        raise UsageError(f'There is no section "{unknown[0]}".', choice)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed Jarvis has its bytecode
    print(hardware(), flush=True)
    for name in names or SECTIONS:
        title, measure = SECTIONS[name]
        print(f"\n### {title}\n", flush=True)
        print(table.report(list(measure())), flush=True)


if __name__ == "__main__":
    with reported():
        main(sys.argv[1:])
