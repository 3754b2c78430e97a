"""cursor_track: reading, writing, and the format that every later release must read."""

import os

import fate
from cursor_inputs import (
    FRAME,
    RED,
    SCRATCH,
    VERSION_1,
    block,
    column,
    log_of,
    metadata,
    new_file,
    played,
    refuses_track,
)
from fate import Job, near, refused, same, test


@test
def version_1_reads_as_it_always_will():
    rgb = {"id": "RGBID", "format": "rgba", "w": "3", "h": "1", "hot_x": "1", "hot_y": "0", "data": "/wAA/wD/AP8AAP//"}
    beam = {"id": "BEAMID", "format": "mono", "w": "8", "h": "2", "hot_x": "4", "hot_y": "1", "data": "//8YGA=="}
    grey = {"id": "GREYID", "format": "bgra_premul", "w": "1", "h": "1", "hot_x": "0", "hot_y": "0", "data": "gICAgA=="}
    wide = {"ref_w": "128", "ref_h": "96"}
    turned = {"ref_w": "64", "ref_h": "64", "transform": "0 -0.5 56 0.5 0 0 128 96", "clip": "8 0 48 64"}
    wanted = [
        ("1 2 1 0 0", wide),
        ("10 20 1 0 0", wide | rgb),
        ("20 15.25 1 0 0", wide | rgb),
        ("30 10.5 1 1 1", wide | rgb),
        ("30 10.5 1 0 1", wide | rgb),
        ("-4 50 1 4 2", wide | beam),
        ("-4 50 0 0 2", wide),
        ("40 8 1 0 2", turned | beam),
        *[("41 9 1 0 2", turned | grey)] * 13,
        ("50 50 1 0 2", turned | grey),
    ]
    ids = {}
    for got, (state, rest) in zip(played(VERSION_1, 22, ":offset=-0.1", 10), wanted, strict=True):
        if "id" in rest:
            rest = rest | {"id": ids.setdefault(rest["id"], got["id"])}
        same(got.pop("click_history", ""), "13"[: int(got["clicks"])], "the click history")
        same(got, dict(zip(("x", "y", "visible", "buttons", "clicks"), state.split())) | rest)
    same(len(set(ids.values())), 3, "the number of ids")


def reads_the_same(change):
    same(played(new_file(change(VERSION_1.read_bytes())), 22, rate=10), played(VERSION_1, 22, rate=10))


for name, change in {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "tabs": lambda text: text.replace(b" ", b"\t"),
    "blanks": lambda text: b"\n" + text.replace(b"\n", b"  \n\n \t\n  "),
    "comments": lambda text: text.replace(b"\n", b" # caf\xe9\n"),
    "no_header": lambda text: text.split(b"\n", 1)[1],
    "no_last_line_break": lambda text: text.rstrip(),
    "no_line_break_after_a_recorded_line": lambda text: text.replace(b"2 50 50\n", b"2.000000 50 50 0 rgb"),
    "no_header_or_last_line_break": lambda text: text.split(b"\n", 1)[1].rstrip(),
    "other_numbers": lambda text: text.replace(b"0.200000 30 10.5 1", b"2e-1 +30. 1.05E+1 1.0"),
}.items():
    fate.add(f"cursor_track.reads_{name}", reads_the_same, change)


for name, content, *parts in (
    ("empty", "", "empty"),
    ("no_samples", "pixfuse-cursor-track 1\n", "seconds x y"),
    ("later_version", "pixfuse-cursor-track 2\n0 1 1\n", "line 1", "version is '2'"),
    ("word", "0 1 1\r\n\r\n1 left 1\r\n", "line 3", "x is 'left'"),
    ("missing_y", "0 1 1\n1 1\n", "line 2", "y is ''"),
    ("utf16", "0 1 1\n".encode("utf-16"), "line 1", "UTF-8"),
    ("backwards", "1 1 1\n0.5 1 1\n", "line 2", "0.5 is earlier"),
    ("infinity", "0 1e999 1\n", "line 1", "'1e999'"),
    ("buttons", "0 1 1 256\n", "line 1", "'256'"),
    ("extra_word", "0 1 1 0 default 7\n", "line 1", "'7'"),
    ("unknown_shape", "0 1 1 0 hand\n", "line 1", "'hand'"),
    ("short_shape", "shape a rgba 2 2 0 0 AAAA\n", "line 1", "16 bytes"),
    ("large_shape", "shape a rgba 1025 2 0 0 AAAA\n", "line 1", "1024"),
    ("size", "size 1920x1080\n", "line 1", "1920 1080"),
    ("too_many_lines", "0 1 1\n" * 4_000_001, "line 4000001", "at most 4000000"),
):
    fate.add(f"cursor_track.refuses_{name}", refuses_track, content, *parts)


@test
def refuses_files_that_it_cannot_use():
    huge = new_file("0 1 1\n")
    os.truncate(huge, 8 << 30)
    for options, *parts in (
        ("", "Name the track"),
        (f"={SCRATCH.name}/none", "/none", "No such file"),
        (f"={huge}", "256 MiB"),
        (f"={SCRATCH.name}/no/folder:mode=write", "/no/folder", "No such file"),
    ):
        refused(Job(FRAME, f"cursor_track{options}", on_gpu=False), *parts)


@test
def never_replaces_what_is_not_a_track():
    for text in ("Dear diary,\n", "# Notes\n\n# To do\n", "size 10 12\n"):
        precious = new_file(text)
        refused(Job(FRAME, f"cursor_track={precious}:mode=write", on_gpu=False), "is not a track")
        same(precious.read_text(), text)


@test
def a_full_disk_is_an_error():
    refused(
        Job(FRAME, f"{metadata(x=1, y=1)},cursor_track=/dev/full:mode=write", on_gpu=False), "/dev/full", "No space"
    )


@test
def glides_over_short_gaps_only():
    track = new_file("0.1 0 0\n0.3 20 0\n0.7 60 0\n")
    same(column(played(track, 9, rate=10), "x"), [0, 0, 10, 20, 20, 20, 20, 60, 60])
    same(column(played(track, 9, ":max_gap=1", 10), "x"), [0, 0, 10, 20, 30, 40, 50, 60, 60])


@test
def frames_rounded_to_milliseconds_find_their_line():
    frames = played(new_file("0 0 0\n0.033333 100 0 1\n0.066667 200 0\n"), 68, rate=1000)
    same([(frames[n]["x"], frames[n]["buttons"]) for n in (33, 67)], [("100", "1"), ("200", "0")])


@test
def smoothing_is_a_triangle_that_clicks_pin():
    """A step of 32 under a triangle of 4 frames each way."""
    near(
        column(played(new_file("0 0 0\n0.5 32 0\n"), 10, ":smooth=0.4", 10), "x"),
        [0, 0, 1, 4, 9, 16, 23, 28, 31, 32],
        1e-6,
    )
    corner = "".join(f"{n / 10} {10 * (5 - abs(n - 5))} 0 {{{int(n >= 5)}}}\n" for n in range(11))
    near([column(played(new_file(corner.format(0, 0)), 6, ":smooth=0.3", 10), "x")[5]], 40, 1e-6)
    near([column(played(new_file(corner.format(0, 1)), 6, ":smooth=0.3", 10), "x")[5]], 50, 0)


def recorded(filters, frames, rate=25, path=None):
    path = path or new_file()
    log_of(f"{filters},cursor_track={path}:mode=write".lstrip(","), frames, rate)
    return path


@test
def what_is_written_reads_back():
    path = recorded(f"cursor_track={VERSION_1}", 65, 30)
    same(played(path, 65, rate=30), played(VERSION_1, 65, rate=30))


@test
def written_text_is_pinned():
    moves = new_file("0 1 2\n0.4 3.5 2 1\n")
    path = recorded(f"cursor_track={moves},{metadata(**block(RED))}", 30)
    same(
        path.read_text(),
        "pixfuse-cursor-track 1\nshape NAME rgba 1 1 0 0 /wAA/w==\nsize 8 6\n"
        "0.000000 1 2 0 NAME\n0.360000 1 2 0 NAME\n0.400000 3.5 2 1 NAME\n".replace(
            "NAME", path.read_text().split()[3]
        ),
    )


@test
def clicks_on_dropped_frames_are_written():
    clicks = new_file("0 1 1\n0.04 1 1 1\n0.08 1 1 0\n0.12 1 1 1\n0.16 1 1 0\n")
    same(column(played(recorded(f"cursor_track={clicks},select='not(mod(n,5))'", 6), 6), "clicks"), [0] * 5 + [2])


@test
def written_clicks_keep_their_buttons_and_order():
    masks = (4, 0, 2, 0, 1, 5, 4, 0, 4, 0)
    clicks = new_file("0 1 1\n" + "".join(f"0.{n + 1:02} 1 1 {mask}\n" for n, mask in enumerate(masks)))
    for dropping in ("null", "select='not(mod(n,5))'"):
        last = played(recorded(f"cursor_track={clicks},{dropping}", 6), 6)[-1]
        same((last["clicks"], last["click_history"]), ("5", "32133"), dropping)


@test
def clicks_without_a_history_are_written_as_left_ones():
    clicks = new_file("0 1 1\n0.04 1 1 4\n0.08 1 1 0\n0.12 1 1 4\n0.16 1 1 0\n")
    graph = f"cursor_track={clicks},metadata=delete:key=lavfi.cursor.click_history,select='not(mod(n,5))'"
    same(played(recorded(graph, 6), 6)[-1]["click_history"], "11")


@test
def the_history_has_the_last_nine_clicks():
    track = new_file("".join(f"0 1 1 {1 << n % 8}\n" for n in range(11)))
    same(played(track, 1)[0]["click_history"], "345678123")


@test
def frames_without_a_good_cursor_are_hidden():
    keys = metadata(x=1, y=1).replace("=mode", "=enable=n-1:mode")
    bad = metadata(**block(RED) | {"data": "AA"}).replace("=mode", "=enable=not(n-3):mode")
    same(column(played(recorded(f"{keys},{bad}", 5), 5), "visible"), [1, 0, 1, 0, 1])


@test
def metadata_cannot_add_lines():
    path = recorded(metadata(x=1, y=1, **block(RED) | {"data": "/wAA/w==\n0 7 7"}), 1)
    assert "7 7" not in path.read_text() and "/wAA/w==\n" in path.read_text()


@test
def a_track_cut_anywhere_reads_up_to_there():
    text = recorded(f"cursor_track={new_file('0 11 12')},{metadata(**block(RED))}", 1).read_bytes()
    last = b"0.040000 345 678 1 " + text.split()[-1]
    for tail in [last[:size] for size in range(1, len(last), 2)] + [b"shape b rgba 1 1 0 0 AA", bytes(9)]:
        frames = played(new_file(text + tail), 2)
        same(frames[1], frames[0], f"the frame after {tail}")
    same(log_of(f"cursor_track={new_file(text + last[:14])}", 2).count("line 5"), 1, "the number of warnings")


@test
def a_full_track_ends_and_the_video_goes_on():
    path = new_file("pixfuse-cursor-track 1\n" + "-1 1 1\n" * 3_999_996)
    log = log_of(f"cursor_track={new_file('0 0 0' + chr(10) + '0.2 5 0')},cursor_track={path}:mode=write", 5)
    same((log.count("is full"), log.count("] n:")), (1, 5))
    same(column(played(path, 4), "x"), [0, 1, 1, 1])


@test
def a_new_run_replaces_the_track_and_a_rebuilt_graph_continues_it():
    path = recorded(metadata(x=9, y=9), 3)
    same(recorded(metadata(x=1, y=1), 3, path=path).read_text().count("\n"), 3)

    encode = "-f lavfi -i color=size={} -frames:v 2 -vf format=rgb24 -c:v png -f image2pipe -"
    video = new_file(
        b"".join(fate.ffmpeg(*encode.format(size).split(), convert=True).stdout for size in ("8x6", "16x12"))
    )
    graph = f"{metadata(x=2, y=3)},cursor_track={path}:mode=write"
    fate.ffmpeg("-f", "png_pipe", "-i", video, "-vf", graph, "-f", "null", "-", convert=True)
    same(column(played(path, 4), "ref_w"), [8, 8, 16, 16])
    same(column(played(path, 4), "x"), [2] * 4)
