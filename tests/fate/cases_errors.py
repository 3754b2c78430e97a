"""Bad input gets one message, which names the value and the way out."""

import fate
from fate import Job, refused, run, same, test
from pictures import Picture

NV12 = Picture.test("nv12")

for label, (filters, *parts) in {
    "format": ("scale_cuda=format=pal8", "pal8", "nv12"),
    "big_endian": ("scale_cuda=format=p010be", "p010be", "nv12"),
    "bayer_output": ("scale_cuda=format=bayer_rggb8", "bayer_rggb8", "another output format"),
    "too_wide": ("scale_cuda=32769:16", "32769x16", "32768"),
    "far_too_wide": ("scale_cuda=2147483647:-2", "2147483647", "32768"),
    "too_many_pixels": ("scale_cuda=32768:32768", "32768x32768", "smaller"),
    "no_pixels": ("scale_cuda=-8:1", "x1 cannot", "set w and h"),
    "size_expression": ("scale_cuda=iw/:ih", "Error when evaluating", "iw/"),
    "matrix_for_rgb": ("scale_cuda=format=bgra:out_color_matrix=bt709", "bgra", "matrix"),
    "foreign_matrix": ("scale_cuda=out_color_matrix=14", "ictcp", "out_color_matrix"),
    "lobes": ("scale_cuda=20:20:lanczos:param=0.5", "0.5", "16"),
    "angle": ("scale_cuda=rotate=45", "45", "0, 90, 180, 270"),
    "turned_fields": ("scale_cuda=rotate=90:interl=1", "interlace"),
    "crop_size": ("scale_cuda=crop_w=37", "crop_w is 37", "36"),
    "crop_variable": ("scale_cuda=crop_x=width", "crop_x='width'", "iw, ih"),
    "crop_nan": ("scale_cuda=crop_y=0/0", "crop_y is not a number"),
    "two_means": ("scale_cuda=format=gbrpf32:mean=1|2", "mean is '1|2'", "three"),
    "four_means": ("scale_cuda=format=gbrpf32:mean=1|2|3|4", "mean is '1|2|3|4'", "three"),
    "slashes": ("scale_cuda=format=gbrpf32:mean=1/2/3", "mean is '1/2/3'", "1|0.5|2"),
    "zero_std": ("scale_cuda=format=gbrpf32:std=1|0|1", "std is '1|0|1'", "may be 0"),
    "dashed_range": ("scale_cuda=format=gbrpf32:out_float_range=0-255", "'0-255'", "0|255"),
    "empty_range": ("scale_cuda=format=gbrpf32:out_float_range=0|0", "'0|0'", "differ"),
    "depth_from_colour": ("scale_cuda=depth=pack", "nv12", "grayf32"),
    "tonemap_format": ("tonemap_cuda=format=nv13", "nv13", "same"),
}.items():
    fate.add(f"errors.{label}", refused, Job(NV12, filters), *parts)

for label, (tag, options, *parts) in {
    "matrix": ("colorspace=ictcp", "format=bgra", "ictcp", "in_color_matrix"),
    "matrix_of_bars": ("colorspace=smpte2085", "20:40:fit_mode=contain", "smpte2085", "in_color_matrix"),
}.items():
    job = Job(NV12, f"scale_cuda={options}", "bgra" if "bgra" in options else "", f"setparams={tag}")
    fate.add(f"errors.tagged_{label}", refused, job, *parts)


@test
def software_frames():
    refused(Job(NV12, "scale_cuda=20:20", on_gpu=False), "nv12", "hwupload_cuda")


@test
def slanted_display_matrix():
    refused(
        Job(NV12, "scale_cuda=rotate=auto"), "30", "rotate", input_options=["-noautorotate", "-display_rotation", "30"]
    )


@test
def a_graph_that_feeds_itself_ends():
    graph = "[a]pad=64:64,hwupload_cuda,scale_cuda,hwdownload,format=nv12,split[a][out]"
    done = fate.ffmpeg("-filter_complex", graph, "-map", "[out]", "-f", "null", "-", check=False, convert=True)
    assert done.returncode >= 0 and "circular" in done.stderr, done.stderr[-400:]


def on_a_lesser_device(setting, value, job, *parts):
    if fate.ON_GPU:
        raise fate.Skip("needs the emulator")
    refused(job, *parts, environment={f"PIXFUSE_EMULATOR_{setting}": value})


fate.add("errors.old_driver", on_a_lesser_device, "DRIVER", "9020", Job(NV12, "scale_cuda=20:20"), "driver", "9.2")
fate.add(
    "errors.old_card", on_a_lesser_device, "CAPABILITY", "52", Job(NV12, "scale_cuda=20:20"), "5.2", "scale_cuda_stock"
)
fate.add(
    "errors.no_memory",
    on_a_lesser_device,
    "MEMORY",
    "1000000",
    Job(NV12, "scale_cuda=2000:2000"),
    "2000x2000",
    "smaller",
)


@test
def numbers_as_people_type_them():
    spellings = ["0.5|0.5|0.5", "'0.5,0.5,0.5'", "'0.5, 0.5, 0.5'", "'.5 .5 5e-1'", "0.5"]
    outputs = fate.run_together(
        [Job(NV12, f"scale_cuda=format=gbrpf32:mean={text}", "gbrpf32") for text in [*spellings, "0"]]
    )
    same([data == outputs[0] for data in outputs], [True] * len(spellings) + [False])


@test
def ignored_options_warn_once():
    hdr = "setparams=color_trc=smpte2084"
    loud, quiet = (
        run(Job([NV12] * 3, "tonemap_cuda=tonemap=hable" + rest, before=hdr)) for rest in (":param=2:threshold=1", "")
    )
    for words in ("param is", "threshold is"):
        same((loud.log.count(words), quiet.log.count(words)), (1, 0), f"the count of '{words}'")
    same(loud.frames, quiet.frames)
    same(run(Job([NV12] * 3, "tonemap_cuda=peak=4000", before=hdr)).log.count("peak is in tens"), 1, "the count")
    same(
        run(Job([NV12] * 3, "scale_cuda=peak_detect=1:target_peak=600", before=hdr)).log.count(
            "peak_detect does nothing"
        ),
        1,
        "the count",
    )
