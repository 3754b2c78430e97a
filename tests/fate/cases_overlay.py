"""overlay_cuda, with FFmpeg's overlay as its witness."""

import re
import tempfile
from pathlib import Path

import fate
import pgs
from cursor_inputs import new_file
from fate import DEVICE, Job, near, run_graph, same, test
from pictures import Picture, pattern

FILM = "setparams=colorspace=bt709:range=tv"
JPEG = "setparams=colorspace=bt470bg:range=pc"
HDR10 = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084"
GREY = Picture.flat("yuv420p", 48, 32, Y=60, U=128, V=128)
WHITE = Picture.flat("bgra", 8, 6, R=255, G=255, B=255, A=255)


def drawn(main, logo, options="", before="null", logo_filters="hwupload", after="null", **how):
    """Gives the frames, and the log."""
    first = main[0] if isinstance(main, list) else main
    graph = (
        f"[0]{before},hwupload=all_formats=1[main];[1]{logo_filters}[logo];"
        f"[main][logo]overlay_cuda{options and '='}{options},{after},hwdownload,format={first.format}"
    )
    return run_graph([main, logo], graph, first.format, **how)


def box_of(picture, background=60):
    """The x, y, width and height of the luma that is not the background, or None."""
    found = [(x, y) for y, row in enumerate(picture.rows("Y")) for x, value in enumerate(row) if value != background]
    if not found:
        return None
    xs, ys = zip(*found)
    return min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1


def refused(main, logo, options, part, **how):
    result = drawn(main, logo, options, check=False, **how)
    assert not result.frames and part in result.log and "pixfuse emulator:" not in result.log, result.log[-600:]


# ---- Pixels ----


def like_the_cpu(format, logo_format, cpu_format, position, logo_filters):
    if format == "yuv420p10" and fate.release() < 8:
        raise fate.Skip("FFmpeg 7.1's overlay takes 10-bit chroma's alpha from the wrong row")
    main, logo = Picture.test(format, 48, 32), Picture.test(logo_format, 22, 14, frame=3)
    if "420" in logo_format or "422" in logo_format:
        # FFmpeg takes the alpha of an overlay's last chroma row and column from fewer pixels.
        top = 255 << 2 * logo_format.endswith("10")
        logo = Picture.make(
            logo_format,
            22,
            14,
            lambda c, x, y: 0 if c == "A" and (x > 19 or y > 11) else pattern(c, x, y, 3) % (top + 1),
        )
    got = drawn(main, logo, position, logo_filters=logo_filters).picture
    wanted = run_graph([main, logo], f"[0][1]overlay={position}:format={cpu_format}", format).picture
    assert got != main
    # FFmpeg rounds chroma's alpha down to a whole code.
    for channel in "RGB" if format in ("gbrp", "rgba") else "YUV":
        near(got.samples(channel), wanted.samples(channel), 1, channel)
    if format == "rgba":
        near(got.samples("A"), wanted.samples("A"), 1, "alpha")


for label, arguments in {
    "yuv420p": ("yuv420p", "yuva420p", "yuv420", "10:6", "hwupload"),
    "odd_position": ("yuv420p", "yuva420p", "yuv420", "11:7", "hwupload"),
    "past_the_top_left": ("yuv420p", "yuva420p", "yuv420", "-5:-3", "null"),
    "past_the_bottom_right": ("yuv420p", "yuva420p", "yuv420", "W-w/2:H-h/2", "null"),
    "ten_bits": ("yuv420p10", "yuva420p10", "yuv420p10", "10:6", "hwupload"),
    "yuv444p": ("yuv444p", "yuva444p", "yuv444", "11:7", "hwupload"),
    "rgb": ("gbrp", "gbrap", "gbrp", "11:7", "hwupload"),
}.items():
    fate.add(f"overlay.like_the_cpu_{label}", like_the_cpu, *arguments)


@test
def alpha_over_alpha_is_like_the_cpu():
    main = Picture.flat("rgba", 8, 8, R=200, G=40, B=0, A=100)
    logo = Picture.flat("rgba", 8, 8, R=0, G=240, B=100, A=60)
    got, wanted = drawn(main, logo).picture, run_graph([main, logo], "[0][1]overlay=format=rgb", "rgba").picture
    for channel in "RGBA":
        near(got.samples(channel), wanted.samples(channel), 1, channel)


@test
def larger_than_the_picture():
    logo = Picture.test("yuv420p", 80, 60)
    got = drawn(GREY, logo, "-10:-8").picture
    same(got.rows("Y"), [row[10:58] for row in logo.rows("Y")[8:40]])
    same(got.rows("V"), [row[5:29] for row in logo.rows("V")[4:20]])


def keeps_every_byte(options):
    main = Picture.test("p010", 48, 32)
    same(drawn(main, WHITE, options).picture, main)


for label, options in {
    "outside": "48:0",
    "far_outside": "-1e30:1e30",
    "at_nan": "NAN:0",
    "of_no_opacity": "opacity=0",
}.items():
    fate.add(f"overlay.{label}_keeps_every_byte", keeps_every_byte, options)


@test
def a_shared_frame_is_left_alone():
    graph = "[0]hwupload,split[a][b];[a][1]overlay_cuda=4:2,hwdownload,format=yuv420p[c];[b]reverse,hwdownload,format=yuv420p[d];[c][d]hstack"
    same(box_of(run_graph([GREY, WHITE], graph, "yuv420p").picture), (4, 2, 8, 6))


def film_keeps_its_tags(logo_filters, logo_first):
    """The logo is orange in full-range BT.601, which is 96, 94, 168 in limited BT.709."""
    film, logo = Picture.test("yuv420p", 64, 32), Picture.flat("yuv420p", 16, 16, Y=98, U=85, V=176)
    branches = [f"[0]{FILM},hwupload,scale_cuda[main]", f"[1]{JPEG},{logo_filters}[logo]"]
    graph = ";".join(branches[:: -1 if logo_first else 1]) + ";[main][logo]overlay_cuda,hwdownload,format=yuv420p"
    result = run_graph([film, logo], graph, "yuv420p")
    same(result.shown("color_range") + result.shown("color_space"), ["tv", "bt709"], "the tags")
    for channel, value, rows in (("Y", 96, 16), ("U", 94, 8), ("V", 168, 8)):
        same(result.picture.rows(channel)[rows:], film.rows(channel)[rows:], channel)
        near(result.picture.rows(channel)[0][:rows], value, 1, f"the logo's {channel}")


for label, arguments in {
    "logo_first": ("hwupload,scale_cuda", True),
    "film_first": ("hwupload,scale_cuda", False),
    "logo_unconverted": ("hwupload", True),
    "logo_in_software": ("null", True),
}.items():
    fate.add(f"overlay.film_keeps_its_tags_{label}", film_keeps_its_tags, *arguments)


@test
def white_on_hdr():
    main = Picture.flat("p010", 16, 8, Y=64, U=512, V=512)
    for options, filters, luma in (
        ("", "null", 573),
        ("white=1000", "null", 723),
        ("white=100", HDR10.replace("bt2020nc", "gbr"), 940),
    ):
        same(drawn(main, WHITE, options, HDR10, filters).picture.rows("Y")[0][0], luma, f"white with '{options}'")


@test
def alpha_format_and_opacity():
    main, logo = Picture.flat("rgb0", 8, 8, R=200, G=200, B=200), Picture.flat("bgra", 8, 8, R=51, G=0, B=0, A=102)
    cases = {("", "null"): 140, ("alpha_format=premultiplied", "null"): 171, ("opacity=0.5", "hwupload"): 170}
    if fate.release() >= 8:
        tag = "setparams=alpha_mode=premultiplied"
        cases |= {("", tag): 171, ("", tag + ",hwupload"): 171, ("alpha_format=straight", tag): 140}
    for (options, filters), red in cases.items():
        near(
            drawn(main, logo, options, logo_filters=filters).picture.samples("R"),
            red,
            0,
            f"red with '{options}' after {filters}",
        )


@test
def scaling_is_that_of_scale_cuda():
    main, logo = Picture.test("nv12", 48, 32), Picture.test("bgra", 20, 10)
    wanted = drawn(main, logo, "W-w:4", logo_filters="hwupload,scale_cuda=32:16").picture
    for options in ("w=32:h=16", "w=2*W/3", "h=H/2", "w=-8:h=16"):
        same(drawn(main, logo, "W-w:4:" + options, logo_filters="null").picture, wanted, options)
    refused(main, logo, "w=40000", "Cannot scale the overlay to 40000x20000")
    refused(main, logo, "w=NAN", "Cannot scale the overlay")


@test
def crop_fields_count_on_both_inputs():
    film, logo = Picture.test("yuv420p", 64, 32), Picture.test("yuv420p", 16, 12, frame=2)
    graph = "[0]{0}crop=32:16:16:8[main];[1]{0}crop=8:6:4:2[logo];[main][logo]overlay{1}=W-w:2{2}"
    got = run_graph([film, logo], graph.format("hwupload,", "_cuda", ",hwdownload,format=yuv420p"), "yuv420p")
    same(got.picture, run_graph([film, logo], graph.format("", "", ""), "yuv420p", convert=True).picture)


# ---- Time ----


def timed_like_the_cpu(options, retime):
    """Each frame of the overlay has a grey of its own."""
    logos = [Picture.flat("yuva420p", 8, 6, Y=100 + 10 * n, U=128, V=128, A=255) for n in range(3)]
    got = drawn([GREY] * 7, logos, options, logo_filters=f"{retime},hwupload")
    wanted = run_graph([[GREY] * 7, logos], f"[1]{retime}[logo];[0][logo]overlay={options}", "yuv420p")
    same(got.shown("pts"), wanted.shown("pts"), "the timestamps")
    same(
        [(box_of(frame), max(frame.samples("Y"))) for frame in got.frames],
        [(box_of(frame), max(frame.samples("Y"))) for frame in wanted.frames],
    )


for label, arguments in {
    "repeat": ("x=4*n:y=50*t", "null"),
    "pass": ("eof_action=pass:repeatlast=0", "setpts=PTS+2"),
    "endall": ("eof_action=endall", "setpts=2*PTS"),
    "shortest": ("shortest=1", "null"),
    "past_the_end_of_main": ("x=2*n", "setpts=5*PTS"),
    "shortest_main": ("shortest=1", "setpts=5*PTS"),
    "nearest": ("ts_sync_mode=nearest", "setpts=3*PTS"),
    "enable": ("enable='between(n,2,4)'", "null"),
    "eval_init": ("x=W/2+n:eval=init", "null"),
    "nan_for_a_while": ("x='if(gte(t,0.1),y+2,NAN)':y=4", "null"),
}.items():
    fate.add(f"overlay.timed_like_the_cpu_{label}", timed_like_the_cpu, *arguments)


def commands_move_it(evaluate):
    """sendcmd comes after the filter, so each command counts from the next frame."""
    commands = (
        (0, "x 20"),
        (0.03, "y H-h"),
        (0.07, "x nonsense"),
        (0.07, "w 99999"),
        (0.11, "w 16"),
        (0.15, "opacity 0"),
    )
    script = new_file("".join(f"{time} overlay_cuda {command};" for time, command in commands))
    frames = drawn([GREY] * 6, WHITE, f"eval={evaluate}", after=f"sendcmd=f={script}").frames
    same(
        list(map(box_of, frames)), [(0, 0, 8, 6), (20, 0, 8, 6), (20, 26, 8, 6), (20, 26, 8, 6), (20, 20, 16, 12), None]
    )


for evaluate in ("frame", "init"):
    fate.add(f"overlay.commands_with_eval_{evaluate}", commands_move_it, evaluate)


# ---- Software frames ----


@test
def blu_ray_subtitles():
    events = [(0, None), (0.04, (10, 20, 24, 6)), (0.12, (4, 2, 12, 4)), (0.2, None)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.sup").write_bytes(pgs.subtitles(GREY.size, events))
        inputs = [*Job([GREY] * 7, "").input(Path(folder, "in")), "-i", "in.sup"]
        fate.ffmpeg(*inputs, "-c:v", "ffv1", "-c:s", "copy", "in.mkv", cwd=folder)

        def boxes(graph):
            arguments = (*DEVICE, "-i", "in.mkv", "-filter_complex", graph, "-f", "rawvideo", "-")
            data, size = fate.ffmpeg(*arguments, cwd=folder, convert=True).stdout, len(GREY.data)
            # After the last subtitle, the number of frames depends on which of ffmpeg's threads ends first.
            return [box_of(Picture("yuv420p", *GREY.size, data[n * size : (n + 1) * size])) for n in range(6)]

        got = boxes("[0:v]hwupload[v];[v][0:s]overlay_cuda,hwdownload,format=yuv420p")
        same(got, boxes("[0:v][0:s]overlay"))
        same(set(got), {box for _, box in events})


@test
def a_source_that_can_give_any_format_keeps_its_alpha():
    graph = "color=white@0.5:s=8x6:d=0.04,setpts=PTS[logo];[0]hwupload[main];[main][logo]overlay_cuda,hwdownload,format=yuv420p"
    near(run_graph([GREY], graph, "yuv420p").picture.rows("Y")[0][:8], (60 + 235) / 2, 1)


@test
def an_overlay_that_is_upside_down_in_memory():
    logo = Picture.test("yuva420p", 20, 14)
    same(
        drawn(GREY, logo, "4:2", logo_filters="vflip").picture,
        drawn(GREY, logo, "4:2", logo_filters="vflip,copy,hwupload").picture,
    )


@test
def an_overlay_in_another_context():
    logo = Picture.test("yuva420p", 20, 14)
    graph = "[0]hwupload[main];[1]hwupload_cuda=device=0[logo];[main][logo]overlay_cuda=4:2,hwdownload,format=yuv420p"
    result = run_graph([[GREY] * 2, [logo] * 2], graph, "yuv420p")
    same(result.frames, [drawn(GREY, logo, "4:2").picture] * 2)
    same(len(re.findall("another CUDA context", result.log)), 1, "the number of warnings")


# ---- Messages ----


@test
def refusals():
    refused(GREY, WHITE, "x=width", "Cannot parse x='width'")
    refused(GREY, WHITE, "", "with the matrix ictcp", before="setparams=colorspace=ictcp")
    refused(Picture.test("bayer_rggb8"), WHITE, "", "cannot draw on bayer_rggb8")


@test
def untagged_hd_gets_a_warning():
    main = Picture.flat("nv12", 1280, 8, Y=60, U=128, V=128)
    same(drawn([main] * 2, WHITE).log.count("has no matrix tag"), 1, "the number of warnings")
    assert "has no matrix tag" not in drawn(main, WHITE, before=FILM).log
