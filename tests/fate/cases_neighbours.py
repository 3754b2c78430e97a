"""FFmpeg's own CUDA filters on our frames, which have no padding rows. The emulator cannot run their kernels."""

import re

import fate
from fate import Job, near, run, run_graph, same
from pictures import Picture

FILM = "setparams=colorspace=bt709:range=tv"
JPEG = "setparams=colorspace=bt470bg:range=pc"


def logo_over_an_edge(format, width, height, x, y, shared):
    fate.need_gpu()
    fate.need_filters("overlay_cuda_stock")
    film, logo = Picture.test(format, 96, 54), Picture.flat(format, 64, 64, Y=235, U=16, V=240)
    scaled = f"scale_cuda={width}:{height}:format={format}"
    # The other branch holds the frame, so that the filter must copy it.
    split = ",split[main][other];[other]reverse,nullsink" if shared else "[main]"
    graph = f"[0]hwupload,{scaled}{split};[1]hwupload[logo];[main][logo]overlay_cuda_stock={x}:{y}"
    got = run_graph([film, logo], f"{graph},hwdownload,format={format}", format).picture
    plain = run(Job(film, scaled)).picture

    same(len(got.data), len(plain.data), "the frame's size")
    for channel, value in (("Y", 235), ("U", 16), ("V", 240)):
        step = 1 if channel == "Y" else 2
        wanted = plain.rows(channel)
        for row in wanted[max(y, 0) // step : (y + 64) // step]:
            covered = slice(max(x, 0) // step, (x + 64) // step)
            row[covered] = [value] * len(row[covered])
        assert got.rows(channel) == wanted, f"{channel} differs"


for label, arguments in {
    "bottom": ("nv12", 1920, 1080, 100, 1050, False),
    "bottom_of_a_shared_frame": ("nv12", 1920, 1080, 100, 1050, True),
    "corner": ("yuv420p", 1024, 150, 1000, 120, False),
    "corner_of_an_odd_size": ("nv12", 511, 151, 480, 120, False),
    "top_left": ("yuv420p", 203, 101, -20, -30, False),
}.items():
    fate.add(f"neighbours.overlay_{label}", logo_over_an_edge, *arguments)


def keeps_a_flat_picture(filters, format, size, wanted, result_format=""):
    """The same filter on FFmpeg's padded frames is the witness, and compute-sanitizer sees what lands outside."""
    fate.need_gpu()
    fate.need_filters(re.match(r"\w+", filters)[0])
    source = [Picture.flat(format, 64, 32, Y=100, U=90, V=170)] * 3
    result = run(Job(source, f"scale_cuda={size},{filters}", result_format or format, FILM))
    for frame in result.frames:
        same(sorted(frame.size), sorted(map(int, size.split(":"))), "the size")
        for channel, value in wanted.items():
            near(frame.samples(channel), value, 1, channel)


SAME = {"Y": 100, "U": 90, "V": 170}
for layout, size in (("nv12", "1920:1080"), ("yuv420p", "511:151")):
    for chain, *rest in (
        ("colorspace_cuda_stock=range=pc", {"Y": 98, "U": 85, "V": 176}),
        ("bilateral_cuda", SAME),
        ("chromakey_cuda=blue", {**SAME, "A": 255}, "yuva420p"),
        ("yadif_cuda_stock", SAME),
        ("bwdif_cuda_stock", SAME),
        ("thumbnail_cuda=3", SAME),
        ("transpose_cuda_stock=clock", SAME),
    ):
        fate.add(f"neighbours.{chain.partition('=')[0]}_{layout}", keeps_a_flat_picture, chain, layout, size, *rest)


def padded(format, width, height):
    fate.need_gpu()
    fate.need_filters("pad_cuda_stock")
    source = Picture.flat(format, 64, 32, **SAME)
    got = run(Job(source, f"scale_cuda={width}:{height},pad_cuda_stock=iw+16:ih+8:16:8", before=FILM)).picture
    for channel, black, step in (("Y", 16, 1), ("U", 128, 2), ("V", 128, 2)):
        columns, rows = -(-width // step), -(-height // step)
        above = [[black] * (16 // step + columns)] * (8 // step)
        assert got.rows(channel) == above + [[black] * (16 // step) + [SAME[channel]] * columns] * rows, channel


fate.add("neighbours.pad_cuda_stock_nv12", padded, "nv12", 1920, 1080)
fate.add("neighbours.pad_cuda_stock_yuv420p", padded, "yuv420p", 511, 151)


def film_keeps_its_tags(logo_filters, logo_first):
    """The logo is orange in full-range BT.601, which is 96, 94, 168 in limited BT.709."""
    fate.need_filters("overlay_cuda_stock")
    film, logo = Picture.test("yuv420p", 64, 32), Picture.flat("yuv420p", 16, 16, Y=98, U=85, V=176)
    branches = [f"[0]{FILM},hwupload,scale_cuda@film[main]", f"[1]{JPEG},hwupload,{logo_filters}[logo]"]
    graph = ";".join(branches[:: -1 if logo_first else 1])
    graph += ";[main][logo]overlay_cuda_stock,hwdownload,format=yuv420p"
    result = run_graph([film, logo], graph, "yuv420p", ("-v", "verbose"), convert=True, check=fate.ON_GPU)

    # This much is decided before the filter loads its kernel.
    passed_on = re.findall(r"\[(\S*scale_cuda\S*) @ \w+\] w:.*passthrough", result.log)
    same(passed_on, ["scale_cuda@film"], "the filters that change nothing")
    if fate.ON_GPU:
        assert "color_range:tv color_space:bt709" in result.log, result.log[-600:]
        for channel, value, rows in (("Y", 96, 16), ("U", 94, 8), ("V", 168, 8)):
            same(result.picture.rows(channel)[rows:], film.rows(channel)[rows:], channel)
            near(result.picture.rows(channel)[0][:rows], value, 1, f"the logo's {channel}")


for label, arguments in {
    "logo_first": ("scale_cuda", True),
    "film_first": ("scale_cuda", False),
    "logo_unconverted": ("null", True),
}.items():
    fate.add(f"neighbours.film_keeps_its_tags_{label}", film_keeps_its_tags, *arguments)


@fate.test
def overlay_after_crop():
    fate.need_gpu()
    fate.need_filters("overlay_cuda_stock")
    sources = Picture.test("yuv420p", 64, 32), Picture.flat("yuv420p", 8, 8, Y=235, U=16, V=240)
    graph = "[0]hwupload,crop=32:16:16:8[main];[1]hwupload[logo];[main][logo]overlay_cuda_stock=W-w:0,hwdownload"
    on_cpu = "[0]crop=32:16:16:8[main];[main][1]overlay=W-w:0"
    same(*(run_graph(sources, each, "yuv420p", convert=True).picture for each in (graph, on_cpu)))
