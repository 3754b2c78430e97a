"""transpose_cuda, pad_cuda and colorspace_cuda, with FFmpeg's software filters as their witnesses."""

import fate
from cursor_inputs import BLACK, RED, block, metadata, pixels, rectangle
from fate import Job, near, refused, run, same, test
from pictures import Picture

FILM = "setparams=colorspace=bt709:range=tv"
ON_CPU = {name: f"transpose={name}" for name in ("cclock_flip", "clock", "cclock", "clock_flip")}
ON_CPU |= {"reversal": "hflip,vflip", "hflip": "hflip", "vflip": "vflip"}


def like_the_cpu(picture, ours, theirs, before="setsar=4/3"):
    got, wanted = run(Job(picture, ours, before=before)), run(Job(picture, theirs, before=before, on_gpu=False))
    same(got.picture, wanted.picture)
    for key in ("sar", "color_range", "color_space"):
        same(got.shown(key), wanted.shown(key), key)


for direction, filters in ON_CPU.items():
    fate.add(
        f"small_filters.transpose_{direction}",
        like_the_cpu,
        Picture.test("nv12"),
        f"transpose_cuda={direction}",
        filters,
    )
for format in ("p010", "yuva420p", "yuv444p16", "bgra", "rgb24", "gbrpf32"):
    fate.add(
        f"small_filters.transpose_{format}",
        like_the_cpu,
        Picture.test(format),
        "transpose_cuda=dir=1",
        "transpose=1",
        "setparams=range=pc",
    )
for shape in ("landscape", "portrait"):
    options = f"=clock:passthrough={shape}"
    fate.add(
        f"small_filters.transpose_passes_{shape}",
        like_the_cpu,
        Picture.test("nv12"),
        "transpose_cuda" + options,
        "transpose" + options,
    )

for label, (format, options) in {
    "centred": ("yuv420p", "64:40:(ow-iw)/2:(oh-ih)/2"),
    "negative_is_centred": ("nv12", "w=iw+20:h=0:x=-1:y=-1"),
    "odd_position": ("yuv420p", "50:30:5:3"),
    "width_from_height": ("yuv420p", "2*oh:ih+8:y:hsub"),
    "aspect": ("yuv444p", "aspect=1:x=-1:y=-1"),
    "colour": ("rgba", "41:25:3:1:orange@0.5"),
    "no_border": ("nv12", "iw:ih"),
}.items():
    fate.add(f"small_filters.pad_{label}", like_the_cpu, Picture.test(format), f"pad_cuda={options}", f"pad={options}")


@test
def pad_keeps_all_of_an_odd_picture():
    source = Picture.test("yuv420p", 35, 21)
    got = run(Job(source, "pad_cuda=ceil(iw/2)*2+2:ceil(ih/2)*2")).picture
    same(got.rows("Y"), [row + [16] * 3 for row in source.rows("Y")] + [[16] * 38])
    same(got.rows("U"), [row + [128] for row in source.rows("U")])


@test
def pad_takes_its_colour_from_the_tags():
    source = Picture.flat("p010", 8, 8, Y=64, U=512, V=512)
    hdr = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084"
    for tags, colour, luma in (
        (FILM, "red", 250),
        ("setparams=colorspace=bt470bg:range=pc", "red", 306),
        (hdr, "white", 573),
    ):
        same(run(Job(source, f"pad_cuda=16:8:color={colour}", before=tags)).picture.rows("Y")[0][-1], luma, tags)


@test
def colorspace_converts_and_tags_the_range():
    source = Picture.flat("p010", 8, 8, Y=940, U=64, V=512)
    result = run(Job(source, "colorspace_cuda=range=pc", before=FILM))
    same(result.shown("color_range") + result.shown("color_space"), ["pc", "bt709"])
    for channel, value in (("Y", 1023), ("U", 0.5), ("V", 512)):
        near(result.picture.samples(channel), value, 0.5, channel)
    picture = Picture.test("nv12")
    same(run(Job(picture, "colorspace_cuda=range=tv")).picture, picture, "an untagged picture")
    assert "range does nothing for bgra" in run(Job(Picture.test("bgra"), "colorspace_cuda=pc")).log


@test
def the_cursor_moves_with_the_picture():
    before = metadata(x=4, y=2, **block(RED, 2, 1))
    for filters, wanted in (
        ("transpose_cuda=clock", rectangle(RED, 21, 4, 1, 2)),
        ("pad_cuda=40:30:6:4", rectangle(RED, 10, 6, 2, 1)),
    ):
        same(pixels(run(Job(BLACK, filters + ",overlay_cursor_cuda", before=before)).picture), wanted, filters)


@test
def messages():
    picture = Picture.test("nv12")
    refused(Job(picture, "pad_cuda=30:40"), "Cannot pad 36x22 to 30x40")
    refused(Job(picture, "pad_cuda=w=NAN"), "Cannot pad 36x22 to nanx22")
    refused(Job(picture, "pad_cuda=w=1e9"), "Cannot pad", "32768")
    refused(Job(picture, "pad_cuda=x=left"), "Cannot parse x='left'")
    refused(Job(picture, "colorspace_cuda"), "Set range to tv or pc")
