"""Checksums that say that nothing has moved. tests/lavfi/options.cpp shows that such options give the right pixels."""

import fate
from fate import Job
from pictures import Picture

HDR10 = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084"
HLG = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=arib-std-b67"
TO_SDR = "out_transfer=bt709:out_primaries=bt709:out_color_matrix=bt709"


def job(source, options, format="", before=""):
    return Job(Picture.test(source, 98, 66), f"scale_cuda={options}:format={format or source}", format, before)


fate.references(
    "scale",
    {
        f"{algorithm}-{way}": job("nv12", f"{size}:interp_algo={algorithm}")
        for algorithm in ("nearest", "bilinear", "bicubic", "lanczos", "spline36", "area")
        for way, size in (("down", "41:29"), ("up", "151:90"))
    }
    | {
        "half": job("nv12", "iw/2:ih/2"),
        "half-p010": job("p010", "iw/2:ih/2"),
        "half-bgra": job("bgra", "iw/2:ih/2"),
        "half-p010-nv12": job("p010", "iw/2:ih/2", "nv12"),
        "half-bgra-nv12": job("bgra", "iw/2:ih/2", "nv12"),
        "one-pixel": job("yuv420p", "1:1"),
        "past-8-to-1": job("nv12", "7:5:interp_algo=lanczos"),
        "not-widened": job("nv12", "41:29:use_filters=0"),
        "catmull-rom": job("nv12", "41:29:param=0.5"),
        "linear-light": job("bgr0", "41:29:linear_light=1"),
        "fields": job("yuv420p", "60:40:interl=1"),
        "contain": job("nv12", "64:64:fit_mode=contain:fillcolor=orange"),
        "cover": job("nv12", "64:64:fit_mode=cover"),
        "fractional-crop": job("nv12", "48:32:crop_x=10.25:crop_y=3.5:crop_w=50.5:crop_h=40"),
        "turned": job("nv12", "40:60:rotate=90:hflip=1"),
        # Only large pictures take the column kernel.
        "large-linear-light": job("nv12", "2560:1440,scale_cuda=1202:676:linear_light=1"),
        "large-float": job("gbrpf32", "2560:1440,scale_cuda=1202:676:lanczos"),
        "large-deep-alpha": job("rgba64", "2560:1440,scale_cuda=1202:676:bilinear"),
        "large-bayer": Job(Picture.test("bayer_rggb8", 2560, 1440, period=14), "scale_cuda=1202:676:format=nv12", "nv12"),
    },
)

fate.references(
    "color",
    {
        f"to-{matrix}": job("bgr0", f"out_color_matrix={matrix}", "nv12")
        for matrix in ("bt601", "bt709", "fcc", "smpte240m", "bt2020nc", "bt2020c", "ycgco")
    }
    | {
        f"tonemap-{curve}": job("p010", f"{TO_SDR}:tonemap={curve}", "nv12", HDR10)
        for curve in ("bt2390", "hable", "mobius", "reinhard", "clip")
    }
    | {
        "tonemap-scaled": job("p010", f"48:32:{TO_SDR}:tonemap=bt2390", "nv12", HDR10),
        "tonemap-hlg": job("p010", f"{TO_SDR}:tonemap=bt2390", "nv12", HLG),
        "tonemap-default": job("p010", f"48:32:{TO_SDR}", "nv12", HDR10),
        "tonemap-bt2446a": job("p010", "tonemap=bt2446a", "nv12", HLG),
        "peak-detect": Job(
            [Picture.test("p010", 98, 66, frame) for frame in range(4)], "scale_cuda=peak_detect=1", before=HLG
        ),
        "tonemap_cuda": Job(Picture.test("p010", 98, 66), "tonemap_cuda=desat=0.5", before=HDR10),
        "sdr-to-pq": job("nv12", "out_transfer=smpte2084:out_primaries=bt2020:out_color_matrix=bt2020", "p010"),
        "to-linear": job("rgb24", "in_transfer=srgb:out_transfer=linear", "gbrpf32"),
        "to-bgra": job("nv12", "in_color_matrix=bt709", "bgra"),
        "to-full-range": job("nv12", "out_range=pc"),
        "to-center": job("yuv420p", "out_chroma_loc=center"),
        "dithered": job("p010", "dither=auto", "nv12"),
        "undithered": job("p010", "dither=none", "nv12"),
        "normalised": job("nv12", "32:32:mean=0.485|0.456|0.406:std=0.229|0.224|0.225", "gbrpf32"),
        "bayer-gradient": job("bayer_rggb8", "debayer=gradient", "nv12"),
        "bayer-bilinear": job("bayer_rggb16", "debayer=bilinear:black_level=4096:wb_gains=1.9|1|1.6", "rgb24"),
        "depth-pack": job("grayf32", "depth=pack", "yuv420p"),
        "depth-unpack": job("gray16", "depth=unpack", "grayf32"),
    },
)
