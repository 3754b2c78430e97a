"""H.264 in, NVDEC, NVENC, and FFmpeg's own scale_cuda beside ours."""

import re
import tempfile
from pathlib import Path

import fate
import h264
from fate import Job, ffmpeg, run, same, test
from pictures import Picture

NVDEC = ["-hwaccel", "cuda", "-hwaccel_output_format", "cuda"]
TAGS = "setparams=colorspace=bt709:range=tv"


def pictures(width, height, count):
    return [Picture.test("yuv420p", width, height, frame, period=7) for frame in range(count)]


@test
def generated_h264_decodes_exactly():
    source = pictures(70, 38, 2)
    with tempfile.TemporaryDirectory() as folder:
        h264.write_mp4(folder, source, repeats=20)
        decoded = ffmpeg("-i", "in.mp4", "-f", "rawvideo", "-", cwd=folder).stdout
    same(decoded, b"".join(picture.data * 21 for picture in source))


@test
def nvdec_to_png():
    """The decoder's surfaces have 1088 rows, of which the last 8 are 0."""
    fate.need_gpu()
    source = pictures(1920, 1080, 2)
    with tempfile.TemporaryDirectory() as folder:
        h264.write_mp4(folder, source)
        filters = "scale_cuda=1280:720:format=bgra,hwdownload,format=bgra"
        ffmpeg(*NVDEC, "-i", "in.mp4", "-vf", filters, "out%03d.png", cwd=folder, convert=True)
        written = ffmpeg("-i", "out%03d.png", "-pix_fmt", "bgra", "-f", "rawvideo", "-", cwd=folder, convert=True)
    wanted = run(Job(source, "scale_cuda=format=nv12,scale_cuda=1280:720:format=bgra", "bgra", TAGS))
    same(written.stdout, b"".join(frame.data for frame in wanted.frames))


@test
def nvdec_surfaces_outlast_a_deep_queue():
    """`reverse` keeps every frame, as a deep encoder queue does, and the decoder has at most 32 surfaces."""
    fate.need_gpu()
    source = pictures(320, 180, 4)
    for options in ("160:90", "passthrough=0"):
        with tempfile.TemporaryDirectory() as folder:
            h264.write_mp4(folder, source, repeats=24)
            decoder = [*NVDEC, "-hwaccel_flags", "+unsafe_output", "-threads", "1", "-i", "in.mp4"]
            filters = f"scale_cuda={options},reverse,hwdownload,format=nv12"
            got = ffmpeg(*decoder, "-vf", filters, "-fps_mode", "passthrough", "-f", "rawvideo", "-", cwd=folder)
        wanted = run(Job(source, f"scale_cuda=format=nv12,scale_cuda={options}", "nv12"))
        same(got.stdout, b"".join(frame.data * 25 for frame in reversed(wanted.frames)), options)


@test
def nvenc_encodes_the_output():
    fate.need_gpu()
    probe = ffmpeg(
        "-f", "lavfi", "-i", "color=s=256x256:d=0.1", "-c:v", "h264_nvenc", "-f", "null", "-", check=False, convert=True
    )
    if probe.returncode:
        raise fate.Skip("this GPU has no H.264 encoder")

    source = Picture.test("bgr0", 200, 120)
    wanted = run(Job(source, "scale_cuda=330:186:format=yuv420p", "yuv420p")).picture
    for format in ("nv12", "yuv420p"):
        with tempfile.TemporaryDirectory() as folder:
            inputs = [*fate.DEVICE, *Job(source, "").input(Path(folder, "in"))]
            encoder = ["-c:v", "h264_nvenc", "-rc", "constqp", "-qp", "1", "out.h264"]
            ffmpeg(*inputs, "-vf", f"hwupload,scale_cuda=330:186:format={format}", *encoder, cwd=folder)
            decoded = ffmpeg("-i", "out.h264", "-f", "rawvideo", "-", cwd=folder).stdout
        # At this quantiser a step is under one code, while a plane that is out of place is off by dozens.
        fate.near(list(decoded), list(wanted.data), 4, format)


# The input's format, the filters, and the output's format.
STOCK_LINES = [
    ("nv12", "hwupload,scale_cuda=128:72", "nv12"),
    ("nv12", "hwupload_cuda,scale_cuda=w=-2:h=50:format=yuv420p", "yuv420p"),
    ("nv12", "hwupload,scale_cuda", "nv12"),
    ("nv12", "hwupload,scale_cuda=iw:ih:nearest:nv12:0", "nv12"),
    ("nv12", "hwupload,scale_cuda=iw*2:ow/dar:lanczos", "nv12"),
    ("nv12", "hwupload,scale_cuda=100:100:force_original_aspect_ratio=decrease:force_divisible_by=4", "nv12"),
    ("nv12", "hwupload,fps=10,scale_cuda=64:48:bilinear,scale_cuda=format=p010le", "p010le"),
    ("p010le", "hwupload,scale_cuda=96:64:bicubic:yuv420p:param=0.5", "yuv420p"),
    ("yuv444p", "hwupload_cuda,scale_cuda=0:0:format=nv12", "nv12"),
    ("yuvj420p", "hwupload,scale_cuda=64:36", "yuv420p"),
    ("bgra", "hwupload,scale_cuda=64:36:format=rgba", "rgba"),
    ("rgb24", "hwupload,scale_cuda=64:36", "rgb0"),
]


@test
def stock_command_lines_give_the_same_stream():
    """One process has them all, since the driver takes many seconds to compile FFmpeg's own kernels."""
    fate.need_gpu()
    fate.need_filters("scale_cuda_stock")
    chains = [
        f"testsrc2=s=192x108:r=25:d=0.4,format={source},setsar=4/3,{filters.replace('scale_cuda', name)},hwdownload,format={result}"
        for source, filters, result in STOCK_LINES
        for name in ("scale_cuda", "scale_cuda_stock")
    ]
    graph = ";".join(f"{chain}[out{i}]" for i, chain in enumerate(chains))
    outputs = [word for i in range(len(chains)) for word in ("-map", f"[out{i}]", "-f", "framecrc", f"{i}.crc")]
    with tempfile.TemporaryDirectory() as folder:
        ffmpeg(*fate.DEVICE, "-filter_complex", graph, *outputs, cwd=folder, convert=True)
        streams = [re.sub(r", 0x\w+", "", Path(folder, f"{i}.crc").read_text()) for i in range(len(chains))]
    for (_, filters, _), ours, stock in zip(STOCK_LINES, streams[::2], streams[1::2]):
        assert "#sar" in ours and ours.count("\n0,") >= 4, f"{filters} gives {ours}"
        same(ours, stock, filters)
