"""The benchmark runs, finds its output right, and makes a chart."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import fate


@fate.test
def runs_on_tiny_frames():
    if fate.ON_GPU:
        raise fate.Skip("on a GPU, run the benchmark itself")
    program = os.environ["PIXFUSE_BUILD"] + "/bench/pixfuse-bench"
    table = subprocess.run([program, "--small"], env=fate.ENVIRONMENT, capture_output=True, text=True, check=False)
    assert table.returncode == 0, table.stderr + "".join(line for line in table.stdout.splitlines() if "WRONG" in line)
    fate.same(table.stdout.count(" right\n"), 69, "the number of right cases")

    chart = subprocess.check_output([sys.executable, fate.ROOT / "bench/chart.py"], input=table.stdout, text=True)
    labels = [element.text for element in ElementTree.fromstring(chart) if element.get("text-anchor")]
    fate.same(len(labels), 19, "the number of cases in the chart")
