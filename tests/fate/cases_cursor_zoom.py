"""A crop that follows the cursor, and a theme that keeps the enlarged cursor sharp."""

import tempfile
from pathlib import Path

from cursor_inputs import BLUE, GREEN, RED, SCRATCH, block, drawn, metadata, rectangle, xcursor
from fate import Job, refused, run, same, test
from pictures import Picture

SCREEN = Picture.test("gbrp", 48, 32)
FOLLOW = "scale_cuda=crop_w=16:crop_h=8:crop_x=cursor_x-cw/2:crop_y=cursor_y-ch/2"


def window(x, y):
    return run(Job(SCREEN, f"crop=16:8:{x}:{y}", on_gpu=False)).picture


@test
def the_crop_follows_the_cursor():
    for keys, corner in (
        ({"x": 20, "y": 10}, (12, 6)),
        ({"x": 47, "y": -5}, (32, 0)),
        ({"x": 10, "y": 10, "ref_w": 24, "ref_h": 16}, (12, 16)),
        ({}, (16, 12)),
        ({"x": "here", "y": 3}, (16, 12)),
    ):
        same(run(Job(SCREEN, FOLLOW, before=metadata(**keys))).picture, window(*corner), keys)


@test
def the_position_counts_from_an_earlier_crop():
    same(run(Job(SCREEN, "scale_cuda,crop=40:20:8:4," + FOLLOW, before=metadata(x=20, y=10))).picture, window(12, 6))


def theme(**files):
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name), "cursors")
    folder.mkdir()
    (folder / "index.theme").write_text("[Icon Theme]")
    (folder / "broken").symlink_to("nowhere")
    for name, images in files.items():
        (folder / name).write_bytes(xcursor(*((side, side, 0, 0, colour) for side, colour in images)))
    return folder


RECORDED = {**block(RED[::-1], 2, 2), "format": "bgra_premul"}
ZOOM = "scale_cuda=crop_w=16:crop_h=12:crop_x=0:crop_y=0:w=32:h=24,overlay_cursor_cuda=interp=nearest"


@test
def a_theme_gives_the_larger_size():
    folder = theme(hand=[(2, RED), (4, GREEN)], left_ptr=[(2, BLUE), (4, BLUE)])
    other = block((9, 9, 9), 2, 2)
    for label, keys, colour in (
        ("by its pixels", RECORDED, GREEN),
        ("by its name", {**other, "name": "hand"}, GREEN),
        ("unknown", {**other, "name": "../hand"}, (9, 9, 9)),
    ):
        for path in (folder, folder.parent):
            same(
                drawn(f"{ZOOM}:theme={path}", before=metadata(x=3, y=2, **keys)), [rectangle(colour, 6, 4, 4, 4)], label
            )
    same(
        drawn(f"overlay_cursor_cuda=theme={folder}", before=metadata(x=3, y=2, **RECORDED)),
        [rectangle(RED, 3, 2, 2, 2)],
        "at its own size",
    )
    same(drawn(f"overlay_cursor_cuda=3:2:theme={folder}"), [rectangle(BLUE, 3, 2, 4, 4)], "with no shape")


@test
def a_bad_theme_is_refused():
    refused(Job(SCREEN, f"overlay_cursor_cuda=theme={theme()}"), "Cannot load the theme", "no Xcursor files")
    refused(Job(SCREEN, "overlay_cursor_cuda=theme=/no/such"), "Cannot load the theme '/no/such'", "No such file")
