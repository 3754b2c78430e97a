"""Sizes, SAR, crops, turns and bars, beside FFmpeg's software filters."""

import tempfile

import fate
import h264
from fate import Job, run, same, test
from pictures import Picture

SOURCE = Picture.test("yuv420p", 96, 54)
FULL = Picture.test("yuv444p", 40, 24)


def like_the_cpu(ours, theirs, before, source=SOURCE, pixels=False, **how):
    gpu = run(Job(source, ours, before=before), **how)
    cpu = run(Job(source, theirs, before=before, on_gpu=False), **how)
    same([frame.size for frame in gpu.frames], [frame.size for frame in cpu.frames], "the size")
    same(gpu.shown("sar"), cpu.shown("sar"), "SAR")
    if pixels:
        same(gpu.frames, cpu.frames, "the picture")
    return gpu


for label, size in {
    "plain": "64:40",
    "keep_aspect": "-1:31",
    "divisible": "50:-4",
    "zero": "0:20",
    "expressions": "oh*dar:ih/2",
    "subsampling": "trunc(35/hsub)*hsub:trunc(21/ovsub)*ohsub+vsub",
    "decrease": "40:40:force_original_aspect_ratio=decrease:force_divisible_by=2",
    "increase": "40:40:force_original_aspect_ratio=increase",
}.items():
    fate.add(f"geometry.size_{label}", like_the_cpu, f"scale_cuda={size}", f"scale={size}", "setsar=4/3")
fate.add("geometry.unknown_sar", like_the_cpu, "scale_cuda=64:20", "scale=64:20", "setsar=0")


def crop_first(crop, size):
    gpu = like_the_cpu(f"{crop},scale_cuda={size}", f"{crop},scale={size}", "setsar=4/3")
    same(gpu.picture, run(Job(SOURCE, f"scale_cuda={size}", before=crop)).picture, "the picture")


for label, filters in {
    "alone": ("crop=40:30:10:6", "iw:ih"),
    "keep_aspect": ("crop=54:54", "-2:36"),
    "back_to_full_size": ("crop=48:26:2:2", "96:54"),
    "odd": ("crop=41:31:11:7", "iw*2:ih*2"),
    "twice": ("crop=80:40:8:4,null,crop=40:20:6:2", "60:-2"),
}.items():
    fate.add(f"geometry.crop_{label}", crop_first, *filters)

for label, (ours, theirs) in {
    "90": ("rotate=90", "transpose=clock"),
    "180": ("rotate=180", "hflip,vflip"),
    "270": ("rotate=270", "transpose=cclock"),
    "hflip": ("hflip=1", "hflip"),
    "vflip": ("vflip=1", "vflip"),
    "90_flipped": ("rotate=90:hflip=1", "transpose=clock,hflip"),
    "subsampling": ("crop_w=15+hsub:crop_h=9*vsub:crop_x=0:crop_y=0", "crop=15+hsub:9*vsub:0:0"),
    "cropped": ("crop_x=3:crop_y=5:crop_w=20:crop_h=cw/2:rotate=90", "crop=20:10:3:5,transpose=clock"),
}.items():
    fate.add(f"geometry.turn_{label}", like_the_cpu, f"scale_cuda={ours}", theirs, "setsar=4/3", FULL, True)


def display_matrix(*options):
    gpu = run(Job(FULL, "scale_cuda=rotate=auto"), input_options=["-noautorotate", *options])
    same(gpu.picture, run(Job(FULL, "null", on_gpu=False), input_options=options).picture)
    assert "side data - 3x3" not in gpu.log and "side data - displaymatrix" not in gpu.log, "the matrix is still there"


for angle in (0, 90, 180, 270):
    fate.add(f"geometry.auto_{angle}", display_matrix, "-display_rotation", angle)
    fate.add(f"geometry.auto_{angle}_mirrored", display_matrix, "-display_rotation", angle, "-display_hflip")


@test
def reset_sar():
    for size, wanted in (("-1:27", (64, 27)), ("iw:ih", (96, 54))):
        result = run(Job(SOURCE, f"scale_cuda={size}:reset_sar=1", before="setsar=4/3"))
        same((result.picture.size, result.shown("sar")), (wanted, ["1/1"]))


@test
def contain_is_pad():
    like_the_cpu("scale_cuda=96:70:fit_mode=contain", "pad=96:70:0:8", "setsar=1", pixels=True)
    rgb = Picture.test("rgba", 40, 24)
    like_the_cpu(
        "scale_cuda=60:24:fit_mode=contain:fillcolor=0x12345678", "pad=60:24:10:0:0x12345678", "setsar=1", rgb, True
    )


@test
def cover_is_crop():
    like_the_cpu("scale_cuda=56:54:fit_mode=cover", "crop=56:54", "setsar=1", pixels=True)


@test
def fit_goes_by_display_aspect():
    white = Picture.flat("gray", 40, 40, Y=255)
    result = run(Job(white, "scale_cuda=40:40:format=gray:fit_mode=contain", before="setsar=2"))
    same([row[0] for row in result.picture.rows("Y")], [0] * 10 + [255] * 20 + [0] * 10)
    same(result.shown("sar"), ["1/1"])


@test
def crop_follows_time():
    """It stops at the edge."""
    ours, theirs = "scale_cuda=crop_w=16:crop_h=8:crop_x=9*n:crop_y=round(t*50)", "crop=16:8:9*n:round(t*50)"
    like_the_cpu(ours, theirs, "setsar=1", [FULL] * 5, True)


@test
def crop_follows_commands():
    ours = "sendcmd=c='0.05 scale_cuda crop_x 11',scale_cuda=crop_w=16:crop_h=8:crop_x=2"
    like_the_cpu(ours, "crop=16:8:2+9*gt(n\\,1)", "setsar=1", [FULL] * 4, True)


@test
def crop_counts_chroma_blocks():
    like_the_cpu("scale_cuda=crop_w=8*hsub:crop_h=6*vsub:crop_x=0:crop_y=0", "crop=16:12:0:0", "setsar=1", pixels=True)


for label, filters in {"alone": "crop=32:16:16:8", "moving": "crop=33:17:2*n:8,null,crop=20:10"}.items():
    fate.add(f"geometry.crop_before_a_download_{label}", like_the_cpu, filters, filters, "setsar=1", [SOURCE] * 3, True)


@test
def crop_is_not_upset_by_rounding():
    source = Picture.test("gray", 1920, 804, period=5)
    same(run(Job(source, "scale_cuda=format=gray:crop_w=iw:crop_h=cw/a")).picture, source)


@test
def animated_crop_is_clamped():
    """It starts too large, and ends at less than nothing."""
    moving = run(Job([FULL] * 4, "scale_cuda=20:12:crop_w=60-20*n:crop_h=cw/a")).frames
    sizes = (40, 24), (20, 12), (1, 1)
    fixed = [run(Job(FULL, f"scale_cuda=20:12:crop_w={w}+0*n:crop_h={h}")).picture for w, h in sizes]
    same(moving, [fixed[0], *fixed])


def crop_fields(decoder, ours, theirs, **hidden):
    """`theirs` is what a software decoder, which applies the crop fields itself, must be followed by."""
    if "-hwaccel" in decoder:
        fate.need_gpu()
    with tempfile.TemporaryDirectory() as folder:
        h264.write_mp4(folder, [Picture.test("yuv420p", 256, 144, period=7)], **hidden)
        got, wanted = (
            fate.ffmpeg(*options, "-i", "in.h264", "-vf", graph, "-f", "framecrc", "-", cwd=folder, convert=True).stdout
            for options, graph in ((decoder, ours), (["-flags", "unaligned"], theirs))
        )
    same(got.decode(), wanted.decode())


UNCROPPED, NVDEC = ["-apply_cropping", "none"], ["-hwaccel", "cuda", "-hwaccel_output_format", "cuda"]
for label, chain in {"same_size": "format=nv12", "half_size": "iw/2:ih/2:format=nv12"}.items():
    chain = f"scale_cuda={chain},hwdownload,format=nv12"
    uploaded = f"hwupload_cuda,{chain}"
    fate.add(f"geometry.crop_fields_{label}", lambda a=uploaded: crop_fields(UNCROPPED, a, a, right=128))
    fate.add(f"geometry.nvdec_crop_fields_{label}", lambda a=chain, b=uploaded: crop_fields(NVDEC, a, b, left=64))
fate.add("geometry.nvdec_crop_fields_download", lambda: crop_fields(NVDEC, "hwdownload", "format=nv12", left=64))


def phone_clip(decoder, filters, name="out.mov"):
    """Gives the size at which the output plays, and the log."""
    with tempfile.TemporaryDirectory() as folder:
        if decoder:
            fate.need_gpu()
            h264.write_mp4(folder, [Picture.test("yuv420p", 256, 144, period=7)])
            source = [*decoder, "-i", "in.mp4"]
        else:
            source = ["-f", "lavfi", "-i", "testsrc2=s=256x144:d=0.04,hwupload_cuda"]
        outputs = ["-vf", filters, *([] if name.endswith("y4m") else ["-c:v", "mpeg2video"]), name]
        log = fate.ffmpeg("-display_rotation", "90", *source, *outputs, cwd=folder, convert=True).stderr
        played = fate.ffmpeg("-i", name, "-f", "framecrc", "-", cwd=folder, convert=True).stdout.decode()
    return played.partition("#dimensions 0: ")[2].split()[0], log


def plays_upright(decoder):
    for filters in ("scale_cuda=-2:72", "scale_cuda=72:-2:rotate=auto", "scale_cuda=72:-2:rotate=270"):
        if "270" in filters and fate.release() < 9:
            continue  # these releases keep the matrix whatever the filters do
        size, log = phone_clip(decoder, filters)
        same((size, "stored turned" in log), ("72x128", False), filters)
    same(phone_clip(decoder, "scale_cuda=-2:72", "out.y4m")[1].count("scale_cuda=rotate=auto"), 1, "the warnings")


fate.add("geometry.phone_clip_plays_upright", plays_upright, [])
fate.add("geometry.nvdec_phone_clip_plays_upright", plays_upright, NVDEC)
