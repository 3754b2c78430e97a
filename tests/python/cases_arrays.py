"""The kinds of array and picture that the package takes, and its errors. These run on the emulator too."""

import ctypes
import re
import types

import pixfuse
from pixfuse import _driver, _library
from support import MEAN, ON_GPU, ROOT, STD, Skip, near, need, noise, python, test

BYTES = {"dtype": "uint8", "layout": "HWC"}


@test
def structs_are_those_of_the_header():
    pinned = (ROOT / "tests/unit/public-surface.txt").read_text()
    for struct in _library.Desc, _library.Config, _library.Pictures, _library.Batch, _library.Error:
        name = "pixfuse_" + struct.__name__.lower()
        fields = [
            (str(getattr(struct, field).offset), field)
            for field, _ in struct._fields_
            if field not in ("reserved", "unused")
        ]
        assert fields == re.findall(rf"{name} at (\d+): (?:const )?\w+ \*?(\w+)", pinned)[: len(fields)], name
        assert struct is _library.Batch or f"{name}: {ctypes.sizeof(struct)} bytes" in pinned, name
    assert f"pixfuse_picture: {_library.PICTURE.size} bytes" in pinned


@test
def every_way_to_hold_rgb():
    np, rgb = need("numpy"), noise(20, 31, 3)
    planar, padded = np.ascontiguousarray(rgb.transpose(2, 0, 1)), np.pad(rgb, ((2, 3), (1, 4), (0, 0)))
    bgr, upside_down = np.ascontiguousarray(rgb[..., ::-1]), np.ascontiguousarray(rgb[::-1])
    for held in (
        rgb,
        planar,
        rgb.transpose(2, 0, 1),
        planar.transpose(1, 2, 0),
        padded[2:22, 1:32],
        bgr[..., ::-1],
        upside_down[::-1],
    ):
        near(pixfuse.convert(held, **BYTES), rgb)
        near(pixfuse.resize(held, (20, 31), **BYTES), rgb)
    near(pixfuse.convert(bgr, format="bgr", **BYTES), rgb)
    near(pixfuse.convert(planar[::-1], format="bgr", to="bgr", **BYTES), bgr)
    near(pixfuse.convert(np.dstack([rgb, noise(20, 31)]), **BYTES), rgb)
    for wide in rgb.astype(np.uint16) * 257, rgb / np.float32(255), (planar / 255).astype(np.float16):
        near(pixfuse.resize(wide, (20, 31), **BYTES), rgb)


@test
def stacks_lists_and_single_pictures():
    np, stack = need("numpy"), noise(5, 20, 31, 3)
    each = np.stack([pixfuse.resize(picture, (9, 12)) for picture in stack])
    assert each.shape == (5, 3, 9, 12) and each.dtype == np.float32
    near(pixfuse.resize(stack, (9, 12)), each)
    near(pixfuse.resize(list(stack), (9, 12)), each)
    near(pixfuse.resize(stack[::-2], (9, 12), layout="NHWC"), each[::-2].transpose(0, 2, 3, 1))
    near(pixfuse.convert(stack), stack.transpose(0, 3, 1, 2) / 255, 1e-6)
    near(pixfuse.convert(list(stack[..., 0].copy()), to="gray", dtype=np.uint8)[:, 0], stack[..., 0])
    assert pixfuse.resize(stack[:0], 8).shape == (0, 3, 8, 8)


@test
def mean_std_and_fill_follow_the_results_channels():
    rgb = noise(8, 16, 3)
    got = pixfuse.resize(rgb, 16, fit="letterbox", fill=[255, 51, 0], to="bgr", mean=MEAN, std=STD, layout="HWC")
    near(got[4:12], (rgb[..., ::-1] / 255 - MEAN) / STD, 1e-5)
    near(got[0, 0], [(value - mean) / std for value, mean, std in zip((1, 0.2, 0), MEAN, STD)], 1e-5)


@test
def bfloat16_rounds_as_pytorch_does():
    torch = need("torch")
    rgb = torch.from_numpy(noise(2, 20, 31, 3))
    for layout in "NCHW", "NHWC":
        for dtype in torch.bfloat16, torch.float16:
            options = {"mean": MEAN, "std": STD, "layout": layout, "to": "bgr"}
            got = pixfuse.resize(rgb, 17, dtype=dtype, **options)
            assert got.dtype == dtype
            near(got, pixfuse.resize(rgb, 17, **options).to(dtype))


@test
def a_list_of_tensors_of_two_sizes():
    torch = need("torch")
    pictures = [noise(*shape, 3, seed=i) for i, shape in enumerate([(20, 31), (20, 31), (9, 12), (9, 12), (20, 31)])]
    tensors = [torch.from_numpy(picture).to("cuda" if ON_GPU else "cpu") for picture in pictures]
    near(pixfuse.resize(tensors, 8), pixfuse.resize(pictures, 8))


@test
def out_is_filled_in_place():
    np, stack = need("numpy"), noise(2, 20, 31, 3)
    wanted, canvas = pixfuse.resize(stack, 8, dtype="uint8"), np.full((2, 3, 12, 20), 7, np.uint8)
    view = canvas[:, :, 2:10, 3:11]
    assert pixfuse.resize(stack, 8, out=view) is view
    near(view, wanted)
    assert canvas.sum() - view.sum() == 7 * (canvas.size - view.size)
    apart = [np.zeros((3, 8, 8), np.uint8) for _ in stack]
    pixfuse.resize(stack, 8, out=apart)
    near(apart, wanted)


@test
def decoders_frames():
    np = need("numpy")
    for format, frame in ("nv12", noise(30, 32)), ("p010", noise(30, 32).astype(np.uint16) << 8):
        luma, chroma = frame[:20], frame[20:].reshape(10, 16, 2)
        wanted = pixfuse.resize(frame, 9, format=format, matrix="bt709", range="full")
        raw = types.SimpleNamespace(
            planes=[luma, chroma[..., 0], chroma[..., 1]],
            pixel_format=format.replace("p010", "p010le"),
            color_space="bt709",
            color_range="pc",
        )
        near(pixfuse.resize(raw, 9), wanted)
        decoded = types.SimpleNamespace(
            GetPtrToPlane=None, cuda=lambda luma=luma, chroma=chroma: [luma[..., None], chroma]
        )
        for planes in (luma, chroma), (luma, frame[20:]), decoded:
            near(pixfuse.resize(planes, 9, matrix="bt709", range="full"), wanted, 0.004 * (format == "p010"))
        near(
            pixfuse.resize(
                (np.stack([luma] * 2), np.stack([chroma] * 2)), 9, format=format, matrix="bt709", range="full"
            )[1],
            wanted,
        )
        near(pixfuse.convert(np.stack([frame] * 2), format=format, to=format)[1], frame)


@test
def yuv_has_the_right_colours():
    np = need("numpy")

    def first_pixel(width, y, u, v, **options):
        frame = np.vstack([np.full((2, width), y), np.tile([u, v], (1, width // 2))]).astype(
            np.uint16 if y > 255 else np.uint8
        )
        return pixfuse.resize(frame, 1, **options, **BYTES)[0, 0]

    near(first_pixel(640, 81, 90, 240, format="nv12"), [255, 0, 0], 1)
    near(first_pixel(1280, 63, 102, 240, format="nv12"), [255, 0, 0], 1)
    # 203 nits in PQ is SDR white, and 58% of the signal.
    near(first_pixel(16, 573 << 6, 1 << 15, 1 << 15, format="p010", transfer="pq", tonemap="clip"), [255] * 3, 1)
    near(first_pixel(16, 573 << 6, 1 << 15, 1 << 15, format="p010", transfer="pq", tonemap="none"), [148] * 3, 1)


@test
def every_way_to_give_boxes():
    np, stack = need("numpy"), noise(2, 20, 31, 3)
    wanted = [stack[1, 2:10, 3:11], stack[0, 12:, 20:28], np.zeros((8, 8, 3))]
    boxes = [[3, 2, 11, 10], [20, 12, 28, 20], [0, 0, float("nan"), 4]]
    rows = np.float32([[index, *box, 0.9] for index, box in zip((1, 0, 0), boxes)])
    near(pixfuse.crops(stack, rows[:, :5], 8, **BYTES), wanted)
    for given in boxes, np.array(boxes), rows[:, 1:5], np.asfortranarray(rows[:, 1:5]), list(rows[:, 1:5]):
        for indices in (1, 0, 0), np.array([1, 0, 0]), rows[:, 0]:
            near(pixfuse.crops(stack, given, 8, indices=indices, **BYTES), wanted)
    near(pixfuse.crops(stack, rows[:, :5], 8, count=np.array([1]), **BYTES), [wanted[0], wanted[2], wanted[2]])
    for nothing in [], rows[:0, :4]:
        assert pixfuse.crops(stack[0], nothing, 8).shape == (0, 3, 8, 8)


class DeviceArray:
    """Has nothing but __cuda_array_interface__."""

    def __init__(self, address, like, stream=None):
        self.__cuda_array_interface__ = like.__array_interface__ | {"data": (address, False), "stream": stream}


@test
def device_memory_of_any_library():
    np, device, stream = need("numpy"), _driver.device(0), ctypes.c_void_p()
    rgb, boxes, result = noise(20, 31, 3), np.float32([[3, 2, 11, 10]]), np.zeros((1, 8, 8, 3), np.uint8)
    with (
        device.mirror(rgb.ctypes.data, rgb.nbytes, False) as source,
        device.mirror(boxes.ctypes.data, boxes.nbytes, False) as rows,
        device.mirror(result.ctypes.data, result.nbytes, True) as out,
    ):
        _driver.cu("cuStreamCreate", ctypes.byref(stream), 0)
        pixfuse.crops(
            DeviceArray(source, rgb, stream.value),
            DeviceArray(rows, boxes),
            8,
            out=DeviceArray(out, result),
            layout="NHWC",
        )
        _driver.cu("cuStreamDestroy_v2", stream)
    near(result[0], rgb[2:10, 3:11])


@test
def dlpack_alone():
    rgb = noise(20, 31, 3)[1:, 2:]
    wrapped = types.SimpleNamespace(__dlpack__=rgb.__dlpack__, __dlpack_device__=rgb.__dlpack_device__)
    near(pixfuse.convert(wrapped, **BYTES), rgb)


@test
def errors_name_the_argument():
    np, rgb, box = need("numpy"), noise(20, 31, 3), [[0, 0, 5, 5]]
    locked = np.zeros((3, 8, 8), np.float32)
    locked.flags.writeable = False
    cases = [
        (r"src is a str", lambda: pixfuse.resize("cat.png", 8)),
        (r"src is empty", lambda: pixfuse.resize([], 8)),
        (r"src is float64", lambda: pixfuse.resize(rgb / 255, 8)),
        (r"src has the shape \(3, 9, 3\).*src_layout", lambda: pixfuse.resize(noise(3, 9, 3), 8)),
        (r"src has the strides", lambda: pixfuse.resize(rgb[:, ::-1], 8)),
        (r"src is 0 by 20", lambda: pixfuse.resize(rgb[:, :0], 8)),
        (r"src\[1\] differs from src\[0\]", lambda: pixfuse.resize([rgb, noise(9, 9)], 8)),
        (r"src\[0\] is a stack", lambda: pixfuse.resize([rgb[None]], 8)),
        (r"src has .* a list holds pictures", lambda: pixfuse.resize((rgb, rgb), 8)),
        (r"src is uint8 with the shape \(31, 32\)", lambda: pixfuse.resize(noise(31, 32), 8, format="nv12")),
        (r"src is uint8 .* p010 as uint16", lambda: pixfuse.resize(noise(30, 32), 8, format="p010")),
        (r"src mixes SD and HD", lambda: pixfuse.resize([noise(3, 1280), noise(3, 8)], 8, format="nv12")),
        (r"src has 4097 pictures", lambda: pixfuse.resize(noise(4097, 2, 2, 3), 8)),
        (r"src has pictures of several sizes", lambda: pixfuse.convert([rgb, rgb[1:]])),
        (r"src has 2 pictures and boxes has 1", lambda: pixfuse.crops([rgb, rgb], box, 8)),
        (r"size is \(8, 8, 3\)", lambda: pixfuse.resize(rgb, (8, 8, 3))),
        (r"size is 7.5", lambda: pixfuse.resize(rgb, 7.5)),
        (r"size is 40000", lambda: pixfuse.resize(rgb, 40000)),
        (r"out is read-only", lambda: pixfuse.resize(rgb, 8, out=locked)),
        (r"out holds 1 of 8 by 8 pixels, not 1 of 9 by 9", lambda: pixfuse.resize(rgb, 9, out=locked.copy())),
        (r"dtype is uint8, and out is float32", lambda: pixfuse.resize(rgb, 8, out=locked.copy(), dtype="uint8")),
        (r"dtype is 'int32'", lambda: pixfuse.resize(rgb, 8, dtype=np.int32)),
        (r"dtype is bfloat16, which numpy", lambda: pixfuse.resize(rgb, 8, dtype="bfloat16")),
        (r"no option 'antialias'", lambda: pixfuse.resize(rgb, 8, antialias=True)),
        (r"no option 'interp'", lambda: pixfuse.convert(rgb, interp="nearest")),
        (r"format is 'nv13'", lambda: pixfuse.resize(rgb, 8, format="nv13")),
        (r"preset is 'PIL'", lambda: pixfuse.resize(rgb, 8, preset="PIL")),
        (r"matrix describes YUV", lambda: pixfuse.resize(rgb, 8, matrix="bt709")),
        (r"tonemap is for HDR", lambda: pixfuse.resize(rgb, 8, tonemap="hable")),
        (r"mean needs a float dtype", lambda: pixfuse.resize(rgb, 8, mean=0.5, dtype="uint8")),
        (r"mean is \(1, 2\)", lambda: pixfuse.resize(rgb, 8, mean=[1, 2])),
        (r"std must not be 0", lambda: pixfuse.resize(rgb, 8, std=0)),
        (r"fill needs fit", lambda: pixfuse.resize(rgb, 8, fill=114)),
        (r"fill is 300", lambda: pixfuse.crops(rgb, box, 8, fill=300)),
        (r"short_side.* is 6", lambda: pixfuse.resize(rgb, 8, short_side=6)),
        (r"boxes has the shape \(4,\)", lambda: pixfuse.crops(rgb, box[0], 8)),
        (r"boxes must hold numbers", lambda: pixfuse.crops(rgb, [[0, 0, 5, 5], [1]], 8)),
        (r"indices must have one number for each row", lambda: pixfuse.crops(rgb, box, 8, indices=[0, 0])),
        (r"count must be an array", lambda: pixfuse.crops(rgb, box, 8, count=1)),
        (r"matrices has the shape \(1, 3, 3\)", lambda: pixfuse.warp(rgb, np.eye(3)[None], 8)),
        (r"interp is 'bicubic'", lambda: pixfuse.warp(rgb, np.eye(3)[None, :2], 8, interp="bicubic")),
    ]
    for pattern, wrong in cases:
        try:
            wrong()
        except (TypeError, ValueError) as error:
            assert re.search(pattern, str(error)), f"{error} lacks {pattern}"
        else:
            raise AssertionError(f"there is no error like {pattern}")


@test
def the_emulator_says_so_once():
    need("numpy")
    if ON_GPU:
        raise Skip("this machine has a driver")
    program = "import numpy, pixfuse\nfor _ in range(2): pixfuse.resize(numpy.zeros((9, 9), 'uint8'), 4)"
    assert python("-Walways", "-c", program, LD_LIBRARY_PATH="", PIXFUSE_DEVICE="").stderr.count("UserWarning") == 1
