"""scale_cuda's deband. cases_libplacebo.py has its witness."""

import math

import fate
from fate import Job, refused, run, same, test
from pictures import Picture


def ramp(x, y):
    return 60 + (x + y) / 12


BANDED = Picture.make("yuv444p", 160, 96, lambda channel, x, y: round(ramp(x, y)) if channel == "Y" else 128)


def distance_from_the_ramp(picture, margin=20):
    """The root mean square, in 8-bit codes, of a picture in 16 bits."""
    rows = picture.rows("Y")
    places = [(x, y) for y in range(margin, picture.height - margin) for x in range(margin, picture.width - margin)]
    return math.sqrt(sum((rows[y][x] / 256 - ramp(x, y)) ** 2 for x, y in places) / len(places))


def debanded(options, frames=1):
    return run(Job([BANDED] * frames, f"scale_cuda=format=yuv444p16:{options}", "yuv444p16")).frames


@test
def steps_become_a_slope():
    before, after = (distance_from_the_ramp(debanded(each)[0]) for each in ("deband=0", "deband=1:deband_grain=0"))
    assert after < 0.6 * before, f"the error is {after:.3f}, and {before:.3f} without"


@test
def noise_follows_the_frame_number():
    frames = debanded("deband=1", 3)
    same(len(set(frames)), 3, "the number of different frames")
    same(debanded("deband=1", 3), frames)


@test
def settings_need_the_switch():
    for option in "deband_threshold=8", "deband_radius=4", "deband_grain=0":
        refused(Job(BANDED, f"scale_cuda={option}"), "need deband=1")


fate.references(
    "deband",
    {
        "default": Job([BANDED] * 2, "scale_cuda=deband=1"),
        "settings": Job(BANDED, "scale_cuda=deband=1:deband_threshold=30:deband_radius=5:deband_grain=20"),
        "scaled": Job(Picture.test("p010", 96, 64), "scale_cuda=48:32:deband=1:format=nv12", "nv12"),
    },
)
