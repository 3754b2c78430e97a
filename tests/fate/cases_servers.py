"""The command lines of Jellyfin, Immich and Frigate, against the same job on the CPU. Raw video stands in for NVENC.

They ask for NVDEC. The emulator has none, so there ffmpeg decodes in software and the frames are uploaded.
"""

import math
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

import fate
import pgs
import rpu
from cases_libplacebo import DECODED, theirs
from fate import Job, ffmpeg, same, test
from pictures import Picture

NVDEC = "-hwaccel cuda -hwaccel_output_format cuda"
JELLYFIN = (
    f"-init_hw_device cuda=cu:0 -filter_hw_device cu {NVDEC} -noautorotate -hwaccel_flags +unsafe_output -threads 1"
)
SDR = "setparams=color_primaries=bt709:color_trc=bt709:colorspace=bt709"
HDR = "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc"
HLG = HDR.replace("smpte2084", "arib-std-b67")
TONEMAP = "tonemap_cuda=format=yuv420p:p=bt709:t=bt709:m=bt709:tonemap=bt2390:peak=100:desat=0"
DOWN = "hwdownload,format=yuv420p"
SIZE, SMALL, FRAMES = (256, 144), (128, 72), 6
SCALE, CPU_SCALE = "scale_cuda=w=128:h=72", "scale=128:72:flags=bicubic+accurate_rnd"
OVERLAY = "overlay_cuda=eof_action=pass:repeatlast=0"


def waves(format, frame, low=40, high=200, interlaced=False):
    """Smooth, and moving fast enough for a deinterlacer to matter. `low` and `high` bound the luma, in 8 bits."""
    codes = 4 if "10" in format else 1

    def sample(channel, x, y):
        if channel == "Y":
            x += 5 * (interlaced and y % 2)
            return round(codes * (low + (high - low) * (0.5 + 0.5 * math.sin((x + 9 * frame) / 17) * math.cos(y / 23))))
        return round(codes * (128 + (4 if codes == 4 else 13) * math.sin(x / 19 + y / 13 + 2 * (channel == "V"))))

    return Picture.make(format, *SIZE, sample)


def need_encoder(name):
    if name not in fate.listing("encoders"):
        raise fate.Skip(f"needs {name}, from build-ffmpeg --full")


def write_sdr(folder, interlaced=False):
    source = Job([waves("yuv420p", n, interlaced=interlaced) for n in range(FRAMES)], "").input(Path(folder, "raw"))
    options = ["-vf", f"{SDR},setfield=tff", "-flags", "+ildct+ilme"] if interlaced else ["-vf", SDR]
    ffmpeg(*source, *options, "-c:v", "mpeg2video", "-q:v", "1", "in.mkv", cwd=folder)


def write_hdr(folder, picture, tags, name):
    """Mastered at 1000 nits, which is the peak that the servers' command lines state."""
    need_encoder("libx265")
    display = "G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L(10000000,1)"
    encoder = ["-c:v", "libx265", "-x265-params", f"qp=4:log-level=error:master-display={display}"]
    ffmpeg(*Job(picture, "").input(Path(folder, "raw")), "-vf", tags, *encoder, name, cwd=folder)
    return Path(folder, name)


def frames_of(data, size):
    step = size[0] * size[1] * 3 // 2
    assert data and len(data) % step == 0, f"{len(data)} bytes are not frames of {size}"
    return [Picture("yuv420p", *size, data[at : at + step]) for at in range(0, len(data), step)]


def command(folder, before, after, size=SMALL, name="in.mkv"):
    """No argument here has a space in it."""
    words = [*before.split(), "-i", name, *after.split(), "-f", "rawvideo", "-"]
    return frames_of(ffmpeg(*words, cwd=folder, convert=True).stdout, size)


def alike(got, wanted, mean, most):
    same(len(got), len(wanted), "the number of frames")
    for number, pair in enumerate(zip(got, wanted)):
        for channel in "YUV":
            errors = [abs(a - b) for a, b in zip(*(picture.samples(channel, 2) for picture in pair))]
            found = statistics.mean(errors), max(errors)
            assert found[0] <= mean and found[1] <= most, f"{channel} of frame {number} is out by {found}"


@test
def jellyfins_probes():
    def said(*arguments):
        return ffmpeg(*arguments).stdout.decode()

    assert re.match(r"ffmpeg version \d+\.\d", said("-version")) and "cuda" in said("-hwaccels").split()
    same({"yadif_cuda", "overlay_cuda", "hwupload_cuda", "alphasrc", "bwdif_cuda"} - fate.listing("filters"), set())
    for name, words in {
        "scale_cuda": 'Output format (default "same")',
        "tonemap_cuda": "GPU accelerated HDR to SDR tonemapping",
        "overlay_cuda": "alpha_format",
    }.items():
        assert words in said("-h", f"filter={name}"), f"{name}'s help lacks {words}"


def sdr_chain(before, ours, cpu, size=SMALL, interlaced=False):
    with tempfile.TemporaryDirectory() as folder:
        write_sdr(folder, interlaced)
        alike(command(folder, before, ours, size), command(folder, "-noautorotate", cpu, size), 0.5, 2)


PLAIN = f"{SCALE}:format=yuv420p"
for label, case in {
    "jellyfin_plain": (JELLYFIN, f"-noautoscale -vf {SDR},{PLAIN}", f"-vf {CPU_SCALE}"),
    "jellyfin_software_encoder": (JELLYFIN, f"-noautoscale -vf fps=10,{SDR},{PLAIN},{DOWN}", f"-vf fps=10,{CPU_SCALE}"),
    "jellyfin_yadif": (JELLYFIN, f"-vf {SDR},yadif_cuda=0:-1:0,{PLAIN}", f"-vf yadif,{CPU_SCALE}", SMALL, True),
    "jellyfin_bwdif": (JELLYFIN, f"-vf {SDR},bwdif_cuda=1:-1:0,{PLAIN}", f"-vf bwdif,{CPU_SCALE}", SMALL, True),
    "jellyfin_rotated": (
        JELLYFIN + " -display_rotation 0",
        f"-noautoscale -vf {SDR},transpose_cuda=dir=clock,scale_cuda=w=72:h=128:format=yuv420p",
        "-vf transpose=clock,scale=72:128:flags=bicubic+accurate_rnd",
        SMALL[::-1],
    ),
    "immich": (NVDEC, "-vf scale_cuda=-2:72:format=nv12 -pix_fmt yuv420p", f"-vf {CPU_SCALE}"),
    "immich_software": ("", "-vf hwupload_cuda,scale_cuda=-2:72:format=nv12 -pix_fmt yuv420p", f"-vf {CPU_SCALE}"),
    "frigate": (
        f"-hwaccel_device 0 {NVDEC}",
        f"-r 10 -vf fps=10,{SCALE},hwdownload,format=nv12 -pix_fmt yuv420p",
        f"-r 10 -vf fps=10,{CPU_SCALE}",
    ),
}.items():
    fate.add(f"servers.{label}", sdr_chain, *case)


@test
def jellyfin_trickplay():
    with tempfile.TemporaryDirectory() as folder:
        write_sdr(folder)

        def thumbnails(before, filters):
            output = ["-vf", f"setpts=N/25/TB,fps=10,{filters}", "-c:v", "mjpeg", "-qscale:v", "2", "-f", "image2pipe"]
            ffmpeg(*before.split(), "-i", "in.mkv", *output, "out", cwd=folder, convert=True)
            return command(folder, "-f image2pipe -c:v mjpeg", "-pix_fmt yuvj420p", name="out")

        # JPEG is BT.601, to which ffmpeg converts the frames of a CUDA chain by itself.
        wanted = thumbnails("", CPU_SCALE + ",zscale=matrix=470bg:range=pc")
        alike(thumbnails(JELLYFIN, f"{SDR},{PLAIN},{DOWN}"), wanted, 1, 5)


def hdr_chain(tags, before, ours, range="tv", dolby=False):
    with tempfile.TemporaryDirectory() as folder:
        picture = waves("yuv420p10", 0, 60, 170)
        given = plain = write_hdr(folder, picture, tags, "in.hevc")
        if dolby:
            given.write_bytes(given.read_bytes() + rpu.nal_unit(5))
            filters = f"libplacebo=format=yuv420p10:colorspace=bt2020nc:range=tv:{DECODED}"
            decoded = theirs("-i", given, "-vf", filters, "-f", "rawvideo", "-")
            plain = write_hdr(folder, Picture("yuv420p10", *SIZE, decoded), HDR, "hdr10.hevc")
        light = f"colorspace=bt709:color_primaries=bt709:color_trc=bt709:range={range}:tonemapping=bt.2390"
        cpu = f"libplacebo=w=128:h=72:format=yuv420p:{light}:gamut_mode=clip:contrast_recovery=0:peak_detect=0"
        wanted = theirs("-i", plain, "-vf", cpu, "-f", "rawvideo", "-")
        # libplacebo allows for a display's black and fades highlights, so the two agree only roughly.
        wanted = frames_of(wanted, SMALL)
        alike(command(folder, before, f"-vf {ours}", name=given), wanted, 6, 20)
        (unmapped,) = command(folder, "", f"-vf {CPU_SCALE} -pix_fmt yuv420p", name=given)
        distance = statistics.mean(abs(a - b) for a, b in zip(unmapped.samples("Y"), wanted[0].samples("Y")))
        assert distance > 6, f"a picture that is not tone mapped would pass, at {distance}"


IMMICH = "desat=0:matrix=bt709:primaries=bt709:range=pc:tonemap=bt2390:tonemap_mode=lum:transfer=bt709:peak=100"
for label, case in {
    "jellyfin_hdr10": (HDR, JELLYFIN, f"{HDR},{SCALE},{TONEMAP}"),
    "jellyfin_hlg": (HLG, JELLYFIN, f"{HLG},{SCALE},{TONEMAP}"),
    "jellyfin_dolby_vision_5": ("null", JELLYFIN, f"{HDR},{SCALE},{TONEMAP}", "tv", True),
    "jellyfin_hdr10_software": (
        HDR,
        JELLYFIN.replace(NVDEC, "").replace("-hwaccel_flags +unsafe_output", ""),
        f"{HDR},scale=128:72,format=p010le,hwupload=derive_device=cuda,{TONEMAP}",
    ),
    "immich_hdr10": (HDR, NVDEC, f"scale_cuda=-2:72,tonemap_cuda={IMMICH}:format=nv12 -pix_fmt yuv420p", "pc"),
}.items():
    fate.add(f"servers.{label}", hdr_chain, *case)


SRT = "1\n00:00:00,080 --> 00:00:00,160\nTwo lines\nof <i>text</i>\n"
ASS = """[Script Info]
ScriptType: v4.00+
PlayResX: 256
PlayResY: 144
YCbCr Matrix: TV.709

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, OutlineColour, BorderStyle, Outline, Alignment
Style: Default,DejaVu Sans,60,&H402040F0,&H00000000,1,2,5

[Events]
Format: Layer, Start, End, Style, Text
Dialogue: 0,0:00:00.08,0:00:00.16,Default,{\\move(90,70,160,70)}Sign
"""


def text_subtitles(name, text):
    fate.need_filters("subtitles")
    with tempfile.TemporaryDirectory() as folder:
        write_sdr(folder)
        Path(folder, name).write_text(text)
        # NVDEC's MPEG-2 is not bit-exact, so both chains start from its frames.
        ffmpeg(*JELLYFIN.split(), "-i", "in.mkv", "-c:v", "ffv1", "decoded.mkv", cwd=folder, convert=True)
        graph = (
            f"alphasrc=s=256x144:r=25:start='0',format=yuva420p,subtitles=f='{name}':alpha=1:sub2video=1:fontsdir='.',"
            f"hwupload=derive_device=cuda[sub];[0:0]{SDR},scale_cuda=format=yuv420p[main];"
            f"[main][sub]{OVERLAY}:alpha_format=premultiplied"
        )
        got = command(folder, JELLYFIN, f"-noautoscale -filter_complex {graph}", SIZE)
        plain = command(folder, "", "", SIZE, "decoded.mkv")
        same([a != b for a, b in zip(got, plain)], [False, False, True, True, False, False], "the frames with text")
        # FFmpeg 7.1 draws in BT.601 whatever the script says, and converting 4:2:0 from that moves luma at the edges.
        bounds = (0.2, 8) if fate.release() == 7 and name.endswith(".ass") else (0.1, 3)
        alike(got, command(folder, "", f"-vf subtitles={name}", SIZE, "decoded.mkv"), *bounds)


fate.add("servers.jellyfin_text_subtitles", text_subtitles, "in.srt", SRT)
fate.add("servers.jellyfin_ass_subtitles", text_subtitles, "in.ass", ASS)


@test
def jellyfin_blu_ray_subtitles():
    with tempfile.TemporaryDirectory() as folder:
        events = [(0, None), (0.04, (40, 100, 60, 20)), (0.2, None)]
        Path(folder, "in.sup").write_bytes(pgs.subtitles(SIZE, events))
        source = Job([waves("yuv420p", n) for n in range(7)], "").input(Path(folder, "raw"))
        ffmpeg(*source, "-i", "in.sup", "-vf", SDR, "-c:v", "ffv1", "-c:s", "copy", "both.mkv", cwd=folder)
        plain_c = "-cpuflags 0"  # in a build with no x86asm, swscale's fast_bilinear gives garbage otherwise
        branch = "[0:1]scale,scale=128:72:fast_bilinear,format=yuva420p"
        graph = f"{branch},hwupload=derive_device=cuda[sub];[0:0]{SDR},{PLAIN}[main];[main][sub]{OVERLAY}"
        got = command(folder, f"{plain_c} {JELLYFIN}", f"-noautoscale -filter_complex {graph}", name="both.mkv")
        graph = f"{branch}[sub];[0:0]{CPU_SCALE}[main];[main][sub]overlay=eof_action=pass:repeatlast=0"
        # After the last subtitle, the frames depend on which of ffmpeg's threads ends first.
        alike(got[:4], command(folder, plain_c, f"-filter_complex {graph}", name="both.mkv")[:4], 0.5, 2)
        same(got[3].rows("Y")[55][30], 235, "the subtitle's luma")


def times_of(graph, cwd=None):
    log = ffmpeg("-filter_complex", graph + ",showinfo=checksum=0", "-f", "null", "-", cwd=cwd).stderr
    return [float(time) for time in re.findall(r" pts_time:(\S+)", log)]


@test
def alphasrc_is_transparent_and_black():
    for format, values in ("yuva420p", {"Y": 16, "U": 128, "V": 128}), ("bgra", {"R": 0, "G": 0, "B": 0}):
        data = ffmpeg("-filter_complex", f"alphasrc=s=35x21:r=1:d=1,format={format}", "-f", "rawvideo", "-").stdout
        same(data, Picture.flat(format, 35, 21, A=0, **values).data)
    same(times_of("alphasrc=r=10:start='00\\:01\\:00.05':d=0.2"), [60, 60.1, 60.2])


@test
def sub2video_drops_repeated_empty_frames():
    fate.need_filters("subtitles")
    with tempfile.TemporaryDirectory() as folder:
        later = "\n2\n00:00:00,400 --> 00:00:00,440\nEnd\n"
        Path(folder, "in.srt").write_text(SRT + later)
        graph = "alphasrc=r=25:d=0.56,subtitles=in.srt:alpha=1"
        same(times_of(graph + ":sub2video=1", folder), [0, 0.08, 0.12, 0.16, 0.4, 0.44, 0.48, 0.52])
        same(len(times_of(graph, folder)), 14)


@test
def example_application():
    program = Path(os.environ["PIXFUSE_BUILD"], "examples/scale_libavfilter")
    if not program.exists():
        raise fate.Skip("needs a build with the Meson option libav")
    same(subprocess.check_output(program, env=fate.ENVIRONMENT), b"320x180, 255,1,0\n")
