"""The uploaders widen their lists only where no stock command line can tell."""

import re

from harness import ON_EMULATOR, UPLOADERS, case, convert, ffmpeg_formats, frames, refused, same, succeeded


def uploaded_as(fmt, graph):
    log = succeeded(convert(fmt, "16x16", graph, "-v", "verbose", "-f", "null", auto=True)).stderr
    return (re.findall(r"auto_scale.*-> .*?fmt:(\w+)", log) or [fmt])[0]


def uploads(fmt, graph, wanted):
    same(uploaded_as(fmt, graph), wanted)


def scale_cuda_gives_the_narrow_format(fmt, uploader):
    narrow = uploaded_as(fmt, uploader)
    frames(convert(fmt, "16x16", f"{uploader},scale_cuda,hwdownload,format={narrow}", auto=True))


def all_formats_keeps_the_format(uploader):
    graph = f"{uploader}=all_formats=1,scale_cuda=passthrough=0,hwdownload,format=rgb24"
    same(frames(convert("rgb24", "17x9", graph)), frames(convert("rgb24", "17x9", "null")))


for uploader in UPLOADERS:
    # NVENC relies on the first two.
    case(f"narrow-{uploader}-rgb24", "rgb24", uploader, "rgb0")(uploads)
    case(f"narrow-{uploader}-yuvj420p", "yuvj420p", uploader, "yuv420p")(uploads)
    case(f"narrow-{uploader}-not-directly-before", "rgb24", f"{uploader},null,scale_cuda", "rgb0")(uploads)
    case(f"wide-{uploader}-asked", "rgb24", f"{uploader}=all_formats=1", "rgb24")(uploads)
    for ours in ("scale_cuda", "tonemap_cuda", "overlay_cursor_cuda"):
        case(f"wide-{uploader}-before-{ours}", "x2rgb10le", f"{uploader},{ours}", "x2rgb10le")(uploads)
    case(f"all-formats-{uploader}", uploader)(all_formats_keeps_the_format)

    # Every format costs a compilation on a GPU.
    readable = [name for name, is_read in ffmpeg_formats().items() if is_read]
    for name in readable if ON_EMULATOR and uploader == "hwupload" else ("rgb24", "yuvj420p", "pal8", "p012le", "gray"):
        case(f"stock-format-{uploader}-{name}", name, uploader)(scale_cuda_gives_the_narrow_format)


@case("software-frames-are-refused-with-the-way-out")
def software_frames():
    done = convert("nv12", "16x16", "scale_cuda")
    refused(done, "nv12", "hwupload_cuda")
    assert "Impossible to convert" not in done.stderr, done.stderr
