"""Faults that users of GPU scalers report, each with its right values. tests/lavfi has those that need an application."""

import fate
from fate import Job, near, run, same, test
from pictures import Picture, pattern

BT709 = "setparams=colorspace=bt709:range=tv"


@test
def one_axis_only():
    rows = Picture.make("nv12", 1920, 1080, lambda channel, x, y: pattern(channel, 0, y) >> 8, period=23)
    wanted = Picture.make("nv12", 1440, 1080, lambda channel, x, y: pattern(channel, 0, y) >> 8, period=23)
    same(run(Job(rows, "scale_cuda=1440:1080")).picture, wanted)


@test
def flat_greys_keep_their_value():
    greys = [Picture.flat("nv12", 40, 24, Y=value, U=value, V=255 - value) for value in range(256)]
    algorithms = ("bilinear", "bicubic", "lanczos")
    wanted = b"".join(Picture.flat("nv12", 14, 10, Y=value, U=value, V=255 - value).data for value in range(256))
    outputs = fate.run_together([Job(greys, f"scale_cuda=14:10:{algorithm}") for algorithm in algorithms])
    for algorithm, data in zip(algorithms, outputs):
        same(data, wanted, algorithm)


@test
def crop_is_zoomed():
    source = Picture.test("nv12", 192, 108)
    result = run(Job(source, "crop=144:108,scale_cuda=96:72", before="setsar=1"))
    same(result.picture, run(Job(source, "scale_cuda=96:72", before="crop=144:108")).picture)
    same(result.shown("sar"), ["1/1"])


@test
def ten_bits_are_dithered():
    luma = run(
        Job(Picture.flat("p010", 64, 48, Y=402, U=512, V=512), "scale_cuda=format=nv12", "nv12")
    ).picture.samples("Y")
    same(set(luma), {100, 101})
    same(sum(luma) / len(luma), 100.5)


@test
def left_sited_chroma_stays_put():
    """Chroma sample j lies at 2j + 0.5, so at 3:1 output sample j is source sample 3j + 0.5."""
    ramp = Picture.make("yuv420p", 60, 24, lambda channel, x, y: 8 * x if channel == "U" else 128)
    result = run(Job(ramp, "scale_cuda=20:8:interp_algo=bilinear"))
    near(result.picture.rows("U")[1][1:-1], [24 * j + 4 for j in range(1, 9)], 0)


@test
def left_sited_chroma_matches_zimg():
    fate.need_filters("zscale")
    source = Picture.test("yuv420p", 144, 96)
    ours = run(Job(source, "scale_cuda=48:32:param=0.5:in_chroma_loc=left")).picture
    zimg = run(Job(source, "zscale=48:32:f=bicubic:param_a=0:param_b=0.5:cin=left:c=left", on_gpu=False)).picture
    for channel in "UV":
        near(ours.samples(channel, border=2), zimg.samples(channel, border=2), 1, channel)


@test
def red_becomes_bt709():
    result = run(Job(Picture.flat("bgr0", 16, 16, R=255, G=0, B=0), "scale_cuda=format=nv12", "nv12"))
    same(result.picture, Picture.flat("nv12", 16, 16, Y=63, U=102, V=240))
    same(result.shown("color_space") + result.shown("color_range"), ["bt709", "tv"])


@test
def bt601_is_not_read_as_bt709():
    red = Picture.flat("nv12", 16, 16, Y=81, U=90, V=240)
    for before in ("setparams=colorspace=smpte170m", ""):
        rgb = run(Job(red, "scale_cuda=format=rgb0", "rgb0", before)).picture
        for channel, value in zip("RGB", (255, 0, 0)):
            near(rgb.samples(channel), value, 1, channel)


@test
def full_range_becomes_limited():
    source = Picture.make("nv12", 16, 16, lambda channel, x, y: 255 * (x % 2) if channel == "Y" else 128)
    result = run(Job(source, "scale_cuda=out_range=tv", before="setparams=range=pc"))
    same(result.picture.samples("Y"), [16, 235] * 128)
    same(result.shown("color_range"), ["tv"])


@test
def thin_rows_of_colour_are_averaged():
    source = Picture.make("bgr0", 16, 16, lambda channel, x, y: 255 * (channel == "RB"[y % 2]))
    picture = run(Job(source, "scale_cuda=format=nv12", "nv12")).picture
    near(picture.samples("U"), 171, 1, "U")
    near(picture.samples("V"), 179, 1, "V")


@test
def checkerboard_becomes_grey():
    source = Picture.make("nv12", 128, 96, lambda channel, x, y: (16, 235)[(x + y) % 2] if channel == "Y" else 128)
    rows = run(Job(source, "scale_cuda=32:24")).picture.rows("Y")
    near([value for row in [rows[0][1:-1], *rows[1:-1], rows[-1][1:-1]] for value in row], 125.5, 1)

    # Taps past both edges all land on a corner's own pixel, which gives it more weight.
    def bicubic(x, c=0.6):
        return (2 - c) * x**3 + (c - 3) * x**2 + 1 if x < 1 else -c * (x - 1) * (x - 2) ** 2

    lean = sum(bicubic(abs(i - 1.5) / 4) / 4 * (-1) ** max(i, 0) for i in range(-6, 10))
    corners = [125.5 + sign * 109.5 * lean**2 for sign in (-1, 1, 1, -1)]
    near([row[x] for row in (rows[0], rows[-1]) for x in (0, -1)], corners, 0.6, "the corners")


@test
def floats_and_back():
    grey = Picture.flat("nv12", 16, 16, Y=126, U=128, V=128)
    floats = run(Job(grey, "scale_cuda=format=gbrpf32le", "gbrpf32", BT709)).picture
    for channel in "RGB":
        near(floats.samples(channel), 110 / 219, 1e-5, channel)
    same(run(Job(grey, "scale_cuda=format=gbrpf32le,scale_cuda=format=nv12", before=BT709)).picture, grey)


@test
def fields_stay_apart():
    def fields(width, height):
        return Picture.make("yuv420p", width, height, lambda channel, x, y: (40, 200)[y % 2], period=2)

    for options, before in (("interl=1", ""), ("interl=-1", "setfield=tff")):
        same(run(Job(fields(48, 1080), f"scale_cuda=18:576:{options}", before=before)).picture, fields(18, 576))
    progressive = run(Job(fields(48, 1080), "scale_cuda=18:576:interl=-1")).picture
    near(progressive.samples("Y", border=3), 120, 8, "a frame that is not flagged")
