#!/usr/bin/env python3
"""Usage: bench/instructions.py PIXFUSE_BENCH [GROUP | CASE]...

Counts the warp instructions that each case executes for one output pixel. It needs ncu.
The cases must have a floor, and one output whose size is in their name.
"""

import re
import sys
from collections import Counter
from itertools import groupby

from ncu import Launch, profile

GROUPS = ["resample", "other", "staged", "moving", "same-size", "formats", "hdr", "rotate", "grading"]


def output_pixels(case: str) -> int:
    width, height = re.findall(r"@(?:(\d+)x)?(\d+)", case)[-1]
    return int(width or int(height) * 16 // 9) * int(height)


def per_frame(launches: list[Launch]) -> float:
    frames = max(Counter((launch.kernel, launch.grid) for launch in launches).values())
    return sum(launch.value for launch in launches) / frames


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    launches, table = profile("smsp__inst_executed.sum", [sys.argv[1], "--quick", *(sys.argv[2:] or GROUPS)])
    cases = [line.split()[:2] for line in table.splitlines() if line.endswith(" right")]
    # The floor's launches end each case. NPP's kernels have C++ names, and pixfuse's are single words.
    own = (launch for launch in launches if re.fullmatch(r"[a-z]+(_sm75|_dp4a)?", launch.kernel))
    runs = [list(run) for is_floor, run in groupby(own, lambda launch: launch.kernel == "move") if not is_floor]
    if len(runs) != len(cases):
        sys.exit(f"instructions.py: {len(cases)} cases made {len(runs)} runs of launches")
    for (group, case), run in zip(cases, runs):
        print(f"{group:10} {case:62} {per_frame(run) / output_pixels(case):8.2f}")


if __name__ == "__main__":
    main()
