#!/usr/bin/env python3
"""Usage: bench/instructions.py PIXFUSE_BENCH [GROUP | CASE]...

Counts the warp instructions that each case executes for one output pixel. It needs ncu.
The group `batches` is bench/batches.py, and is not among the default ones since it needs PyTorch.
"""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ncu import Launch, profile

METRIC = "smsp__inst_executed.sum"
GROUPS = ["resample", "other", "staged", "moving", "same-size", "formats", "hdr", "rotate", "grading", "ladder"]
# Some of their cases have no floor, whose launches are what tells one case's from the next's.
ONE_BY_ONE = ["cursor", "chain"]
Count = tuple[str, str, float]


def output_pixels(case: str) -> int:
    """The last size in a name is the output's, and a ladder has several with a plus between."""
    sizes = re.findall(r"(?<=[@:,])(?:\d+x\d+|\d+[pi](?:\+\d+p)*)", case)[-1]
    return sum(int(w or int(h) * 16 // 9) * int(h) for w, h in re.findall(r"(?:(\d+)x)?(\d+)", sizes))


def per_frame(launches: list[Launch]) -> float:
    frames = max(Counter((launch.kernel, launch.grid) for launch in launches).values())
    return sum(launch.value for launch in launches) / frames


def cases_in(table: str) -> list[list[str]]:
    return [line.split()[:2] for line in table.splitlines() if line.endswith(" right")]


def count(bench: str, chosen: list[str]) -> Iterator[Count]:
    launches, table = profile(METRIC, [bench, "--quick", *chosen])
    cases = cases_in(table)
    # NPP's kernels have C++ names, and pixfuse's are single words.
    own = (launch for launch in launches if re.fullmatch(r"[a-z]+(_sm75|_dp4a)?", launch.kernel))
    runs = [list(run) for is_floor, run in groupby(own, lambda launch: launch.kernel == "move") if not is_floor]
    if len(runs) != len(cases):
        sys.exit(f"instructions.py: {len(cases)} cases made {len(runs)} runs of launches")
    for (group, case), run in zip(cases, runs):
        yield group, case, per_frame(run) / output_pixels(case)


def count_batches() -> Iterator[Count]:
    launches, names = profile(METRIC, [sys.executable, str(Path(__file__).with_name("batches.py")), "--once"])
    own = [launch for launch in launches if launch.kernel == "batch"]
    for name, launch in zip(names.splitlines(), own, strict=True):
        outputs, side = map(int, re.findall(r"^(\d+) .* to (\d+)", name)[0])
        yield "batches", name, launch.value / (outputs * side * side)


def counts(bench: str, groups: list[str]) -> Iterator[Count]:
    if together := [group for group in groups if group not in [*ONE_BY_ONE, "batches"]]:
        yield from count(bench, together)
    if apart := [group for group in groups if group in ONE_BY_ONE]:
        for group, case in cases_in(subprocess.check_output([bench, "--quick", *apart], text=True)):
            yield next(count(bench, [f"{group}/{case}"]))
    if "batches" in groups:
        yield from count_batches()


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    for group, case, instructions in counts(sys.argv[1], sys.argv[2:] or GROUPS + ONE_BY_ONE):
        print(f"{group:10} {case:62} {instructions:8.3f}", flush=True)


if __name__ == "__main__":
    main()
