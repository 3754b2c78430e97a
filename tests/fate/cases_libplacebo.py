"""Tone mapping, Dolby Vision and debanding against libplacebo, which runs on the CPU.

PIXFUSE_LIBPLACEBO names a folder that has conda-forge's ffmpeg and mesa-lavapipe. docs/building.md says how to make it.
"""

import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import cielab
import fate
import rpu
from cases_deband import BANDED, debanded, distance_from_the_ramp
from fate import DEVICE, Job, near
from pictures import Picture

HDR = "setparams=colorspace=bt2020nc:color_primaries=bt2020:range=tv:color_trc="
TO_RGB = "libplacebo=format=gbrpf32le:colorspace=gbr:range=pc:dithering=none:"
SDR = "color_primaries=bt709:color_trc=bt709"
DECODED = (
    "color_primaries=bt2020:color_trc=smpte2084:peak_detect=0:tonemapping=clip:gamut_mode=clip:contrast_recovery=0"
)
SIZE, PATCH = (128, 64), 16


def theirs(*arguments):
    folder = os.environ.get("PIXFUSE_LIBPLACEBO")
    if not folder:
        raise fate.Skip("needs PIXFUSE_LIBPLACEBO")
    (driver,) = Path(folder).glob("share/vulkan/icd.d/lvp_icd*.json")
    command = [Path(folder, "bin/ffmpeg"), "-v", "error", "-nostdin", "-init_hw_device", "vulkan", *arguments]
    return subprocess.run(
        command, env={"VK_ICD_FILENAMES": str(driver)}, stdout=subprocess.PIPE, check=True, timeout=240
    ).stdout


def centres(data):
    """The R, G and B in the middle of each patch."""
    planes = [Picture("gbrpf32", *SIZE, data).rows(channel) for channel in "RGB"]
    return [
        [plane[y][x] for plane in planes]
        for y in range(PATCH // 2, SIZE[1], PATCH)
        for x in range(PATCH // 2, SIZE[0], PATCH)
    ]


def by_libplacebo(source, filters):
    return centres(theirs(*source, "-vf", filters, "-f", "rawvideo", "-"))


def by_pixfuse(source, options, before="null"):
    filters = f"{before},hwupload,scale_cuda=format=gbrpf32:{options},hwdownload,format=gbrpf32"
    return centres(fate.ffmpeg(*DEVICE, *source, "-vf", filters, "-f", "rawvideo", "-").stdout)


def patches(format, low, high):
    """Luma rises from left to right. The rows are grey, and like skin, sky and fire."""
    chroma = {"U": (512, 490, 560, 450), "V": (512, 535, 485, 570)}
    side = PATCH // 2 if "420" in format else PATCH
    return Picture.make(
        format, *SIZE, lambda c, x, y: low + (high - low) * (x // PATCH) // 7 if c == "Y" else chroma[c][y // side]
    )


def is_twice_as_close(got, fixed, wanted):
    """As the fixed curve BT.2390 is, in mean delta E."""
    new, old = (statistics.mean(map(cielab.delta_e_2000, colours, wanted)) for colours in (got, fixed))
    assert new < old / 2, f"delta E is {new:.2f}, and {old:.2f} with bt2390"


def tone_maps_alike(transfer, detects, top):
    with tempfile.TemporaryDirectory() as folder:
        source = Job(patches("yuv444p10", 250, top), "").input(Path(folder, "in"))
        wanted = by_libplacebo(source, f"{HDR}{transfer},{TO_RGB}{SDR}:peak_detect={detects}")
        # Without metadata libplacebo takes PQ to reach 10000 nits.
        peak = ":peak=10000" * (transfer == "smpte2084" and not detects)
        got = by_pixfuse(source, f"tonemap=auto:peak_detect={detects}{peak}", HDR + transfer)
        fixed = by_pixfuse(source, "tonemap=bt2390", HDR + transfer)
    is_twice_as_close(got, fixed, wanted)


for name, transfer, top in (("pq", "smpte2084", 760), ("hlg", "arib-std-b67", 900)):
    fate.add(f"libplacebo.{name}", tone_maps_alike, transfer, 0, top)
    fate.add(f"libplacebo.{name}_with_peak_detection", tone_maps_alike, transfer, 1, top)


def decodes_alike(profile):
    with tempfile.TemporaryDirectory() as folder:
        raw = Job(patches("yuv420p10", 200, 900), "").input(Path(folder, "in"))
        frame = theirs(*raw, "-c:v", "libx265", "-x265-params", "lossless=1:log-level=error", "-f", "hevc", "-")
        Path(folder, "in.hevc").write_bytes(frame + rpu.nal_unit(profile))
        source = ["-i", Path(folder, "in.hevc")]
        wanted = by_libplacebo(source, TO_RGB + DECODED + ":upscaler=bilinear:sigmoid=0")
        for got, patch in zip(by_pixfuse(source, "out_transfer=smpte2084"), wanted):
            near(got, patch, 1 / 1023, "a patch")
        got, fixed = (by_pixfuse(source, f"tonemap={curve}") for curve in ("auto", "bt2390"))
        is_twice_as_close(got, fixed, by_libplacebo(source, TO_RGB + SDR))


for profile in (5, 8):
    fate.add(f"libplacebo.dolby_vision_{profile}", decodes_alike, profile)


def debands_alike(grain):
    """The two have noise of their own, so what is compared is how far each ends from the slope that was banded."""
    with tempfile.TemporaryDirectory() as folder:
        source = Job(BANDED, "").input(Path(folder, "in"))
        filters = f"libplacebo=format=yuv444p16le:dithering=none:deband=1:deband_grain={grain}"
        wanted = Picture("yuv444p16", *BANDED.size, theirs(*source, "-vf", filters, "-f", "rawvideo", "-"))
    got, wanted = map(distance_from_the_ramp, (debanded(f"deband=1:deband_grain={grain}")[0], wanted))
    near([got], wanted, 0.15 * wanted, "the distance")


for grain in (0, 6):
    fate.add(f"libplacebo.deband_with_grain_{grain}", debands_alike, grain)
