"""The uploads, downloads and conversions that FFmpeg adds by itself lose nothing."""

import struct
import tempfile
from pathlib import Path

import fate
import h264
from fate import DEVICE, Job, ffmpeg, near, refused, run, same, test
from pictures import LAYOUTS, Picture

ORANGE = Picture.flat("yuv420p", 64, 32, Y=100, U=90, V=170)


def through_file(source, filters, name, read_as, *options, size=(32, 16)):
    """Encodes the filters' CUDA frames with no word about formats, and decodes the file on the CPU."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = Job(source, "").input(Path(folder, "in"))
        ffmpeg(*DEVICE, *inputs, "-vf", filters, *options, name, cwd=folder, convert=True)
        exact = ["-sws_flags", "accurate_rnd+full_chroma_int"]
        done = ffmpeg("-i", name, *exact, "-pix_fmt", read_as, "-f", "rawvideo", "-", cwd=folder, convert=True)
    return Picture(read_as, *size, done.stdout)


def has_colour(picture, within, **values):
    for channel, value in values.items():
        near(picture.samples(channel), value, within, channel)


@test
def gif_keeps_colour():
    """Its palette is coarse and dithered, so only the mean is right."""
    picture = through_file(ORANGE, "hwupload,scale_cuda=32:16", "out.gif", "rgb24")
    near([sum(picture.samples(channel)) / (32 * 16) for channel in "RGB"], [165, 79, 21], 12, "the mean")


@test
def prores_keeps_alpha():
    source = Picture.flat("rgba", 64, 32, R=165, G=79, B=21, A=128)
    options = ["-c:v", "prores_ks", "-profile:v", "4444"]
    picture = through_file(source, "hwupload,scale_cuda=32:16", "out.mov", "rgba", *options)
    has_colour(picture, 1, R=165, G=79, B=21, A=128)


def png_keeps_depth(format):
    source = Picture.make(format, 32, 16, lambda channel, x, y: 1000 + x + 32 * y)
    same(through_file(source, "hwupload,scale_cuda", "out.png", format), source)


for name in ("gray16", "rgb48", "rgba64"):
    fate.add(f"transfers.png_keeps_{name}", png_keeps_depth, name)


def y4m_takes_the_picture(filters):
    has_colour(through_file(ORANGE, filters, "out.y4m", "yuv420p"), 0, Y=100, U=90, V=170)


fate.add("transfers.y4m", y4m_takes_the_picture, "hwupload,scale_cuda=32:16")
fate.add("transfers.y4m_from_nv12", y4m_takes_the_picture, "hwupload,scale_cuda=32:16:format=nv12")


def jpeg_is_bt601(source, filters):
    has_colour(through_file(source, filters, "out.jpg", "rgb24", "-q:v", "1"), 2, R=20, G=200, B=40)


GREEN = Picture.flat("rgb24", 64, 32, R=20, G=200, B=40)
for label, arguments in {
    "rgb": (GREEN, "hwupload,scale_cuda=32:16"),
    "a_typed_download": (GREEN, "hwupload,scale_cuda=32:16:format=yuvj420p,hwdownload,format=yuvj420p"),
    "bt709": (
        Picture.flat("nv12", 64, 32, Y=145, U=76, V=56),
        "setparams=colorspace=bt709:range=tv,hwupload,scale_cuda=32:16",
    ),
}.items():
    fate.add(f"transfers.jpeg_from_{label}", jpeg_is_bt601, *arguments)


def raw(source, filters, *options, convert=True):
    with tempfile.TemporaryDirectory() as folder:
        inputs = Job(source, "").input(Path(folder, "in"))
        return ffmpeg(*DEVICE, *inputs, "-vf", filters, *options, "-f", "rawvideo", "-", convert=convert).stdout


@test
def download_in_another_format():
    for before in ("", "scale_cuda,"):
        picture = Picture("rgba", 64, 32, raw(ORANGE, f"hwupload,{before}hwdownload,format=rgba"))
        has_colour(picture, 0, R=165, G=79, B=21, A=255)


@test
def download_in_a_format_that_only_the_cpu_writes():
    same(raw(ORANGE, "hwupload,hwdownload,format=rgb565"), raw(ORANGE, "format=rgb565"))
    same(raw(ORANGE, "hwupload,hwdownload,format=yuv440p"), raw(ORANGE, "format=yuv440p"))


@test
def bare_download_gives_what_the_frames_hold():
    for convert in (True, False):
        same(raw(ORANGE, "hwupload,hwdownload", convert=convert), ORANGE.data)
    nv12 = Picture.flat("nv12", 64, 32, Y=100, U=90, V=170)
    same(raw(ORANGE, "hwupload,scale_cuda=format=nv12,null,hwdownload,hflip"), nv12.data)
    same(raw(GREEN, "hwupload,scale_cuda,hwdownload"), GREEN.data)


@test
def download_without_conversions_names_the_way_out():
    refused(Job(ORANGE, "null", "rgba"), "hold yuv420p", "scale_cuda=format=rgba")


@test
def each_branch_gets_its_own_format():
    graph = "hwupload,scale_cuda,split[a][b];[a]hwdownload,format=rgb0,nullsink;[b]hwdownload,format=rgb24"
    same(raw(GREEN, graph), GREEN.data)


@test
def values_beyond_white_are_uploaded():
    source = Picture.flat("yuva444p12", 16, 16, Y=4000, U=2048, V=2048, A=4095)
    result = run(Job(source, "scale_cuda=format=yuv444p10le", "yuv444p10"), convert=True)
    has_colour(result.picture, 0, Y=1000, U=512, V=512)

    if fate.has_format("gbrapf16"):
        source = Picture.flat("gbrapf16", 16, 16, R=4, G=2, B=0.5, A=1)
        result = run(Job(source, "scale_cuda=format=gbrapf32le", "gbrapf32"), convert=True)
        has_colour(result.picture, 0, R=4, G=2, B=0.5, A=1)


# Formats that scale_cuda lacks, and the nearest that it has which loses nothing.
CARRIERS = {
    "yuv420p9le": "yuv420p10",
    "yuv444p14le": "yuv444p16",
    "yuv422p10be": "yuv422p10",
    "yuva444p12be": "yuva444p12",
    "yuva420p9le": "yuva420p10",
    "yuv411p": "yuv422p",
    "yuv440p10le": "yuv444p10",
    "yuv410p": "yuv420p",
    "ayuv64le": "yuva444p16",
    "vuya": "yuva444p",
    "xv36le": "yuv444p12",
    "gbrp14le": "gbrp16",
    "rgba64be": "rgba64",
    "gray14le": "gray16",
    "gray16be": "gray16",
    "ya8": "rgba",
    "ya16le": "rgba64",
    "rgb565le": "rgb24",
}


def is_carried(foreign, carrier):
    """The pattern has values beyond limited range, and alpha. What the CPU makes of it must arrive unchanged."""
    if foreign == "yuv410p" and fate.release() < 9:
        raise fate.Skip("this release's swscale gives other chroma for it on every run")
    source, before = Picture.test(carrier, 32, 16), f"format={foreign}"
    got = raw(source, f"{before},hwupload,scale_cuda=format={carrier},hwdownload,format={carrier}")
    same(got, raw(source, f"{before},format={carrier}"))
    same(
        raw(source, f"{before},hwupload,scale_cuda", "-pix_fmt", foreign),
        raw(source, f"{before},scale,format={carrier},{before}"),
    )


for names in CARRIERS.items():
    fate.add(f"transfers.carried_{names[0]}", is_carried, *names)


def is_repacked(foreign, code, samples, wanted):
    """swscale would clip these floats, and demosaic the Bayer picture."""
    if not fate.has_format(foreign) or not fate.has_format(wanted.format):
        raise fate.Skip(f"this FFmpeg has no {foreign}")
    data = struct.pack(f"{'>' if foreign.endswith('be') else '<'}{len(samples)}{code}", *samples)
    same(raw(Picture(foreign, 16, 16, data), f"hwupload,scale_cuda=format={wanted.format}"), wanted.data)


BRIGHT = Picture.flat("gbrpf32", 16, 16, R=4, G=2, B=-0.5)
for arguments in (
    ("gbrpf32be", "f", [2] * 256 + [-0.5] * 256 + [4] * 256, BRIGHT),
    ("rgbf32be", "f", [4, 2, -0.5] * 256, BRIGHT),
    ("rgbaf16be", "e", [4, 2, -0.5, 1] * 256, BRIGHT),
    ("yaf32le", "f", [4, 0.5] * 256, Picture.flat("gbrapf32", 16, 16, R=4, G=4, B=4, A=0.5)),
    (
        "bayer_rggb16be",
        "H",
        ([1000, 2000] * 8 + [2000, 3000] * 8) * 8,
        Picture.flat("rgb48", 16, 16, R=1000, G=2000, B=3000),
    ),
):
    fate.add(f"transfers.repacked_{arguments[0]}", is_repacked, *arguments)


@test
def big_endian_floats_are_downloaded_whole():
    data = raw(BRIGHT, "hwupload,scale_cuda", "-pix_fmt", "gbrpf32be")
    same(struct.unpack(">768f", data)[::256], (2, -0.5, 4))


@test
def every_format_comes_back_as_it_went():
    names = [name for name in LAYOUTS if fate.has_format(name) and not name.startswith("bayer")]
    with tempfile.TemporaryDirectory() as folder:
        inputs = [word for name in names for word in Job(Picture.test(name), "").input(Path(folder, name))]
        graph = ";".join(f"[{i}:v]hwupload,scale_cuda[out{i}]" for i in range(len(names)))
        outputs = [word for i in range(len(names)) for word in ("-map", f"[out{i}]", "-f", "rawvideo", f"out{i}")]
        ffmpeg(*DEVICE, *inputs, "-filter_complex", graph, *outputs, cwd=folder, convert=True)
        same(
            [name for i, name in enumerate(names) if Path(folder, f"out{i}").read_bytes() != Picture.test(name).data],
            [],
        )


def follows_a_stream_that_grows(filters):
    sizes = [(64, 32), (128, 64), (48, 96), (64, 32)]
    pictures = [Picture.test("yuv420p", *size) for size in sizes]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.h264").write_bytes(b"".join(h264.stream([picture]) for picture in pictures))
        inputs = ["-reinit_filter", "0", "-i", "in.h264", "-fps_mode", "passthrough"]
        graph = f"{filters},scale_cuda=32:16,hwdownload,format=yuv420p"
        got = ffmpeg(*DEVICE, *inputs, "-vf", graph, "-f", "rawvideo", "-", cwd=folder).stdout
    same(got, b"".join(fate.run_together([Job(picture, "scale_cuda=32:16") for picture in pictures])))


for label, chain in {"hwupload": "hwupload", "hwupload_cuda": "hwupload_cuda,null"}.items():
    fate.add(f"transfers.{label}_follows_a_stream_that_grows", follows_a_stream_that_grows, chain)
