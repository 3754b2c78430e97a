"""hwcontext_cuda's uploads and downloads."""

from harness import ON_EMULATOR, UPLOADERS, Skip, case, convert, ffmpeg, frames, pixfuse_formats, pngs, refused, same


def round_trip(fmt, size, uploader, before="null"):
    through_gpu = convert(fmt, size, f"{before},{uploader}=all_formats=1,hwdownload,format={fmt}")
    same(frames(through_gpu), frames(convert(fmt, size, before)))


for name in pixfuse_formats():
    case(f"round-trip-{name}", name, "66x50" if "bayer" in name else "65x49", "hwupload")(round_trip)

for uploader in UPLOADERS:
    for name in ("nv12", "yuv420p", "yuva420p", "p010le", "rgb24"):
        for size in ("65x49", "1x1"):
            case(f"last-chroma-row-{uploader}-{name}-{size}", name, size, uploader)(round_trip)
        case(f"negative-line-size-{uploader}-{name}", name, "65x49", uploader, "vflip")(round_trip)
    case(f"cropped-corner-{uploader}", "yuv420p", "640x48", uploader, "crop=10:6:630:42")(round_trip)


def failure_ends_the_run(call, number):
    if not ON_EMULATOR:
        raise Skip("only the emulator can be told to fail")
    done = convert("nv12", "64x48", "hwupload,hwdownload,format=nv12", "-f", "rawvideo", FAIL=f"{call}:{number}")
    refused(done, "on purpose", call)
    assert not done.stdout, "a frame came out all the same"


# Two planes go up, and two come down.
for number in range(1, 5):
    case(f"failed-copy-{number}", "cuMemcpy2DAsync", number)(failure_ends_the_run)
case("failed-wait", "cuStreamSynchronize", 1)(failure_ends_the_run)


@case("picture-larger-than-the-pool")
def larger_than_the_pool():
    command = "-reinit_filter 0 -f image2pipe -i - -vf hwupload_cuda=all_formats=1 -f null -"
    refused(ffmpeg(*command.split(), stdin=pngs("32x32", "32x400")), "32x400", "32x32")
