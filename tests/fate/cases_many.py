"""multiscale_cuda and xstack_cuda, with scale_cuda and the CPU's xstack as witnesses, and the recorded transform."""

import re
import tempfile
from pathlib import Path

import fate
from fate import Job, near, refused, run, run_graph, run_together, same, test
from pictures import Picture

BT709 = "setparams=colorspace=bt709:range=tv"
PQ = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084"


def stream(format, count=3, width=96, height=54):
    return [Picture.test(format, width, height, frame=frame) for frame in range(count)]


def ladder(frames, filters, formats, before="null", limits=None):
    """Gives each output's bytes, and the log."""
    pads = [f"[o{i}]" for i in range(len(formats))]
    graph = f"{before},hwupload,{filters}{''.join(pads)}"
    graph += "".join(f";{pad}hwdownload,format={format}[m{i}]" for i, (pad, format) in enumerate(zip(pads, formats)))
    with tempfile.TemporaryDirectory() as folder:
        outputs = []
        for i, limit in enumerate(limits or [99] * len(formats)):
            outputs += ["-map", f"[m{i}]", "-frames:v", limit, "-fps_mode", "passthrough", "-f", "rawvideo", i]
        inputs = Job(frames, "").input(Path(folder, "in"))
        done = fate.ffmpeg(*fate.DEVICE, *inputs, "-filter_complex", graph, *outputs, cwd=folder)
        return [Path(folder, str(i)).read_bytes() for i in range(len(formats))], done.stderr


def like_scale_cuda(format, options, out_format, before):
    frames, sizes = stream(format), ["64x36", "96x54", "-2x20", "130x70"]
    got, _ = ladder(frames, f"multiscale_cuda=sizes={'|'.join(sizes)}{options}", [out_format] * 4, before)
    jobs = [Job(frames, f"scale_cuda={size.replace('x', ':')}{options}", out_format, before) for size in sizes]
    for size, ours, theirs in zip(sizes, got, run_together(jobs)):
        assert ours and ours == theirs, f"{size} differs from scale_cuda's"


for label, case in {
    "plain": ("nv12", "", "nv12", "null"),
    "options": ("yuv420p", ":interp_algo=lanczos:format=bgra:rotate=90:fit_mode=contain:fillcolor=red", "bgra", BT709),
    "moving_crop": ("nv12", ":crop_w=60:crop_x=n*3.5", "nv12", "null"),
    "hdr": ("p010", ":format=nv12:peak_detect=1", "nv12", PQ),
    "deint": ("nv12", ":deint=bwdif", "nv12", "setfield=tff"),
}.items():
    fate.add(f"many.multiscale_{label}", like_scale_cuda, *case)


@test
def multiscale_goes_on_when_an_output_closes():
    frames = stream("nv12", 12)
    for options in "", ":deint=yadif":
        got, _ = ladder(frames, f"multiscale_cuda=32x18|48x28|16x10{options}", ["nv12"] * 3, limits=[1, 99, 5])
        same([len(data) for data in got], [32 * 27, 12 * 48 * 42, 5 * 16 * 15])
        same(got[1], run_together([Job(frames, "scale_cuda=48:28")])[0])


@test
def multiscale_takes_commands_and_warns_once():
    frames, command = stream("nv12"), "sendcmd=c=0.03 {} crop_x 30"
    got, log = ladder(
        frames, "multiscale_cuda=32x18|48x28:crop_w=40:mean=1", ["nv12"] * 2, command.format("multiscale_cuda")
    )
    same(got[1], run_together([Job(frames, "scale_cuda=48:28:crop_w=40", before=command.format("scale_cuda"))])[0])
    same(log.count("mean, std and out_float_range do nothing"), 1)


for label, (options, part) in {
    "no_sizes": ("", "Give a size for each output"),
    "a_word": ("=sizes=64x36|big", "Cannot add the size 'big'"),
    "zero": ("=sizes=0x36", "Cannot add the size '0x36'"),
    "too_many": ("=sizes=" + "|".join(["8x8"] * 33), "takes up to 32"),
    "too_large": ("=sizes=40000x2", "cannot be made"),
}.items():
    fate.add(f"many.multiscale_refuses_{label}", refused, Job(Picture.test("nv12"), "multiscale_cuda" + options), part)


def stack(sources, options, format, befores=None):
    chains = [f"[{i}]{before},hwupload[t{i}];" for i, before in enumerate(befores or ["null"] * len(sources))]
    pads = "".join(f"[t{i}]" for i in range(len(sources)))
    return run_graph(sources, f"{''.join(chains)}{pads}xstack_cuda{options},hwdownload,format={format}", format)


def like_the_cpu(format, sizes, options, lengths=None):
    sources = [
        [Picture.test(format, *size, frame=5 * i + n) for n in range((lengths or [2] * 9)[i])]
        for i, size in enumerate(sizes)
    ]
    pads = "".join(f"[{i}]" for i in range(len(sizes)))
    got, wanted = stack(sources, options, format), run_graph(sources, f"{pads}xstack{options}", format)
    same(got.frames, wanted.frames)
    same(got.shown("pts_time"), wanted.shown("pts_time"))


for label, case in {
    "two": ("yuv420p", [(32, 18)] * 2, ""),
    "grid": ("nv12", [(34, 18)] * 6, "=grid=3x2"),
    "layout": ("yuv420p10", [(32, 18), (16, 10), (16, 8)], "=inputs=3:layout=0_0|w0_0|w0_h1"),
    "gaps": ("rgba", [(31, 17), (9, 5)], "=layout=3_1|w0+8_h0+1:fill=orange"),
    "overlap": ("yuv444p", [(32, 18), (16, 10)], "=layout=0_0|4_4"),
    "longest": ("nv12", [(16, 10)] * 2, "=shortest=0", [2, 4]),
    "shortest": ("nv12", [(16, 10)] * 2, "=shortest=1", [4, 2]),
}.items():
    fate.add(f"many.xstack_{label}", like_the_cpu, *case)


@test
def xstack_converts_each_input_to_the_first():
    sources = [
        Picture.test("nv12", 64, 36),
        Picture.test("bgra", 50, 40),
        Picture.test("p010", 96, 54),
        Picture.test("yuv422p", 20, 20),
    ]
    befores = [BT709, "null", PQ, "setparams=range=pc"]
    got = stack(sources, "=grid=2x2:grid_tile_size=32x18", "nv12", befores)
    same(got.shown("color_space")[-1], "bt709")
    options = "scale_cuda=32:18:format=nv12:out_color_matrix=bt709:out_range=tv:out_transfer=bt709:out_primaries=bt709"
    for i, (source, before) in enumerate(zip(sources, befores)):
        wanted = run(Job(source, options, "nv12", before)).picture
        for channel, sub in ("Y", 1), ("U", 2), ("V", 2):
            x, y = i % 2 * 32 // sub, i // 2 * 18 // sub
            tile = [row[x : x + 32 // sub] for row in got.picture.rows(channel)[y : y + 18 // sub]]
            same(tile, wanted.rows(channel), f"{channel} of tile {i}")


@test
def xstack_letterboxes_and_fills_in_the_outputs_colours():
    sources = [Picture.flat("p010", 16, 16, Y=300, U=512, V=512), Picture.flat("nv12", 16, 8, Y=235, U=128, V=128)]
    got = stack(sources, "=layout=0_0|w0+4_0_16x16:fit_mode=contain:fill=white", "p010", [PQ, BT709]).picture.rows("Y")
    same(got[8][:16], [300] * 16)
    near(got[8][16:] + got[0][16:], 573, 1, "SDR white, at 203 nits")


def stack_refused(options, part, size=(32, 18)):
    refused(Job(Picture.test("nv12", *size), "split,xstack_cuda" + options), part)


for label, case in {
    "both": ("=layout=0_0|w0_0:grid=2x1", "cannot go with grid"),
    "a_short_layout": ("=layout=0_0", "The layout has 1 places, and inputs is 2"),
    "a_word": ("=layout=0_0|wide_0", "layout of input 1"),
    "a_missing_tile": ("=layout=0_h2|w0_0", "layout of input 0"),
    "a_negative_place": ("=layout=0_0|-4_0", "layout of input 1"),
    "a_bad_size": ("=layout=0_0|w0_0_12", "layout of input 1"),
    "an_odd_place": ("", "whole 2x2 block", (33, 18)),
    "a_huge_stack": ("=grid_tile_size=20000x16", "at most 32768"),
    "another_count": ("=inputs=3:grid=2x1", "another number of tiles"),
    "a_bad_fill": ("=fill=blurple", "blurple'"),
}.items():
    fate.add(f"many.xstack_refuses_{label}", stack_refused, *case)


def transform_after(filters):
    log = run(Job(Picture.test("nv12", 96, 54), filters + ",metadata=print")).log
    return [float(word) for line in re.findall(r"lavfi\.scale_cuda\.transform=(.*)", log) for word in line.split()]


@test
def the_transform_is_recorded():
    same(transform_after("scale_cuda"), [1, 0, 0, 0, 1, 0, 96, 54, 96, 54])
    same(transform_after("colorspace_cuda=pc"), [])
    near(transform_after("scale_cuda=48:48:fit_mode=contain"), [0.5, 0, 0, 0, 28 / 54, 10, 96, 54, 48, 48], 1e-8)
    near(transform_after("scale_cuda=crop_x=6:crop_w=40:rotate=90"), [0, -1, 54, 1, 0, -6, 96, 54, 54, 40], 1e-8)


@test
def transforms_are_joined():
    joined = transform_after("crop=80:40:8:4,scale_cuda=40:20,pad_cuda=40:40:0:10,transpose_cuda=clock,scale_cuda")
    near(joined, [0, -0.5, 32, 0.5, 0, -4, 96, 54, 40, 40], 1e-8)
    # A filter that knows nothing of the key has changed the size, so the earlier transform no longer holds.
    apart = transform_after("scale_cuda=48:28,hwdownload,format=nv12,crop=24:14,hwupload,scale_cuda=48:28")
    same(apart, [2, 0, 0, 0, 2, 0, 24, 14, 48, 28])
