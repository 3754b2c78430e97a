"""Tags as real files have them, and the warnings for pictures that are probably not what was meant."""

import re

import fate
from fate import Job, near, refused, run, same, test
from pictures import Picture

ORANGE = Picture.flat("yuv420p", 64, 32, Y=100, U=90, V=170)
P010 = Picture.test("p010", 32, 16)
PQ, HLG = "setparams=color_trc=smpte2084", "setparams=color_trc=arib-std-b67"
BT2020 = ":colorspace=bt2020nc:color_primaries=bt2020"
SDR = "out_transfer=bt709:out_primaries=bt709:out_color_matrix=bt709"


def tags_of(result):
    return [result.shown(key)[0] for key in ("color_space", "color_trc", "color_primaries")]


def warnings(job, **how):
    """Gives our filters' warnings over three frames."""
    job.frames = job.frames * 3
    log = run(job, input_options=["-v", "repeat+level+info"], **how).log
    return re.findall(r"(?:scale|tonemap)_cuda.*?\[warning\] (.*)", log)


def warns_once(job, *words, **how):
    lines = warnings(job, **how)
    assert len(lines) == 1 and all(word in lines[0] for word in words), f"the warnings are {lines}"


def is_quiet(*jobs):
    for job in jobs:
        same(warnings(job), [], f"what {job.before} {job.filters} warns of")


@test
def untagged_hdr_is_bt2020():
    for transfer in (PQ, HLG):
        for filters in (f"scale_cuda={SDR}", "tonemap_cuda", "scale_cuda=tonemap=hable"):
            bare, tagged = (run(Job(P010, filters, before=transfer + rest)) for rest in ("", BT2020))
            same(bare.picture, tagged.picture, filters)


@test
def yuv_tagged_gbr_is_untagged():
    for layout in ("yuv420p", "yuv444p"):
        source = Picture.flat(layout, 64, 32, Y=100, U=90, V=170)
        to_rgb = Job(source, "scale_cuda=format=rgb24", "rgb24", "setparams=colorspace=gbr")
        same(run(to_rgb).picture, Picture.flat("rgb24", 64, 32, R=165, G=79, B=21))
        warns_once(to_rgb, "gbr", "in_color_matrix")

        resized = Job(source, "scale_cuda=48:24,scale_cuda=32:16", before="setparams=colorspace=gbr")
        result = run(resized)
        same((result.picture, tags_of(result)[0]), (Picture.flat(layout, 32, 16, Y=100, U=90, V=170), "unknown"))
        warns_once(resized, "gbr", "in_color_matrix")
    is_quiet(Job(ORANGE, "scale_cuda=in_color_matrix=bt601", before="setparams=colorspace=gbr"))


def like_zimg(ours, theirs, tags):
    fate.need_filters("zscale")
    # Pale colours, which every gamut holds. As X, Y and Z they must be paler still.
    tint = 1 if "smpte428" in tags else 3
    source = Picture.make("gbrp10", 32, 16, lambda channel, x, y: 300 + 15 * x + tint * y * "RGB".index(channel))
    before = f"setparams={tags}:colorspace=gbr:range=pc"
    got = run(Job(source, f"scale_cuda={ours}", before=before))
    wanted = run(Job(source, f"zscale={theirs}:agamma=0", before=before, on_gpu=False))
    same(tags_of(got), tags_of(wanted), "the tags")
    assert got.picture != source, "nothing changed"
    for channel in "RGB":
        near(got.picture.samples(channel), wanted.picture.samples(channel), 1, channel)


for name in ("bt470m", "film", "smpte428", "jedec-p22"):
    tags = "color_trc=bt709:color_primaries="
    fate.add(f"tags.from_{name}", like_zimg, "out_primaries=bt709", "p=bt709", tags + name)
    if name != "jedec-p22":  # which zscale cannot convert to
        fate.add(f"tags.to_{name}", like_zimg, f"out_primaries={name}", f"p={name}", tags + "bt709")
for name in ("log100", "log316"):
    tags = "color_primaries=bt709:color_trc="
    fate.add(f"tags.from_{name}", like_zimg, "out_transfer=bt709", "t=bt709", tags + name)
    fate.add(f"tags.to_{name}", like_zimg, f"out_transfer={name}", f"t={name}", tags + "bt709")


@test
def every_transfer_of_h273_converts():
    names = ["log100", "log316", "iec61966-2-4", "bt1361e", "smpte428", "bt470m", "bt470bg", "smpte240m"]
    grey = Picture.flat("gbrp10", 16, 16, R=600, G=600, B=600)
    there = [f"scale_cuda=format=gbrp16:in_transfer=linear:out_transfer={name}" for name in names]
    jobs = [Job(grey, f"{first},scale_cuda=format=gbrp10:out_transfer=linear:dither=none") for first in there]
    same(fate.run_together(jobs), [grey.data] * len(names))


@test
def hdr_rgb_becomes_hdr10():
    source = Picture.make("x2rgb10", 16, 16, lambda channel, x, y: 600 << 20 | 600 << 10 | 100)
    before = "setparams=color_primaries=bt2020:color_trc=smpte2084"
    result = run(Job([source] * 2, "scale_cuda=format=yuv444p10,scale_cuda", "yuv444p10", before))
    same(result.frames, [Picture.flat("yuv444p10", 16, 16, Y=552, U=293, V=530)] * 2)
    same(tags_of(result), ["bt2020nc", "smpte2084", "bt2020"])


@test
def tonemap_alone_makes_hdr_into_bt709():
    for transfer in (PQ, HLG):
        for curve in ("bt2390", "hable"):
            alone, spelt = (
                run(Job(P010, f"scale_cuda=tonemap={curve}{rest},scale_cuda", before=transfer + BT2020))
                for rest in ("", f":{SDR}")
            )
            same((alone.picture, tags_of(alone)), (spelt.picture, ["bt709"] * 3))


@test
def tonemap_alone_leaves_sdr():
    for tags in ("smpte170m smpte170m smpte170m", "bt2020nc bt2020-10 bt2020"):
        before = "setparams=colorspace={}:color_trc={}:color_primaries={}".format(*tags.split())
        result = run(Job(P010, "scale_cuda=tonemap=hable,scale_cuda", before=before))
        same((result.picture, tags_of(result)), (P010, tags.split()))
        is_quiet(Job(P010, "scale_cuda=tonemap=hable", before=before))


@test
def hdr_for_an_sdr_reader_warns():
    for transfer in (PQ, HLG):
        for layout, rest in (("rgb24", ""), ("gray", ""), ("yuvj420p", ""), ("gbrpf32", ":mean=0.5:std=0.25")):
            options = f"scale_cuda=format={layout}{rest}"
            warns_once(Job(P010, options, layout, transfer), "washed out", "tonemap=", "out_transfer=")
    is_quiet(
        Job(P010, "scale_cuda=format=rgb24:tonemap=bt2390", "rgb24", PQ),
        Job(P010, "scale_cuda=format=rgb24:out_transfer=smpte2084", "rgb24", PQ),
        Job(P010, "scale_cuda=format=rgb48", "rgb48", PQ),
        Job(P010, "scale_cuda=16:8", before=PQ),
    )


@test
def tone_mapping_untagged_frames_warns():
    for filters in ("tonemap_cuda", "scale_cuda=tonemap=hable"):
        warns_once(Job(P010, filters), "no transfer tag", "setparams=color_trc=", "in_transfer")
        is_quiet(Job(P010, filters, before=PQ), Job(P010, filters, before="setparams=color_trc=bt709"))
    is_quiet(Job(P010, "scale_cuda=tonemap=hable:in_transfer=smpte2084"))


@test
def untagged_hd_warns_and_can_be_guessed():
    hd, sd = (Picture.flat("yuv420p", *size, Y=100, U=90, V=170) for size in ((1280, 720), (720, 576)))

    def to_rgb(source, option=""):
        return Job(source, f"scale_cuda=16:8:area:rgb24{option}", "rgb24")

    bt601, bt709 = (Picture.flat("rgb24", 16, 8, R=r, G=g, B=b) for r, g, b in ((165, 79, 21), (173, 84, 18)))
    guess = ":in_color_matrix=guess"
    tagged = Job(hd, to_rgb(hd, guess).filters, "rgb24", "setparams=colorspace=smpte170m")
    outputs = fate.run_together([to_rgb(hd), to_rgb(hd, guess), to_rgb(sd, guess), tagged])
    same(outputs, [bt601.data, bt709.data, bt601.data, bt601.data])

    warns_once(to_rgb(hd), "1280x720", "BT.601", "in_color_matrix")
    warns_once(Job(hd, "scale_cuda=16:8:out_color_matrix=bt709"), "in_color_matrix")
    is_quiet(to_rgb(sd), to_rgb(hd, guess), to_rgb(hd, ":in_color_matrix=bt601"), Job(hd, "scale_cuda=16:8"))
    refused(Job(sd, "scale_cuda=out_color_matrix=guess"), "guess is for in_color_matrix")


@test
def scaling_fields_together_warns():
    for options in ("64:16", "rotate=90"):
        warns_once(Job(ORANGE, f"scale_cuda={options}", before="setfield=tff"), "Interlaced", "interl=1")
    settled = ("64:16:interl=0", "64:16:interl=1", "64:16:interl=auto", "32:32")
    is_quiet(*(Job(ORANGE, f"scale_cuda={options}", before="setfield=tff") for options in settled))
    is_quiet(Job(ORANGE, "scale_cuda=64:16"))


for option in ("mean=0.5", "std=2", "out_float_range=0|255", "in_float_range=0|255", "black_level=16", "peak=600"):
    name = option.partition("=")[0]
    fate.add(f"tags.idle_{name}_warns", warns_once, Job(P010, f"scale_cuda={option}", before=PQ), name, "nothing")
