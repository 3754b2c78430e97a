"""Sizes, SAR, crops, turns and bars, beside FFmpeg's software filters."""

import fate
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
