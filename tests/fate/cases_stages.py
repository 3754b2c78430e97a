"""The stages and the kernel that -v verbose names for typical conversions, pinned as text in fate-refs/stages."""

import re

import fate
from fate import Job
from pictures import Picture

HDR10 = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084"
HLG = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=arib-std-b67"
BT709 = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709"
TO_HDR10 = "out_transfer=smpte2084:out_primaries=bt2020:out_color_matrix=bt2020"
IMAGENET = "mean=0.485|0.456|0.406:std=0.229|0.224|0.225"

# For each: the input's format, the output's, the options, and the input's tags.
CONVERSIONS = {
    "half": ("nv12", "nv12", "48:32", BT709),
    "double-lanczos": ("nv12", "nv12", "192:128:lanczos", BT709),
    "half-10-bit": ("p010", "p010", "48:32", BT709),
    "half-to-8-bit": ("p010", "nv12", "48:32", BT709),
    "to-8-bit": ("p010", "nv12", "iw:ih", BT709),
    "to-planar": ("nv12", "yuv420p", "iw:ih", BT709),
    "420-to-444": ("nv12", "yuv444p", "iw:ih", BT709),
    "capture-card": ("uyvy422", "nv12", "iw:ih", BT709),
    "to-rgb": ("nv12", "bgra", "iw:ih", BT709),
    "half-to-rgb": ("nv12", "rgb24", "48:32", BT709),
    "desktop": ("bgr0", "nv12", "iw:ih", ""),
    "half-desktop": ("bgr0", "nv12", "48:32", ""),
    "half-10-bit-desktop": ("x2rgb10", "p010", "48:32", ""),
    "to-gray": ("nv12", "gray", "iw:ih", BT709),
    "to-full-range": ("nv12", "nv12", "out_range=pc", BT709),
    "to-bt601": ("nv12", "nv12", "out_color_matrix=bt601", BT709),
    "chroma-siting": ("yuv420p", "yuv420p", "out_chroma_loc=center", BT709),
    "constant-luminance": ("bgr0", "p010", "out_color_matrix=bt2020c", ""),
    "alpha": ("bgra", "bgra", "48:32", ""),
    "alpha-420": ("yuva420p", "yuva420p", "48:32", BT709),
    "linear-light": ("nv12", "nv12", "48:32:linear_light=1", BT709),
    "hdr10-to-sdr": ("p010", "nv12", "tonemap=bt2390", HDR10),
    "half-hdr10-to-sdr": ("p010", "nv12", "48:32:tonemap=hable", HDR10),
    "hlg-to-sdr": ("p010", "nv12", "tonemap=bt2390", HLG),
    "hlg-to-hdr10": ("p010", "p010", TO_HDR10, HLG),
    "hdr10-to-hlg": ("p010", "p010", "out_transfer=arib-std-b67", HDR10),
    "sdr-to-hdr10": ("nv12", "p010", TO_HDR10, BT709),
    "to-p3": ("rgb24", "rgb24", "out_primaries=smpte432", ""),
    "to-linear-float": ("rgb24", "gbrpf32", "in_transfer=srgb:out_transfer=linear", ""),
    "network-input": ("nv12", "gbrpf32", f"32:32:bilinear:fit_mode=contain:clamp=1:{IMAGENET}", BT709),
    "network-output": ("gbrpf32", "nv12", "192:128", ""),
    "bayer": ("bayer_rggb8", "nv12", "iw:ih", ""),
    "half-raw-bayer": ("bayer_rggb16", "rgb24", "48:32:black_level=4096:wb_gains=1.9|1|1.6", ""),
    "depth-pack": ("grayf32", "yuv420p", "depth=pack", ""),
    "depth-unpack": ("gray16", "grayf32", "depth=unpack", ""),
    "deband": ("nv12", "nv12", "48:32:deband=1", BT709),
    "letterbox": ("nv12", "nv12", "64:64:fit_mode=contain", BT709),
    "rotated": ("nv12", "nv12", "rotate=90", BT709),
    "fields": ("yuv420p", "yuv420p", "60:40:interl=1", BT709),
    "crop": ("nv12", "nv12", "48:32:crop_w=60:crop_h=40", BT709),
    "pan": ("nv12", "nv12", "48:32:crop_w=60:crop_h=40:crop_x=n/4", BT709),
    "zoom-float": ("gbrpf32", "gbrpf32", "48:32:crop_w=iw-n:crop_h=cw/a", ""),
}


def stages_of(source, format, options, tags):
    job = Job(Picture.test(source, 96, 64), f"scale_cuda={options}:format={format}", format, tags)
    log = fate.attempt(job, input_options=["-v", "verbose"]).stderr
    kernel, stages = re.search(r"((?:weights from the device, )?kernel \w+).*\n.*stages: (.*)", log).groups()
    return f"{stages}; {kernel}"


fate.text_references("stages", {label: lambda row=row: stages_of(*row) for label, row in CONVERSIONS.items()})
