"""Runs a program under Nsight Compute."""

import csv
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Launch(NamedTuple):
    kernel: str
    grid: str
    value: float


def profile(metric: str, command: Sequence[str], folder: str | None = None) -> tuple[list[Launch], str]:
    """Gives the metric for each launch, in its base unit, and what the program printed. Clocks and caches are left alone."""
    with tempfile.TemporaryDirectory() as temporary:
        log = Path(temporary, "log")
        options = ["--clock-control=none", "--cache-control=none", "--csv", "--print-units=base", f"--log-file={log}"]
        done = subprocess.run(
            ["ncu", f"--metrics={metric}", *options, *command],
            cwd=folder,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        report = log.read_text()
    rows = csv.DictReader(line for line in report.splitlines() if line.startswith('"'))
    launches = [
        Launch(row["Kernel Name"], row["Grid Size"], float(row["Metric Value"].replace(",", ""))) for row in rows
    ]
    if done.returncode or not launches:
        raise SystemExit(f"profiling {command[0]} failed:\n{report[-1000:]}")
    return launches, done.stdout
