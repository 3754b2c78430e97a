"""overlay_cursor_cuda: where the cursor goes, how it looks, and whose buffers are written."""

import itertools
import os
import re
import subprocess
from pathlib import Path

import fate
from cursor_inputs import BLACK, BLUE, GREEN, RED, WHITE, block, commands, drawn, metadata, new_file, rectangle, shape
from fate import Job, near, run, same, test
from pictures import LAYOUTS, Picture

OVERLAY = "overlay_cursor_cuda"
DOT = metadata(**block(WHITE))
NOISE = [(i * 7919) ** 2 >> 7 & 255 for i in range(12 * 10 * 4)]
HDR = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc="


def looks():
    source, deep = Picture.test("nv12", 37, 23), Picture.test("p010", 37, 23)
    place = f"{OVERLAY}=x=9.25:y=5.5"
    jobs = {
        kind: Job(source, place, before=metadata(**shape(12, 10, NOISE[: 40 if kind == "mono" else None], kind)))
        for kind in ("bgra_premul", "rgba_premul", "bgra", "rgba", "mono", "masked_bgra")
    }
    options = ("scale=0.6", "scale=3", "scale=1.3:interp=nearest", "scale=1.3:interp=bicubic", "opacity=0.4")
    options += ("highlight=9.5", "highlight=12:highlight_width=2.5:highlight_color=cyan")
    jobs |= {option: Job(source, f"{place}:{option}") for option in options}
    jobs["ripple"] = Job([source] * 8, f"{place}:click=ripple:click_radius=20:buttons=eq(n\\,1)+4*eq(n\\,4)")
    jobs["idle"] = Job([source] * 6, f"{place}:highlight=8:hide_idle=0.05:fade=0.12")
    for tags in ("colorspace=bt709:range=pc", "colorspace=ycgco", "color_primaries=smpte432"):
        jobs[tags] = Job(source, f"{place}:highlight=9", before=f"setparams={tags}")
    for transfer in ("smpte2084", "arib-std-b67"):
        jobs[transfer] = Job(deep, f"{place}:highlight=9", before=HDR + transfer)
    return jobs


def formats():
    style = f"{OVERLAY}=x=W-11.5:y=3:highlight=7:copy="
    names = [name for name, layout in LAYOUTS.items() if not layout.floats and "bayer" not in name]
    return {name: Job(Picture.test(name, 36, 22), style + ("auto", "always")[i % 2]) for i, name in enumerate(names)}


fate.references("cursor-looks", looks())
fate.references("cursor-formats", formats())


# ---- State ----


@test
def metadata_places_the_hotspot():
    keys = metadata(x=10, y=7, **block(RED, 3, 2, hot_x=2, hot_y=1))
    same(drawn(OVERLAY, before=keys), [rectangle(RED, 8, 6, 3, 2)])
    same(drawn(f"{OVERLAY}=hot_x=0:hot_y=0", before=keys), [rectangle(RED, 10, 7, 3, 2)])
    same(drawn(f"{OVERLAY}=x=cx+5:y=H-cy", before=keys), [rectangle(RED, 13, 16, 3, 2)])
    same(drawn(f"{OVERLAY}=scale=2:interp=nearest", before=keys), [rectangle(RED, 6, 5, 6, 4)])


@test
def only_x_and_y_are_needed():
    (arrow,) = drawn(OVERLAY, before=metadata(x=4, y=2), source=Picture.flat("rgb0", 32, 24, R=9, G=9, B=9))
    assert (6, 10) not in arrow and min(arrow[4, 10]) > 200 and arrow[20, 4] == (9, 9, 9), "no black arrow with a rim"


@test
def expressions_and_timeline():
    frames = drawn(f"{OVERLAY}=x=n:y=t*50+W-H:visible=n-1:enable=n-3", 5, DOT)
    same(frames, [{} if n in (1, 3) else {(n, 2 * n + 8): WHITE} for n in range(5)])


@test
def an_option_wins_over_metadata():
    keys = metadata(x=1, y=1, visible=0, **block(WHITE))
    same(drawn(OVERLAY, before=keys), [{}])
    same(drawn(f"{OVERLAY}=visible=1", before=keys), [{(1, 1): WHITE}])


@test
def fractions_and_opacity():
    same(drawn(f"{OVERLAY}=x=3.25:y=2", before=DOT), [{(3, 2): (191,) * 3, (4, 2): (64,) * 3}])
    same(drawn(f"{OVERLAY}=x=3:y=2:opacity=0.2", before=DOT), [{(3, 2): (51,) * 3}])


@test
def alpha_can_be_overridden():
    white = Picture.flat("rgb0", 2, 2, R=255, G=255, B=255)
    for kind, option, wanted in (
        ("bgra_premul", "auto", 255),
        ("bgra_premul", "straight", 191),
        ("rgba", "premultiplied", 255),
    ):
        keys = metadata(x=0, y=0, **shape(1, 1, [128] * 4, kind))
        same(drawn(f"{OVERLAY}=alpha={option}", before=keys, source=white)[0][0, 0], (wanted,) * 3, option)


@test
def white_on_pq_is_203_nits():
    dark = Picture.flat("p010", 4, 4, Y=64, U=512, V=512)
    for option, wanted in (("", 573), (":white=100", 509), (":cursor_colors=frame", 940)):
        picture = run(Job(dark, f"{OVERLAY}=x=0:y=0{option}", before=f"{HDR}smpte2084,{DOT}")).picture
        same(picture.samples("Y")[:2], [wanted, 64], option)


@test
def commands_take_effect():
    script = commands(
        (0, "shape", "a rgba 1 1 0 0 /wAA/w=="),
        (1, "move", "4 5"),
        (2, "shape", "b rgba 1 1 1 0 AP8A/w=="),
        (3, "x", "W-2"),
        (4, "shape", "b rgba 1 1 0 0 AAD//w=="),
        (5, "opacity", "0.2"),
        (6, "x", ""),
    )
    wanted = [{}, {(4, 5): RED}, {(3, 5): GREEN}, {(29, 5): GREEN}, {(30, 5): BLUE}, {(30, 5): (0, 0, 51)}, {}]
    same(drawn(f"{script},{OVERLAY}", 7), wanted)
    same(drawn(f"{script},{OVERLAY}", 5, metadata(id="a"))[4], {(30, 5): RED})


@test
def a_refused_command_changes_nothing():
    bad = [("move", "9"), ("move", "9 )"), ("x", "nope"), ("cursor", "/no/such/file"), ("scale", "0"), ("scale", "nan")]
    bad += [("highlight_color", "red@7"), ("src_rect", "9x9"), ("shape", "a rgba 2 2 0 0 AAAA"), ("press", "9")]
    script = commands(*((1, name, argument) for name, argument in bad))
    first, second = drawn(f"{script},{OVERLAY}=x=9:y=9:highlight=3:click=ripple", 2)
    assert first
    same(second, first)


# ---- Geometry ----


@test
def follows_a_software_scale():
    keys = metadata(x=40, y=20, ref_w=64, ref_h=48, **block(RED, 8, 4, hot_x=4, hot_y=2))
    same(drawn(f"{OVERLAY}=interp=nearest", before=keys), [rectangle(RED, 18, 9, 4, 2)])


def follows(geometry, crop="", option=""):
    """Drawing after the geometry gives what drawing before it does."""
    keys = metadata(x=13, y=10, ref_w=32, ref_h=24, **shape(12, 10, NOISE, hot_x=3, hot_y=2))
    source = Picture.test("rgb0", 32, 24)
    geometry = geometry.replace("scale_cuda=", "scale_cuda=interp_algo=nearest:")
    after = run(
        Job(source, f"{geometry},{OVERLAY}=interp=nearest{option}", before=",".join(filter(None, [keys, crop])))
    )
    first = run(Job(source, OVERLAY, before=keys)).picture
    same(after.picture, run(Job(first, geometry, before=crop)).picture)
    assert after.picture != run(Job(source, geometry, before=crop)).picture


for name, *arguments in (
    ("scale", "scale_cuda=w=64:h=72"),
    ("halving", "scale_cuda=w=16:h=12"),
    ("crop_filter", "crop=16:12:8:6,scale_cuda=w=32:h=24"),
    ("crop_options", "scale_cuda=w=20:h=12:crop_x=6:crop_y=4:crop_w=20:crop_h=12"),
    ("letterbox", "scale_cuda=w=20:h=30:crop_x=0:crop_y=2:crop_w=20:crop_h=10:fit_mode=contain"),
    ("cover", "scale_cuda=w=16:h=48:fit_mode=cover"),
    *((f"rotate_{angle}", f"scale_cuda=rotate={angle}") for angle in (90, 180, 270)),
    ("hflip", "scale_cuda=hflip=1"),
    ("turn_and_vflip", "scale_cuda=rotate=90:vflip=1"),
    ("two_steps", "scale_cuda=w=16:h=40:crop_x=0:crop_w=16:fit_mode=contain,scale_cuda=w=80:h=32:rotate=270"),
    ("src_rect", "null", "crop=16:12:8:6", ":src_rect=16x12+8+6"),
    ("src_rect_and_turn", "scale_cuda=w=24:h=32:rotate=90", "crop=16:12:8:6", ":src_rect=16x12+8+6"),
):
    fate.add(f"cursor.follows_{name}", follows, *arguments)


@test
def scale_cuda_rewrites_the_position():
    job = Job(BLACK, "scale_cuda=16:12,metadata=print", before=metadata(x=1000, y=500, ref_w=3840, ref_h=2880))
    keys = dict(re.findall(r"lavfi\.cursor\.(\w+)=(.*)", run(job).log))
    transform = keys.pop("transform").split()
    same(keys, {"x": "4.166666667", "y": "2.083333333", "ref_w": "16", "ref_h": "12"})
    near(list(map(float, transform)), [1 / 240, 0, 0, 0, 1 / 240, 0, 3840, 2880], 1e-9)


@test
def expressions_measure_a_cuda_crop():
    frames = drawn(f"crop=16:12:8:6,{OVERLAY}=x=W-1:y=1,scale_cuda", before=DOT)
    same(frames, [{(15, 1): WHITE}])


# ---- Effects ----


@test
def highlight_is_a_disc_or_a_ring():
    style = f"{OVERLAY}=x=16:y=12:opacity=0:highlight=10:highlight_color=red"
    for option, area in (("", 314.16), (":highlight_width=2", 314.16 - 201.06)):
        (frame,) = drawn(style + option)
        near([sum(red for red, _, _ in frame.values()) / 255], area, 1)
        same((16, 12) in frame, not option)


def ripples(frames):
    """The colour channel and the centre of what each frame shows."""
    centres = [(min(frame)[0] + max(frame)[0] + 1) // 2 if frame else None for frame in frames]
    channels = ["RGB"[max(range(3), key=max(frame.values()).__getitem__)] if frame else None for frame in frames]
    return [pair if pair[0] else None for pair in zip(channels, centres)]


RIPPLE = f"{OVERLAY}=opacity=0:click=ripple:click_radius=8:click_duration=0.1"


@test
def a_ripple_stays_where_the_button_went_down():
    frames = drawn(f"{RIPPLE}:x=10+n:y=12:buttons='between(n,1,5)+4*eq(n,7)'", 9)
    same(ripples(frames), [None, *[("R", 11)] * 3, None, None, None, ("B", 17), ("B", 17)])
    assert len(frames[1]) < len(frames[2]) and max(frames[2].values()) > max(frames[3].values()), "no growth or fade"


@test
def a_click_between_frames_ripples_once():
    track = new_file("0 10 12\n0.05 10 12 4\n0.06 10 12 0\n")
    same(ripples(drawn(f"cursor_track={track},{RIPPLE}", 6)), [None, None, *[("B", 10)] * 3, None])
    same(ripples(drawn(f"cursor_track={track},select=n-2,{RIPPLE}", 5)), [None, None, ("B", 10), ("B", 10)])
    script = commands((1, "press", "3"), (1, "release", "3"))
    same(ripples(drawn(f"{script},{RIPPLE}:x=10:y=12", 5)), [None, *[("B", 10)] * 3, None])


def clicking(*masks):
    """Clicks that all fall between the second frame and the third."""
    lines = "".join(f"0.05{n} 10 12 {mask}\n0.05{n}5 10 12 0\n" for n, mask in enumerate(masks))
    return "cursor_track=" + str(new_file("0 10 12\n" + lines))


@test
def a_ripple_keeps_its_button_when_frames_are_dropped_or_repeated():
    for mask, channel in ((1, "R"), (2, "R"), (4, "B")):
        for timing in ("fps=10", "fps=10,fps=30", "fps=60", "select='not(mod(n,3))'"):
            shown = ripples(drawn(f"{clicking(mask)},{timing},{RIPPLE}", 9))
            same(set(shown), {None, (channel, 10)}, f"button mask {mask} after {timing}")
            same(sum(not a and bool(b) for a, b in itertools.pairwise(shown)), 1, "the number of ripples")


@test
def a_right_click_is_not_taken_for_the_held_left_button():
    track = new_file("0 10 12 1\n0.13 10 12 5\n0.14 10 12 1\n")
    same(ripples(drawn(f"cursor_track={track},select='not(mod(n,5))',{RIPPLE}", 6)), [("R", 10), ("B", 10)])


@test
def clicks_within_a_frame_each_get_a_ring():
    style = f"{OVERLAY}=opacity=0:click=ripple:click_radius=24"
    for masks, inner_to_outer in (((4, 1), "RB"), ((1, 4), "BR"), ((1, 4, 2), "RBR")):
        frame = drawn(f"{clicking(*masks)},select=n-2,{style}", 4)[2]
        colours = [frame[x, 12] for x in range(10, 32) if (x, 12) in frame]
        channels = ("R" if red > blue else "B" for red, _, blue in colours)
        same("".join(channel for channel, _ in itertools.groupby(channels)), inner_to_outer)


@test
def without_a_history_a_dropped_click_is_a_left_one():
    forget = "metadata=delete:key=lavfi.cursor.click_history"
    same(ripples(drawn(f"{clicking(4)},{forget},select=n-2,{RIPPLE}", 4)), [None, None, ("R", 10)])


@test
def an_idle_cursor_fades_and_comes_back():
    frames = drawn(f"{OVERLAY}=x=1+gte(n\\,8):y=1:hide_idle=0.08:fade=0.2", 9, DOT)
    same([max(frame.values(), default=(0,))[0] for frame in frames], [255, 255, 255, 204, 153, 102, 51, 0, 255])


@test
def effects_start_afresh_when_time_goes_back():
    frames = drawn(f"setpts='mod(N,3)',{OVERLAY}=x=1:y=1:hide_idle=0.05:fade=0", 5, DOT)
    same([bool(frame) for frame in frames], [True, True, False, True, True])


# ---- Buffers ----


@test
def repeated_frames_have_no_trails():
    for repeat in ("fps=150", "loop=5:1"):
        same(drawn(f"{repeat},{OVERLAY}=x=2*n:y=3", before=DOT), [{(2 * n, 3): WHITE} for n in range(6)], repeat)


@test
def the_other_branch_of_a_split_stays_clean():
    source = Picture.test("nv12", 37, 23)
    style = f"{OVERLAY}=x=20:y=9"
    both = f"split[a][b];[a]{style}[c];[b]{OVERLAY}=visible=0[d];[c][d]concat"
    same(run(Job(source, both)).frames, [run(Job(source, style)).picture, source])


@test
def drawn_is_set():
    log = run(Job([BLACK] * 2, f"{OVERLAY}=x=1:y=1:visible=n,metadata=print")).log
    same(re.findall(r"frame:(\d)[^\n]*\n[^\n]*lavfi.cursor.drawn=1", log), ["1"])


@test
def example_application():
    program = Path(os.environ["PIXFUSE_BUILD"], "examples/cursor_libavfilter")
    if not program.exists():
        raise fate.Skip("needs a build with the Meson option libav")
    output = new_file()
    said = subprocess.run([program, output], env=fate.ENVIRONMENT, capture_output=True, check=True).stdout
    same(said, b"10 frames drawn, 10 capture buffers given back\n")
    pictures = [Picture("rgb24", 320, 180, data) for data in output.read_bytes().split(b"P6\n320 180\n255\n")[1:]]
    blues = [[row[25 + 30 * n] for n in range(10)] for row in (picture.rows("B")[90] for picture in pictures)]
    same(blues, [[255 if n == frame else 96 for n in range(10)] for frame in range(10)])
