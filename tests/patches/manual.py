"""FFmpeg's manual, and `ffmpeg -h`, explain every option."""

import re

from harness import ROOT, case, ffmpeg, succeeded


def explains_every_option(name):
    listing = succeeded(ffmpeg("-h", f"filter={name}")).stdout.decode()
    options = dict(re.findall(r"^ {2,3}(\w+) +<\w+> +[A-Z.]{11} ?(.*)", listing, re.MULTILINE))
    assert options, listing
    silent = [option for option, text in options.items() if not re.match(r"[A-Za-z]", text)]
    assert not silent, f"no help text for {silent}"

    added = re.findall(r"^\+(.*)", (ROOT / "libavfilter-patches/manual.patch").read_text(), re.MULTILINE)
    names = "multiscale_cuda|scale_cuda" if name == "multiscale_cuda" else name  # which refers to the other
    section = "".join(part for part in "\n".join(added).split("@section ") if re.match(rf"({names})\b", part))
    items = set(re.findall(r"\w+", " ".join(re.findall(r"^@itemx? (.*)", section, re.MULTILINE))))
    assert items >= options.keys(), f"the manual lacks {options.keys() - items}"


REPLACED = [name + "_cuda" for name in ("scale", "overlay", "bwdif", "yadif", "transpose", "pad", "colorspace")]
for name in (*REPLACED, "multiscale_cuda", "xstack_cuda", "tonemap_cuda", "overlay_cursor_cuda", "cursor_track", "alphasrc"):
    case(f"manual-{name}", name)(explains_every_option)
