"""The options are a promise: their names, their order, and their help."""

import re

import fate
from fate import Job, run, same, test
from pictures import Picture

STOCK = "w h interp_algo format passthrough use_filters param force_original_aspect_ratio force_divisible_by reset_sar"
STOCK_BEFORE_9 = STOCK.replace(" use_filters", "") + " use_filters"
# Each option, with the values that it has names for.
OURS = """
    in_color_matrix=auto,guess,bt601,bt470,smpte170m,bt470bg,bt709,fcc,smpte240m,bt2020,bt2020nc,bt2020c,ycgco out_color_matrix
    in_range=auto,unknown,limited,mpeg,tv,full,jpeg,pc out_range
    in_chroma_loc=auto,unknown,left,center,topleft,top,bottomleft,bottom out_chroma_loc dither=auto,none,ordered
    in_transfer=auto,bt709,smpte170m,smpte240m,bt2020-10,bt2020-12,gamma22,bt470m,gamma28,bt470bg,srgb,iec61966-2-1,\
linear,smpte2084,arib-std-b67,log100,log316,iec61966-2-4,xvycc,bt1361e,smpte428 out_transfer
    in_primaries=auto,bt709,bt470bg,smpte170m,smpte240m,bt2020,smpte431,smpte432,bt470m,film,smpte428,jedec-p22,ebu3213
    out_primaries
    tonemap=auto,bt2390,hable,mobius,reinhard,clip,bt2446a peak linear_light fit_mode=fill,contain,cover fillcolor
    crop_x crop_y crop_w crop_h rotate=auto hflip vflip interl in_float_range out_float_range clamp mean std
    debayer=gradient,bilinear bayer_bits black_level wb_gains depth=none,pack,unpack deint=none,bwdif,yadif
    peak_detect target_peak apply_dovi lut deband deband_threshold deband_radius deband_grain
"""
TONEMAP = """
    tonemap=bt2390,hable,mobius,reinhard,clip,none,linear,gamma tonemap_mode=max,rgb,lum,itp,auto
    transfer=bt709,bt2020,smpte2084 t matrix=bt709,bt2020 m primaries=bt709,bt2020 p range=tv,pc,limited,full r
    format apply_dovi tradeoff=auto,disabled,enabled peak param desat threshold
"""


def help_of(name):
    """Gives the description, and for each option its help and the help of each named value."""
    lines = fate.ffmpeg("-h", f"filter={name}").stdout.decode().splitlines()
    options = {}
    for line in lines:
        if found := re.fullmatch(r" +(\S+) +(<\w+>|-?\d+) +[.A-Z]{11} ?(.*)", line):
            if found[2].startswith("<"):
                options[found[1]] = (found[3], {})
            else:
                list(options.values())[-1][1][found[1]] = found[3]
    return lines[1].strip(), options


def is_pinned(name, description, pinned):
    got_description, options = help_of(name)
    same(got_description, description)
    wanted = [word.partition("=") for word in pinned.split()]
    same(list(options), [option for option, _, _ in wanted], "the order")
    page = "docs/hdr.md" if name == "tonemap_cuda" else "docs/scale_cuda.md"
    manual = (fate.ROOT / page).read_text()
    for option, _, values in wanted:
        text, named = options[option]
        assert not text.startswith("(") and text and all(named.values()), f"{option} lacks help"
        assert f"`{option}`" in manual, f"{page} lacks {option}"
        if values:
            same(",".join(named), values, option)


@test
def of_scale_cuda():
    stock = (STOCK if fate.release() >= 9 else STOCK_BEFORE_9).replace(
        "algo", "algo=nearest,bilinear,bicubic,lanczos,spline36,area,super"
    )
    is_pinned("scale_cuda", "GPU accelerated video resizer", stock + OURS)


@test
def of_tonemap_cuda():
    is_pinned("tonemap_cuda", "GPU accelerated HDR to SDR tonemapping", TONEMAP)


@test
def stock_ones_come_first_with_their_help():
    fate.need_filters("scale_cuda_stock")
    ours, stock = (
        [(name, re.sub(r" \(from .*?\)", "", text)) for name, (text, _) in help_of(filter_name)[1].items()]
        for filter_name in ("scale_cuda", "scale_cuda_stock")
    )
    assert len(stock) >= 8
    same(ours[: len(stock)], stock)


@test
def verbose_shows_the_plan_once():
    result = run(Job([Picture.test("nv12")] * 3, "scale_cuda=20:12:lanczos"), input_options=["-v", "verbose"])
    same(len(re.findall(r"^\[Parsed_scale_cuda.*lanczos.*kernel", result.log, re.MULTILINE)), 1, "the count of plans")
    same(result.log.count("stages: "), 1, "the count of lists of stages")


@test
def colorspace_and_color_range_of_the_output():
    red = Picture.flat("nv12", 16, 16, Y=81, U=90, V=240)
    job = Job(red, "scale_cuda", before="setparams=colorspace=smpte170m:range=tv")
    result = run(job, output_options=["-colorspace", "bt709", "-color_range", "pc"])
    same(result.shown("color_space") + result.shown("color_range"), ["bt709", "pc"])
    for channel, value in zip("YUV", (54, 99, 255)):
        fate.near(result.picture.samples(channel), value, 1, channel)


@test
def format_same():
    for source in (Picture.test("nv12"), Picture.test("p010")):
        same(run(Job(source, "scale_cuda=format=same:passthrough=0")).picture, source)


@test
def gray_is_full_range_unless_asked():
    source = Picture.make("nv12", 16, 16, lambda channel, x, y: (16, 235)[x % 2])
    for options, wanted in (("", [0, 255]), (":out_range=tv", [16, 235])):
        result = run(Job(source, f"scale_cuda=format=gray{options}", "gray", "setparams=range=tv"))
        same(result.picture.samples("Y"), wanted * 128)
