"""On CUDA frames, crop chooses the window that it does on software frames."""

from harness import case, convert, frames, same

CHAINS = {
    "odd": "crop=33:21:5:3",
    "centred": "crop=30:20",
    "past-the-edge": "crop=20:10:100:100",
    "subsampling-variables": "crop=16*hsub:8*vsub:4*hsub:2*vsub",
    "nested": "crop=50:40:6:2,crop=iw/2:ih/2",
    "nested-at-the-corner": "crop=50:40:6:2,crop=10:10:100:100",
    "keep-aspect": "setsar=1,crop=48:40,crop=24:40:keep_aspect=1",
    "through-other-filters": "crop=32:16:2:4,null,setpts=PTS,split[a][b];[b]nullsink;[a]null",
}


def like_the_cpu(fmt, chain):
    same(
        frames(convert(fmt, "64x48", f"hwupload=all_formats=1,{chain},scale_cuda,hwdownload,format={fmt}")),
        frames(convert(fmt, "64x48", chain)),
    )


for fmt in ("nv12", "yuv422p", "yuv444p", "rgba"):
    for name, chain in CHAINS.items():
        case(f"crop-{name}-{fmt}", fmt, chain)(like_the_cpu)
case("crop-exact", "yuv444p", "crop=33:21:5:3:exact=1")(like_the_cpu)


@case("crop-is-used-up-by-scale_cuda")
def used_up():
    graph = "hwupload,crop=32:16,scale_cuda=64:48,scale_cuda=iw:ih,hwdownload,format=nv12"
    same(frames(convert("nv12", "64x48", graph))[0], "#dimensions 0: 64x48")
