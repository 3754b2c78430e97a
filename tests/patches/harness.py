"""Runs the patched ffmpeg on tiny seeded pictures."""

import os
import random
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ON_EMULATOR = os.environ["PIXFUSE_DEVICE"] == "emulator"
UPLOADERS = ("hwupload", "hwupload_cuda")
CASES = []


class Skip(Exception):
    pass


def case(name, *args):
    """Lists a function as a test, to be called with `args`."""

    def add(function):
        CASES.append((name, function, args))
        return function

    return add


def ffmpeg(*args, stdin=b"", **emulator):
    env = {**os.environ, "PIXFUSE_EMULATOR_STRICT": "1", **{f"PIXFUSE_EMULATOR_{k}": v for k, v in emulator.items()}}
    command = [os.environ["FFMPEG"], "-hide_banner", "-nostats", *args]
    done = subprocess.run(command, input=stdin, capture_output=True, env=env, timeout=120, check=False)
    done.stderr = done.stderr.decode(errors="replace")
    return done


def convert(fmt, size, graph, *output, auto=False, **emulator):
    """Filters one frame of noise. Without `auto`, FFmpeg may insert no conversion."""
    width, height = map(int, size.split("x"))
    # With the top bits of each byte clear, floats are finite.
    noise = bytes(
        b & 0x3F if re.search(r"f(16|32)", fmt) else b for b in random.Random(1).randbytes(width * height * 16 + 2048)
    )
    return ffmpeg(
        *([] if auto else ["-noauto_conversion_filters"]),
        *(["-init_hw_device", "cuda"] if re.search(r"hwupload\b", graph) else []),
        *["-f", "rawvideo", "-pixel_format", fmt, "-video_size", size, "-i", "-"],
        *["-vf", "trim=end_frame=1," + graph, "-frames:v", "1", *(output or ["-f", "framemd5"]), "-"],
        stdin=noise,
        **emulator,
    )


def succeeded(done):
    assert done.returncode == 0, f"exit status {done.returncode}: {done.stderr[-400:]!r}"
    return done


def frames(done):
    """The size, SAR and checksums from framemd5."""
    lines = succeeded(done).stdout.decode().splitlines()
    sums = [line.split(",")[-1].strip() for line in lines if not line.startswith("#")]
    assert sums, "no frame came out"
    return [line for line in lines if line.startswith(("#dimensions", "#sar"))] + sums


def same(got, wanted):
    assert got == wanted, f"got {got}, wanted {wanted}"


def refused(done, *words):
    assert 0 < done.returncode != 99, f"exit status {done.returncode}: {done.stderr[-400:]!r}"
    for word in words:
        assert word in done.stderr, f"no {word!r} in {done.stderr[-600:]!r}"


def pngs(*sizes):
    """A stream whose size changes."""
    command = "-f lavfi -i testsrc=size={} -frames:v 1 -c:v png -f image2pipe -"
    return b"".join(succeeded(ffmpeg(*command.format(size).split())).stdout for size in sizes)


def ffmpeg_formats():
    """Maps each software format to whether the CPU's scale reads it."""
    listing = ffmpeg("-pix_fmts").stdout.decode().split("-----")[1]
    return {
        name: flags[0] == "I" for flags, name, *_ in map(str.split, listing.strip().splitlines()) if "H" not in flags
    }


def pixfuse_formats():
    """The formats of pixfuse.h that this FFmpeg has, by FFmpeg's names."""
    names = {
        name.lower()
        for name in re.findall(r"^    PIXFUSE_FORMAT_(\w+),", (ROOT / "include/pixfuse.h").read_text(), re.MULTILINE)
    }
    return [name for name in ffmpeg_formats() if name.removesuffix("le") in names]
