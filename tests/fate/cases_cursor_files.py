"""Cursor files, bad options and bad metadata, and the names that later releases must keep."""

import os
import re
import struct

import fate
from cursor_inputs import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    SCRATCH,
    THEME,
    WHITE,
    block,
    commands,
    drawn,
    metadata,
    new_file,
    pixels,
    png,
    rectangle,
    xcursor,
)
from fate import Job, near, refused, run, same, test
from pictures import Picture

OVERLAY = "overlay_cursor_cuda"


def with_file(content, options="", frames=1):
    return drawn(f"{OVERLAY}=x=8:y=8:cursor={new_file(content)}{options}", frames)


def reads_png(content, wanted):
    same(with_file(content), [{(8 + x, 8): colour for x, colour in enumerate(wanted) if colour}])


for name, content, wanted in (
    ("rgba", png(2, [[255, 0, 0, 255, 0, 200, 100, 51]]), [RED, (0, 40, 20)]),
    ("rgb", png(2, [[1, 2, 3, 4, 5, 6]], 2), [(1, 2, 3), (4, 5, 6)]),
    ("rgb_with_key", png(2, [[1, 2, 3, 4, 5, 6]], 2, tRNS=[0, 1, 0, 2, 0, 3]), [None, (4, 5, 6)]),
    ("rgba_16", png(1, [[255, 255, 100, 100, 0, 0, 51, 51]], 6, 16), [(51, 20, 0)]),
    ("gray", png(1, [[77]], 0), [(77,) * 3]),
    ("gray_1", png(3, [[0b10100000]], 0, 1), [WHITE, None, WHITE]),
    ("gray_2", png(2, [[0b01110000]], 0, 2), [(85,) * 3, WHITE]),
    ("gray_alpha", png(1, [[200, 51]], 4), [(40,) * 3]),
    ("gray_alpha_16", png(1, [[200, 200, 51, 51]], 4, 16), [(40,) * 3]),
    ("palette", png(2, [[0x10]], 3, 4, PLTE=[*RED, *BLUE], tRNS=[51]), [BLUE, (51, 0, 0)]),
):
    fate.add(f"cursor_files.png_{name}", reads_png, content, wanted)

SIZES = xcursor((48, 4, 2, 0, GREEN), (24, 2, 1, 0, RED), (96, 8, 4, 0, BLUE))


@test
def xcursor_size_follows_the_scale():
    for options, colour, side in (
        ("", RED, 2),
        (":scale=2", GREEN, 4),
        (":cursor_size=96", BLUE, 8),
        (":scale=3", BLUE, 6),
        (":scale=6", BLUE, 12),
    ):
        wanted = rectangle(colour, 8 - side // 2, 8 - side // 2, side, side)
        same(with_file(SIZES, ":interp=nearest" + options), [wanted], options)
    same(with_file(SIZES, ":scale=2:hot_x=2:hot_y=0"), [rectangle(GREEN, 4, 8, 4, 4)])


@test
def xcursor_is_animated():
    content = xcursor((24, 1, 0, 50, RED), (48, 2, 0, 10, WHITE), (24, 1, 0, 100, GREEN))
    same([frame[8, 8] for frame in with_file(content, frames=6)], [RED, RED, GREEN, GREEN, RED, GREEN])


@test
def largest_png():
    same(with_file(png(1024, [[9] * 1024] * 1024, 0), ":hot_x=1023:hot_y=1023"), [rectangle((9,) * 3, 0, 0, 9, 9)])


@test
def every_cursor_of_a_theme():
    if not THEME.is_dir():
        raise fate.Skip("needs adwaita-icon-theme")
    paths = sorted(THEME.iterdir())
    script = commands(*((n, "cursor", path) for n, path in enumerate(paths)))
    white = Picture.flat("rgb0", 48, 48, R=255, G=255, B=255)
    result = run(Job([white] * len(paths), f"{script},setpts=0,{OVERLAY}=x=24:y=24"))
    assert len(paths) > 50 and "Cannot" not in result.log, result.log[-400:]
    for path, frame in zip(paths, result.frames, strict=True):
        data = path.read_bytes()
        table = struct.iter_unpack("<3I", data[16 : 16 + 12 * data[12] + 3072 * data[13]])
        start = next(at for kind, size, at in table if (kind, size) == (0xFFFD0002, 24))
        width, height, hot_x, hot_y = struct.unpack_from("<4I", data, start + 16)
        wanted = [255] * 48 * 48
        for i, (_, green, _, alpha) in enumerate(struct.iter_unpack("4B", data[start + 36 :][: width * height * 4])):
            wanted[(24 - hot_y + i // width) * 48 + 24 - hot_x + i % width] = min(green + 255 - alpha, 255)
        near(frame.samples("G"), wanted, 0, path.name)


def patched(content, at, value):
    return content[:at] + struct.pack("<I", value) + content[at + 4 :]


def refuses_file(content, cause):
    path = content if isinstance(content, str) else new_file(content)
    refused(Job(BLACK, f"{OVERLAY}=cursor={path}"), str(path), cause)


ONE = xcursor((24, 2, 1, 0, RED))
GOOD_PNG = png(4, [range(16)] * 4)
for name, content, cause in (
    ("missing", SCRATCH.name + "/missing.png", "No such file"),
    ("folder", SCRATCH.name, "not a regular file"),
    ("empty", b"", "empty"),
    ("windows_cursor", b"\0\0\2\0\1\0", "neither a PNG nor an Xcursor"),
    ("cut_png", GOOD_PNG[:-24], "damaged or cut short"),
    ("damaged_png", patched(GOOD_PNG, 48, 1), "damaged or cut short"),
    ("wide_png", png(1025, [[0] * 1025], 0), "1025x1, and the limit is 1024"),
    ("cut_xcursor", ONE[:-1], "cut short"),
    ("xcursor_without_images", xcursor(), "no images"),
    ("xcursor_with_too_many", patched(ONE, 12, 4097), "4097 images"),
    ("wide_xcursor", patched(ONE, 44, 1025), "1025x2"),
    ("xcursor_hotspot", patched(ONE, 52, 3), "hotspot 3,1"),
):
    fate.add(f"cursor_files.refuses_{name}", refuses_file, content, cause)


@test
def refuses_a_huge_file():
    path = new_file(ONE)
    os.truncate(path, 8 << 30)
    refuses_file(str(path), "larger than 64 MiB")


@test
def refuses_bad_options():
    refused(Job(BLACK, f"{OVERLAY}=x=iw"), "x 'iw'", "t, n, W, H")
    refused(Job(BLACK, f"{OVERLAY}=src_rect=10x10"), "src_rect '10x10'", "WxH+X+Y")


@test
def refuses_what_it_cannot_draw_on():
    refused(Job(BLACK, f"scale_cuda=format=gbrpf32le,{OVERLAY}", "gbrpf32"), "cannot draw a cursor on gbrpf32")
    for matrix, way_out in (("bt2020c", "bt2020nc"), ("ictcp", "setparams")):
        job = Job(Picture.test("p010"), f"{OVERLAY}=x=1:y=1", before=f"setparams=colorspace={matrix}")
        refused(job, f"matrix {matrix}", way_out)
    refused(Job(BLACK, OVERLAY, on_gpu=False), "hwupload")


@test
def rgb_ignores_a_leftover_matrix():
    same(drawn(f"setparams=colorspace=ictcp,{OVERLAY}=x=1:y=1", before=metadata(**block(RED))), [{(1, 1): RED}])


@test
def yuv_tagged_gbr_counts_as_untagged():
    source = [Picture.test("nv12")] * 2
    tagged = run(Job(source, f"{OVERLAY}=x=3*hsub:y=vsub", before="setparams=colorspace=gbr"))
    same((tagged.frames, tagged.log.count("tagged gbr")), (run(Job(source, f"{OVERLAY}=x=6:y=2")).frames, 1))


def skips_metadata(change, cause):
    """The first two frames are bad, and the third is good."""
    good = {"x": 1, "y": 2, **block(WHITE)}
    bad = {key: value for key, value in (good | change).items() if value is not None}
    before = (
        metadata(**bad).replace("=mode", "=enable=2-n:mode")
        + ","
        + metadata(**good).replace("=mode", "=enable=not(2-n):mode")
    )
    result = run(Job([BLACK] * 3, f"scale_cuda=passthrough=0,{OVERLAY}", before=before))
    same([pixels(frame) for frame in result.frames], [{}, {}, {(1, 2): WHITE}])
    warnings = re.findall(rf"\[Parsed_{OVERLAY}.*", result.log)
    assert len(warnings) == 1 and cause in warnings[0], warnings


for name, change, cause in (
    ("none", {"x": None, "y": None}, "no lavfi.cursor.x"),
    ("x_alone", {"y": None}, "lavfi.cursor.x needs lavfi.cursor.y"),
    ("nan", {"x": "nan"}, "lavfi.cursor.x is 'nan'"),
    ("comma", {"y": "1,5"}, "lavfi.cursor.y is '1,5'"),
    ("line_break", {"y": "1\n2"}, "is '1?2'"),
    ("ref", {"ref_w": 0, "ref_h": 5}, "lavfi.cursor.ref_w is '0'"),
    ("tiny_cursor", {"ref_w": 999999, "ref_h": 999999}, "more than 1024"),
    ("format", {"format": "argb"}, "format is 'argb'"),
    ("no_format", {"format": None}, "needs lavfi.cursor.format"),
    ("too_wide", {"w": 1025}, "w is '1025'"),
    ("short", {"w": 2}, "too short: 2x1 rgba takes 8 bytes"),
    ("long", {"data": "A" * 8}, "too long"),
    ("not_base64", {"data": "AA-AAA"}, "not base64"),
    ("long_id", {"id": "i" * 64}, "longer than 63"),
    ("transform", {"transform": "0 0 0 0 0 0 9 9"}, "invertible"),
):
    fate.add(f"cursor_files.skips_metadata_{name}", skips_metadata, change, cause)


@test
def options_are_kept_and_documented():
    wanted = {
        OVERLAY: "x y visible buttons cursor cursor_size hot_x hot_y alpha auto straight premultiplied scale opacity "
        "interp bilinear nearest bicubic src_rect white cursor_colors srgb frame highlight highlight_color "
        "highlight_width click none ripple click_color right_click_color click_radius click_duration hide_idle fade "
        "copy auto always theme",
        "cursor_track": "file mode read write offset smooth max_gap time_unit auto s ms us ns "
        "separator auto space tab comma semicolon",
    }
    page = (fate.ROOT / "docs/cursor.md").read_text()
    for name, options in wanted.items():
        listed = re.findall(r"^ +(\w+) .*\.\.FV", fate.ffmpeg("-h", f"filter={name}").stdout.decode(), re.MULTILINE)
        same(listed, options.split())
        same([word for word in listed if f"`{word}`" not in page], [], "what docs/cursor.md leaves out")
