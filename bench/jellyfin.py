#!/usr/bin/env python3
"""Usage: bench/jellyfin.py FFMPEG HDR10_VIDEO

Times Jellyfin's chain from HDR10 to 1080p with text subtitles, behind NVDEC and with no encoder.
FFMPEG is a full build, and the video is looped. It needs ncu.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from ncu import profile

DECODER = (
    "-v error -nostdin -init_hw_device cuda=cu:0 -filter_hw_device cu -hwaccel cuda -hwaccel_output_format cuda "
    "-noautorotate -hwaccel_flags +unsafe_output -threads 1 -stream_loop -1"
)
CHAIN = (
    "alphasrc=s=1920x1080:r=10:start='0',format=yuva420p,subtitles=f='in.srt':alpha=1:sub2video=1,"
    "hwupload=derive_device=cuda[sub];"
    "[0:v:0]setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc,scale_cuda=w=1920:h=1080,"
    "tonemap_cuda=format=yuv420p:p=bt709:t=bt709:m=bt709:tonemap=bt2390:peak=100:desat=0[main];"
    "[main][sub]overlay_cuda=eof_action=pass:repeatlast=0:alpha_format=premultiplied"
)
FEW, MANY = 100, 1100


def clock(seconds: int) -> str:
    return f"00:{seconds // 60:02}:{seconds % 60:02},000"


def subtitles() -> str:
    """Two lines are always showing, and change every two seconds."""
    return "".join(
        f"{n + 1}\n{clock(2 * n)} --> {clock(2 * n + 2)}\nThis is subtitle number {n + 1},\nand this is its second line.\n\n"
        for n in range(60)
    )


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    ffmpeg, video = (str(Path(path).absolute()) for path in (shutil.which(sys.argv[1]) or sys.argv[1], sys.argv[2]))

    def command(graph: str, frames: int) -> list[str]:
        output = f"-an -noautoscale -frames:v {frames} -f null -"
        return [ffmpeg, *DECODER.split(), "-i", video, "-filter_complex", graph, *output.split()]

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.srt").write_text(subtitles())

        def seconds(graph: str, frames: int) -> float:
            start = time.perf_counter()
            subprocess.run(command(graph, frames), cwd=folder, check=True)
            return time.perf_counter() - start

        seconds(CHAIN, FEW)  # fills the driver's cache
        for name, graph in ("decoding alone", "[0:v:0]null"), ("the whole chain", CHAIN):
            print(f"{name:20} {(MANY - FEW) / (seconds(graph, MANY) - seconds(graph, FEW)):8.0f} frames a second")
        launches, _ = profile("gpu__time_duration.sum", command(CHAIN, FEW), folder)
    nanoseconds: Counter[str] = Counter()
    for launch in launches:
        nanoseconds[launch.kernel] += round(launch.value)
    for kernel, total in nanoseconds.most_common():
        print(f"{kernel:20} {total / FEW / 1000:8.1f} us a frame")


if __name__ == "__main__":
    main()
