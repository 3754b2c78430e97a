"""Works out a pixel format and its planes from arrays' shapes and strides."""

import functools
from typing import NamedTuple

from ._arrays import ITEM_BYTES
from ._library import MAX_SIZE, format_number, plane_sizes

CHANNEL_ORDERS = ("rgb", "bgr", "rgba", "bgra", "gray")
_PLANAR_SUFFIXES = {"uint8": "", "uint16": "16", "float16": "f16", "bfloat16": "bf16", "float32": "f32"}
_PACKED_SUFFIXES = {("uint8", 3): "24", ("uint8", 4): "", ("uint16", 3): "48", ("uint16", 4): "64"}

Shape = tuple[int, ...]


class Form(NamedTuple):
    """All about an array but its address."""

    shape: Shape
    strides: Shape
    dtype: str


class Layout(NamedTuple):
    format: str
    width: int
    height: int
    arrays: Shape  # which array each of the four planes lies in
    offsets: Shape  # in bytes, like the next two
    pitches: Shape
    steps: Shape
    pictures: int | None  # of a stack


def is_yuv(format: str) -> bool:
    return format.startswith(("nv", "p", "y", "uy"))


def _layout(format: str, width: int, height: int, planes: list[tuple[int, int, int, int]], count: int | None) -> Layout:
    if not 1 <= min(width, height) <= max(width, height) <= MAX_SIZE:
        raise ValueError(f"is {width} by {height} pixels; each side must be 1 to {MAX_SIZE}")
    sizes = plane_sizes(format_number(format), width, height)
    # A library may give any stride to an axis of one element.
    planes = [(a, o, p if rows > 1 else used, s) for (a, o, p, s), (rows, used) in zip(planes, sizes, strict=True)]
    arrays, offsets, pitches, steps = zip(*planes, *[(0, 0, 0, 0)] * (4 - len(planes)), strict=True)
    return Layout(format, width, height, arrays, offsets, pitches, steps, count)


def _channel_axis(shape: Shape, order: str | None, axes: str | None) -> int:
    if axes:
        return -3 if axes.endswith("CHW") else -1
    counts = (1, 3, 4) if not order else (1,) if order == "gray" else (len(order),)
    fitting = [axis for axis in (-3, -1) if shape[axis] in counts]
    if len(fitting) == 2:
        raise ValueError(f"has the shape {shape}, whose channels could come first or last; set src_layout")
    if not fitting:
        raise ValueError(f"has the shape {shape}, with no axis of {' or '.join(map(str, counts))} channels; set format")
    return fitting[0]


def _of_channels(form: Form, order: str | None, axes: str | None) -> Layout:
    shape, strides = list(form.shape), [stride * ITEM_BYTES[form.dtype] for stride in form.strides]
    if len(shape) == 2 or (order == "gray" and len(shape) == 3 and not axes and 1 not in (shape[0], shape[2])):
        channels, channel_stride = 1, 0
    else:
        axis = _channel_axis(form.shape, order, axes)
        channels, channel_stride = shape.pop(axis), strides.pop(axis)
    order = order or {1: "gray", 4: "rgba"}.get(channels, "rgb")
    if channels != (1 if order == "gray" else len(order)):
        raise ValueError(f"has the shape {form.shape}, which does not hold {order}")

    size, (height, width) = ITEM_BYTES[form.dtype], shape[-2:]
    count, step = (shape[0], strides[0]) if len(shape) == 3 else (None, 0)
    pitch, pixel_stride = strides[-2:]
    suffix = _PLANAR_SUFFIXES[form.dtype]
    if pixel_stride == size or width == 1:
        planes = [order.index(letter) for letter in "gbra"[:channels]] if channels > 1 else [0]
        format = {1: "gray", 3: "gbrp", 4: "gbrap"}[channels] + suffix
        offsets = [plane * channel_stride for plane in planes]
    elif pixel_stride == channels * size and abs(channel_stride) == size:
        format = (order if channel_stride > 0 else order[::-1]) + _PACKED_SUFFIXES.get((form.dtype, channels), suffix)
        offsets = [min(channel_stride, 0) * (channels - 1)]
    else:
        raise ValueError(
            f"has the strides {form.strides}, which skip or reverse pixels in a row; pass a contiguous copy"
        )
    if not format_number(format):
        raise ValueError(f"holds {order} as {form.dtype} in a layout that pixfuse lacks; use float32, or no alpha")
    return _layout(format, width, height, [(0, offset, pitch, step) for offset in offsets], count)


def _of_rows(form: Form, format: str) -> Layout:
    """One array with the rows of both planes, as decoders give NV12."""
    shape, strides, size = form.shape, form.strides, ITEM_BYTES[form.dtype]
    if shape[-1] == 1 and len(shape) > 2:
        shape, strides = shape[:-1], strides[:-1]
    width, height = shape[-1], shape[-2] * 2 // 3
    wanted = [(height, width * size), (shape[-2] - height, width * size)]
    if len(shape) > 3 or strides[-1] != 1 or plane_sizes(format_number(format), width, height) != wanted:
        raise ValueError(
            f"is {form.dtype} with the shape {form.shape}; one array holds nv12 as uint8 or p010 as uint16, with the "
            "shape (height * 3 / 2, width). Give other formats as a tuple of planes"
        )
    count, step = (shape[0], strides[0] * size) if len(shape) == 3 else (None, 0)
    pitch = strides[-2] * size
    return _layout(format, width, height, [(0, 0, pitch, step), (0, height * pitch, pitch, step)], count)


def _rows_of(plane: Form, is_stack: bool) -> tuple[int, int, int]:
    """Its rows, the bytes in one, and its pitch."""
    shape, strides, size = plane.shape[is_stack:], plane.strides[is_stack:], ITEM_BYTES[plane.dtype]
    elements = 1
    for length, stride in zip(shape[:0:-1], strides[:0:-1], strict=True):
        if length > 1 and stride != elements:
            raise ValueError(f"has a plane with the strides {plane.strides}, which skip samples in a row")
        elements *= length
    return shape[0], elements * size, strides[0] * size


def _of_planes(planes: tuple[Form, ...], format: str | None) -> Layout:
    luma = planes[0]
    is_stack = len(luma.shape) - (luma.shape[-1] == 1 and len(luma.shape) > 2) == 3
    height, width = luma.shape[is_stack : is_stack + 2]
    if any(len(plane.shape) < 2 + is_stack or (is_stack and plane.shape[0] != luma.shape[0]) for plane in planes):
        raise ValueError(
            f"has planes with the shapes {[plane.shape for plane in planes]}, which do not belong together"
        )
    found = [_rows_of(plane, is_stack) for plane in planes]
    usual = {
        "uint8": ("nv12", "nv16", "nv24", "yuv420p", "yuv422p", "yuv444p"),
        "uint16": ("p016", "p216", "p416", "yuv444p16"),
    }
    for name in (format,) if format else usual.get(luma.dtype, ()):
        if plane_sizes(format_number(name), width, height) == [plane[:2] for plane in found]:
            steps = [plane.strides[0] * ITEM_BYTES[plane.dtype] * is_stack for plane in planes]
            own = [(i, 0, pitch, steps[i]) for i, (_, _, pitch) in enumerate(found)]
            return _layout(name, width, height, own, luma.shape[0] if is_stack else None)
    raise ValueError(
        f"has {luma.dtype} planes with the shapes {[plane.shape for plane in planes]}, which are not those of "
        f"{format or 'a usual YUV format; set format'}"
    )


@functools.lru_cache(maxsize=1024)
def layout_of(forms: tuple[Form, ...], format: str | None, axes: str | None) -> Layout:
    """A ValueError's text follows the argument's name."""
    # Libraries that lack uint16 hand 16-bit samples over as int16.
    forms = tuple(
        Form(tuple(shape), strides, dtype.replace("uint16", "int16").replace("int16", "uint16"))
        for shape, strides, dtype in forms
    )
    for form in forms:
        if form.dtype not in _PLANAR_SUFFIXES:
            raise ValueError(f"is {form.dtype}; a picture is {', '.join(_PLANAR_SUFFIXES)}")
        if not 2 <= len(form.shape) <= 4:
            raise ValueError(f"has the shape {form.shape}; a picture or a stack of them has 2 to 4 axes")
    if len(forms) > 1:
        return _of_planes(forms, format)
    return (
        _of_channels(forms[0], format, axes) if not format or format in CHANNEL_ORDERS else _of_rows(forms[0], format)
    )
