"""bwdif_cuda, yadif_cuda and scale_cuda's deint. FFmpeg's bwdif and yadif give the very samples and timestamps."""

import fate
from fate import Job, refused, run, same, test
from pictures import Picture, pattern

PLANAR = {"nv12": "yuv420p", "p010": "yuv420p10", "p216": "yuv422p16"}


def clip(format, width=38, height=26, count=4):
    """Its left third stands still, and the rest moves."""
    shift = 16 - (8 if format in ("nv12", "yuv420p", "yuv444p", "gbrp") else 16 if "16" in format else 10)
    return [
        Picture.make(
            format,
            width,
            height,
            lambda c, x, y, n=n: pattern(c, x + 3 * n * (x > 6), y + n * y % 2 * (x > 6)) >> shift,
        )
        for n in range(count)
    ]


def planes(frames):
    return [[frame.rows(channel) for channel in ("RGB" if frame.format == "gbrp" else "YUV")] for frame in frames]


def like_the_cpu(name, options, format="nv12", before="setfield=tff", size=(), count=4):
    got = run(Job(clip(format, *size, count=count), f"{name}_cuda={options}", before=before))
    on_cpu = Job(clip(PLANAR.get(format, format), *size, count=count), f"{name}={options}", before=before, on_gpu=False)
    wanted = run(on_cpu, input_options=("-cpuflags", "0"))
    for key in ("pts", "pts_time", "duration", "i"):
        same(got.shown(key), wanted.shown(key), key)
    same(
        got.log.partition("config out")[0].partition("config in")[2].split("\n")[0],
        wanted.log.partition("config out")[0].partition("config in")[2].split("\n")[0],
        "the rates",
    )
    for n, (ours, theirs) in enumerate(zip(planes(got.frames), planes(wanted.frames))):
        assert ours == theirs, f"frame {n} differs"


MIXED = "split[a][b];[a]trim=end_frame=2,setfield=prog[c];[b]setfield=bff[d];[c][d]concat"
for name, modes in (("bwdif", 2), ("yadif", 4)):
    for mode in range(modes):
        for format in ("nv12", "p010"):
            fate.add(f"deinterlace.{name}_mode_{mode}_{format}", like_the_cpu, name, f"mode={mode}", format)
    for label, arguments in {
        "bottom_first": ("mode=1", "yuv420p", "setfield=bff"),
        "parity_overrides": ("1:1", "p216"),
        "unflagged": ("mode=0", "gbrp", "null"),
        "odd_size": ("mode=1", "yuv420p", "setfield=tff", (21, 13)),
        "smallest": ("mode=1", "nv12", "setfield=tff", (5, 7) if name == "bwdif" else (3, 3)),
        "one_frame": ("mode=1", "nv12", "setfield=tff", (), 1),
        "flagged_frames_only": ("mode=1:deint=interlaced", "nv12", MIXED),
        "uneven_timestamps": ("mode=1", "nv12", "setpts=N*N+5"),
        "enable": ("mode=1:enable='between(n,2,3)'", "nv12", "setfield=tff", (), 6),
    }.items():
        fate.add(f"deinterlace.{name}_{label}", like_the_cpu, name, *arguments)


def in_scale_cuda(name, options, format):
    frames = clip("nv12")
    got = run(Job(frames, f"scale_cuda={options}:deint={name}", format, MIXED))
    wanted = run(Job(frames, f"{name}_cuda=deint=interlaced,scale_cuda={options}", format, MIXED))
    same(got.frames, wanted.frames)
    same(got.shown("pts_time"), wanted.shown("pts_time"), "the times")
    same(got.shown("i"), ["P"] * 6, "the flags")
    assert "mixes their fields" not in got.log


for label, arguments in {
    "bwdif": ("bwdif", "24:16", "nv12"),
    "yadif": ("yadif", "16:24:format=bgra:rotate=90", "bgra"),
    "same_size": ("bwdif", "w=iw", "nv12"),
    "moving_crop": ("bwdif", "16:12:crop_w=20:crop_x=3*n", "nv12"),
}.items():
    fate.add(f"deinterlace.in_scale_cuda_{label}", in_scale_cuda, *arguments)


@test
def progressive_frames_may_have_any_format():
    frames = [Picture.test("gbrpf32", frame=n) for n in range(2)]
    same(run(Job(frames, "scale_cuda=20:12:deint=yadif")).frames, run(Job(frames, "scale_cuda=20:12")).frames)


@test
def messages():
    refused(Job(clip("nv12", 16, 6), "bwdif_cuda"), "16x6 is too small to deinterlace")
    refused(Job(clip("nv12", 2, 8), "scale_cuda=deint=yadif", before="setfield=tff"), "2x8 is too small to deinterlace")
    refused(Job(Picture.test("yuyv422"), "yadif_cuda"), "yuyv422", "use bwdif")
    refused(Job(clip("nv12"), "scale_cuda=deint=bwdif:interl=1"), "deint", "interl")
    assert "always makes its spatial check" in run(Job(clip("nv12"), "bwdif_cuda=mode=2")).log
