"""Every format in each direction, and changes of layout alone."""

import re

import fate
from fate import Job, same
from pictures import LAYOUTS, Picture

fate.references(
    "formats-in",
    {name: Job(Picture.test(name, 35, 21), "scale_cuda=26:18:format=rgba64", "rgba64") for name in LAYOUTS},
)
fate.references(
    "formats-out",
    {
        name: Job(Picture.test("yuva444p", 35, 21), f"scale_cuda=43:17:format={name}", name)
        for name in LAYOUTS
        if not name.startswith("bayer")
    },
)


@fate.test
def none_is_left_out():
    header = (fate.ROOT / "include/pixfuse.h").read_text()
    not_in_ffmpeg = {"none", "bgrf32", "bgraf32", "rgb210", "rgb210_unrotated", "surface_rgba", "surface_f32"}
    not_in_ffmpeg |= {"bgrf16", "gbrpbf16", "rgbbf16", "bgrbf16", "graybf16"}
    same(set(LAYOUTS) | not_in_ffmpeg, {name.lower() for name in re.findall(r"PIXFUSE_FORMAT_(\w+)", header)})


# The first of each holds the same samples as the others.
FAMILIES = [
    "yuv420p nv12 nv21",
    "yuv422p nv16 yuyv422 uyvy422 yvyu422",
    "yuv444p nv24",
    "yuv420p10 p010",
    "yuv420p12 p012",
    "yuv420p16 p016",
    "yuv422p10 p210 y210",
    "yuv422p12 p212",
    "yuv422p16 p216",
    "yuv444p10 p410 yuv444p10msb",
    "yuv444p12 yuv444p12msb",
    "yuv444p16 p416",
    "gbrp rgb24 bgr24 rgb0 bgr0 0rgb 0bgr",
    "gbrap rgba bgra argb abgr",
    "gbrp10 x2rgb10 x2bgr10 gbrp10msb",
    "gbrp12 gbrp12msb",
    "gbrp16 rgb48 bgr48",
    "rgba64 bgra64",
    "gbrpf32 rgbf32",
    "gbrapf32 rgbaf32",
]
# swscale cannot write the floats, and is not lossless for the others.
NOT_BY_SWSCALE = {"rgbf32", "rgbaf32", "gbrp10msb", "gbrp12msb", "bgra64"}
if fate.release() < 8:
    NOT_BY_SWSCALE |= {"gbrap", "x2rgb10", "x2bgr10"}


def layouts_agree(family):
    first, *others = [name for name in family if fate.has_format(name)]
    pairs = [pair for other in others for pair in ((first, other), (other, first))]
    if not pairs:
        raise fate.Skip(f"this FFmpeg has no {family[1]}")
    ours = fate.run_together([Job(Picture.test(a), f"scale_cuda=format={b}", b) for a, b in pairs])
    for (a, b), data in zip(pairs, ours):
        same(data, Picture.test(b).data, f"{a} as {b}")
        if not {a, b} & NOT_BY_SWSCALE:
            theirs = fate.run(Job(Picture.test(a), "scale=flags=bitexact+accurate_rnd", b, on_gpu=False))
            same(data, theirs.picture.data, f"{a} as {b}, beside swscale's,")


for names in FAMILIES:
    fate.add(f"layout.{names.split()[0]}", layouts_agree, names.split())
