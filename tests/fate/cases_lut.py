"""scale_cuda's lut, with FFmpeg's lut3d and lut1d as its witnesses."""

import math

import fate
from cursor_inputs import new_file
from fate import Job, near, refused, run, same, test
from pictures import Picture

SOURCE = Picture.test("gbrp16")


def rows(size, dimensions):
    parts = [i / (size - 1) for i in range(size)]
    points = [(r, g, b) for b in parts for g in parts for r in parts] if dimensions == 3 else zip(parts, parts, parts)
    return "".join(
        f"{0.9 * r * (2 - r) + 0.1 * g * b:.6f} {math.sin(1.5 * g) * (1 - r / 4):.6f} {b * b:.6f}\n"
        for r, g, b in points
    )


def cube(size, dimensions):
    return new_file(f'TITLE "test"\nLUT_{dimensions}D_SIZE {size}\n' + rows(size, dimensions), ".cube")


def like_the_cpu(size, dimensions):
    path = cube(size, dimensions)
    got = run(Job(SOURCE, f"scale_cuda=lut={path}")).picture
    # The x86 assembly of FFmpeg 9.0.2's lut3d gives other values than its C for the first pixels of this picture.
    wanted = run(Job(SOURCE, f"lut{dimensions}d={path}", on_gpu=False), input_options=["-cpuflags", "0"]).picture
    for channel in "RGB":
        near(got.samples(channel), wanted.samples(channel), 1, channel)


for size, dimensions in ((2, 3), (17, 3), (256, 1)):
    fate.add(f"lut.like_lut{dimensions}d_of_size_{size}", like_the_cpu, size, dimensions)


def like_opencolorio(text):
    try:
        import PyOpenColorIO as ocio
    except ImportError:
        raise fate.Skip("needs the Python package opencolorio") from None
    path = new_file(text, ".cube")
    transform = ocio.FileTransform(str(path), interpolation=ocio.INTERP_BEST)
    processor = ocio.Config.CreateRaw().getProcessor(transform).getOptimizedCPUProcessor(ocio.OPTIMIZATION_NONE)
    got = run(Job(SOURCE, f"scale_cuda=lut={path}")).picture
    for before, after in zip(*(zip(*map(picture.samples, "RGB")) for picture in (SOURCE, got))):
        near(
            list(after),
            [65535 * value for value in processor.applyRGB([code / 65535 for code in before])],
            1,
            "a pixel",
        )


for label, text in {
    "adobe": "LUT_3D_SIZE 9\nDOMAIN_MIN 0.1 0 -0.5\nDOMAIN_MAX 0.9 2 1\n" + rows(9, 3),
    "resolve": "LUT_1D_SIZE 40\nLUT_1D_INPUT_RANGE -0.25 1.5\nLUT_3D_SIZE 9\nLUT_3D_INPUT_RANGE 0 0.8\n"
    + rows(40, 1)
    + rows(9, 3),
}.items():
    fate.add(f"lut.like_opencolorio_{label}", like_opencolorio, text)


@test
def the_output_is_bt709_whatever_the_camera_said():
    source, options = Picture.test("p010"), f"scale_cuda=18:10:lut={cube(5, 3)}"
    tags = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc="
    results = [
        run(Job(source, options, before=tags + transfer)) for transfer in ("arib-std-b67", "smpte240m", "unknown")
    ]
    for result in results:
        same([result.shown(key) for key in ("color_space", "color_primaries", "color_trc")], [["bt709"]] * 3)
        same(result.picture, results[0].picture)
        assert "[Parsed_scale_cuda" not in result.log, result.log
    result = run(Job(source, options + ":out_transfer=smpte2084", before=tags + "unknown"))
    same(
        [result.shown(key) for key in ("color_space", "color_primaries", "color_trc")],
        [["bt2020nc"], ["bt2020"], ["smpte2084"]],
    )


@test
def messages():
    refused(Job(SOURCE, "scale_cuda=lut=/no/such.cube"), "Cannot load the LUT '/no/such.cube'", "No such file")
    refused(Job(SOURCE, "scale_cuda=lut=" + str(new_file("\nLUT_3D_SIZE 256\n"))), "line 2", "2 to 129")
    refused(Job(SOURCE, f"scale_cuda=lut={cube(2, 3)}:tonemap=auto"), "A LUT takes the place of tone mapping")
