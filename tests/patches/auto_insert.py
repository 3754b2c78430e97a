"""The optional patch: what FFmpeg inserts equals what a user would have typed."""

from harness import ON_EMULATOR, Skip, case, convert, ffmpeg, frames, pngs, refused, same, succeeded

MD5 = "-f framemd5"
TAGGED = "setparams=colorspace=bt470bg:range=tv,format=color_spaces=bt470bg:color_ranges=tv,hwupload"


def inserts(fmt, graph, options, typed):
    inserted = convert(fmt, "64x48", graph, *f"{options} {MD5}".split(), auto=True)
    codec = options.partition("-c:v")[2].split()[:1] or ["rawvideo"]
    same(frames(inserted), frames(convert(fmt, "64x48", f"{graph},{typed}", "-c:v", *codec, *MD5.split(), auto=True)))


def then(scale, fmt):
    return f"scale_cuda={scale}format={fmt},hwdownload,format={fmt}"


for name, *arguments in [
    ("pix_fmt", "nv12", "hwupload", "-pix_fmt p010le", then("", "p010le")),
    ("size", "nv12", "format=nv12,hwupload", "-s 32x20", then("32:20:", "nv12")),
    ("size-and-pix_fmt", "nv12", "hwupload_cuda", "-s 33x21 -pix_fmt bgra", then("33:21:", "bgra")),
    ("after-a-filter", "nv12", "hwupload,scale_cuda=format=yuv444p", "-s 32x20", then("32:20:", "yuv444p")),
    ("encoder's-format", "nv12", "hwupload", "-c:v png", then("", "rgb24")),
    ("encoder's-format-keeps-depth", "p010le", "hwupload", "-c:v ffv1", then("", "yuv420p10le")),
    (
        "format-that-only-the-cpu-writes",
        "yuv420p",
        "hwupload",
        "-pix_fmt yuv420p10be",
        then("", "yuv420p10le") + ",format=yuv420p10be",
    ),
    ("after-crop", "nv12", "hwupload,crop=32:16", "-pix_fmt nv12", then("", "nv12")),
    ("matrix", "nv12", TAGGED, "-pix_fmt nv12 -colorspace bt709", then("out_color_matrix=bt709:", "nv12")),
]:
    case(f"inserted-{name}", *arguments)(inserts)


def link_is_mended(wanted, option):
    down = "hwdownload,format=nv12"
    inserted = convert("nv12", "64x48", f"{TAGGED},format=pix_fmts=cuda:{wanted},{down}", auto=True)
    same(frames(inserted), frames(convert("nv12", "64x48", f"{TAGGED},scale_cuda={option},{down}", auto=True)))
    assert frames(inserted) != frames(convert("nv12", "64x48", "null")), "nothing was converted"


case("inserted-on-a-link-matrix", "color_spaces=bt709", "out_color_matrix=bt709")(link_is_mended)
case("inserted-on-a-link-range", "color_ranges=pc", "out_range=pc")(link_is_mended)


@case("an-encoder-of-cuda-frames-gets-no-download")
def stays_on_the_gpu():
    # The graph is built before the encoder opens, so this needs no NVENC.
    options = "-v verbose -c:v hevc_nvenc -s 256x144 -pix_fmt p010le -f null"
    log = convert("nv12", "64x48", "hwupload", *options.split(), auto=True).stderr
    assert "auto_scale_cuda_out" in log and "p010" in log.partition("auto_scale_cuda_out")[2], log
    assert "hwdownload" not in log, log


def keeps_its_size(options, size):
    command = f"-f image2pipe -i - -vf hwupload_cuda {options} -pix_fmt rgb24 -f rawvideo -"
    done = succeeded(ffmpeg(*command.split(), stdin=pngs("32x32", "48x16", "8x8")))
    same(len(done.stdout), 3 * 3 * size)


case("size-holds-when-the-input-changes", "-s 20x10", 20 * 10)(keeps_its_size)
case("first-size-holds-when-the-input-changes", "", 32 * 32)(keeps_its_size)


def inserts_nothing(graph, options):
    log = succeeded(convert("nv12", "64x48", graph, "-v", "debug", *options.split(), auto=True)).stderr
    assert "auto_scale_cuda" not in log and "auto_hwdownload" not in log, log


case("nothing-for-software-frames", "null", f"-s 32x20 -pix_fmt rgb24 {MD5}")(inserts_nothing)
case("nothing-after-a-download", "hwupload,hwdownload,format=nv12", f"-s 32x20 -pix_fmt rgb24 {MD5}")(inserts_nothing)
case("nothing-for-the-null-muxer", "hwupload", "-f null")(inserts_nothing)


@case("nothing-when-conversions-are-off")
def conversions_off():
    refused(convert("nv12", "64x48", "hwupload", "-pix_fmt", "p010le", *MD5.split()), "conversion is disabled")


def transfers(fmt, graph, typed, uploads, downloads, options=""):
    done = convert(fmt, "64x48", graph, *f"{options} {MD5}".split(), auto=True)
    same(frames(done), frames(convert(fmt, "64x48", typed, *f"{options} {MD5}".split(), auto=True)))
    same((done.stderr.count("Uploading the frames"), done.stderr.count("Downloading the frames")), (uploads, downloads))


SMALL = "scale_cuda=32:20"
for name, *arguments in [
    ("upload", "yuv420p", f"fps=25,{SMALL}", f"hwupload,{SMALL}", 1, 0),
    ("upload-of-a-format-that-nvdec-lacks", "yuv422p10le", SMALL, f"hwupload,{SMALL}", 1, 0),
    ("upload-of-a-palette", "pal8", SMALL, f"hwupload,{SMALL}", 1, 0),
    (
        "uploads-share-a-device",
        "nv12",
        "split[a][b];[b]hflip[c];[a]vflip[d];[c][d]xstack_cuda",
        "split[a][b];[b]hflip,hwupload[c];[a]vflip,hwupload[d];[c][d]xstack_cuda",
        2,
        0,
    ),
    ("download", "nv12", f"hwupload,{SMALL},hflip", f"hwupload,{SMALL},hwdownload,hflip", 0, 1),
    ("download-and-size", "nv12", "hwupload,hflip", "hflip", 0, 1, "-s 32x20 -pix_fmt rgb24"),
    ("download-after-crop", "nv12", "hwupload,crop=32:16,hflip", "crop=32:16,hflip", 0, 1),
    ("download-in-another-format", "nv12", "hwupload,format=rgb24", "hwupload," + then("", "rgb24"), 0, 1),
    ("there-and-back", "nv12", f"transpose_cuda,hflip,{SMALL}", f"transpose,hflip,hwupload,{SMALL}", 2, 1),
    ("no-transfer-where-none-is-needed", "nv12", "hwupload,fps=25,hwdownload,hflip", "hflip", 0, 0),
]:
    case(f"inserted-{name}", *arguments)(transfers)


@case("an-upload-takes-the-decoders-device")
def decoders_device():
    if not ON_EMULATOR:
        raise Skip("needs the emulator")
    command = f"-hwaccel cuda -hwaccel_output_format cuda -f image2pipe -i - -vf {SMALL} {MD5} -".split()
    picture = pngs("64x48")
    assert "Uploading" in succeeded(ffmpeg(*command, stdin=picture, FAIL="cuCtxCreate:2")).stderr
    refused(ffmpeg(*command, stdin=picture, FAIL="cuCtxCreate:1"), "cuCtxCreate")
