"""Every command line in docs/recipes.md, with stand-ins for the inputs and the encoder."""

import re
import shlex
import tempfile
from pathlib import Path

import fate
import h264
from fate import Job, same
from pictures import Picture

# What the documented inputs hold.
FORMATS = {"in.mp4": "nv12", "hdr.mkv": "p010", "/dev/video0": "yuyv422", "sensor.raw": "bayer_rggb16", ":0": "bgr0"}
HDR10 = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084,"


def stand_in(words, folder):
    """Gives the input's options, and filters that make its frames what they would have been."""
    name = words[-1]
    if fate.ON_GPU and name == "in.mp4":
        h264.write_mp4(folder, [Picture.test("yuv420p", 320, 180, period=7)], repeats=9)
        return words, ""
    frames = [Picture.test(FORMATS[name], 320, 180, period=7)] * 10
    before = (HDR10 if name == "hdr.mkv" else "") + ("hwupload," if "-hwaccel" in words else "")
    return [*fate.DEVICE, *Job(frames, "").input(Path(folder, "in"))], before


def recipe(command, outputs):
    words = shlex.split(command.replace("\\\n", ""))
    end = words.index("-i") + 2
    with tempfile.TemporaryDirectory() as folder:
        arguments, before = stand_in(words[1:end], folder)
        files = []
        for previous, word in zip(words[end - 1 :], words[end:]):
            if previous in ("-vf", "-filter_complex"):
                arguments.append(before + word)
            elif word.endswith("_nvenc"):
                arguments.append("rawvideo")
            elif word == "pipe:" or re.fullmatch(r"\w+\.(mp4|f32)", word):
                files.append(Path(folder, f"{len(files)}.crc"))
                arguments += ["-frames:v", "1", "-f", "framecrc", files[-1]]
            else:
                arguments.append(word)
        fate.ffmpeg(*arguments, cwd=folder, convert=True)
        got = [
            re.search(r"#dimensions 0: (\d+)x(\d+).*\n0,.*, +(\d+), 0x", file.read_text(), re.DOTALL).groups()
            for file in files
        ]

    def length(width, height, format):
        return len(Picture.make(format, int(width), int(height), lambda channel, x, y: 0, period=1).data)

    same(got, [(width, height, str(length(width, height, format))) for width, height, format in outputs])


TEXT = (fate.ROOT / "docs/recipes.md").read_text()
RECIPES = re.findall(r"```sh\n# ([^\n]*)\n(ffmpeg .*?)\n```", TEXT, re.DOTALL)
assert len(RECIPES) == TEXT.count("```sh"), "each block of docs/recipes.md is a comment and one command"
for comment, line in RECIPES:
    title, _, sizes = comment.partition(":")
    fate.add("recipes." + re.sub(r"\W+", "_", title.lower()), recipe, line, re.findall(r"(\d+)x(\d+) (\w+)", sizes))
