"""What the four functions share: from their arguments to one call of the library."""

import contextlib
import operator
from collections.abc import Mapping
from ctypes import byref, c_void_p
from typing import Any

from . import _driver
from ._arrays import HOST, Home, dtype_names
from ._layouts import CHANNEL_ORDERS, is_yuv
from ._library import MAX_SIZE, Batch, Config, call, format_number, library
from ._options import choose, frozen, settings
from ._pictures import Given, first_array
from ._rows import Rows

_AXES = ("NCHW", "NHWC", "CHW", "HWC")
_DTYPES = ("float32", "float16", "bfloat16", "uint8", "uint16")
_YUV_DTYPES = {"nv12": "uint8", "p010": "uint16"}
_CHANNELS = (*CHANNEL_ORDERS, *_YUV_DTYPES)
_NO_MIRRORS = contextlib.nullcontext()


def _size_of(size: Any) -> tuple[int, int]:
    try:
        height, width = map(operator.index, size if hasattr(size, "__len__") else (size, size))
        if 1 <= min(height, width) <= max(height, width) <= MAX_SIZE:
            return height, width
    except (TypeError, ValueError):
        pass
    raise ValueError(f"size is {size!r}; it must be (height, width) or one number for both, from 1 to {MAX_SIZE}")


def _picture_shape(to: str, axes: str, height: int, width: int) -> tuple[int, ...]:
    if to in _YUV_DTYPES:
        if height % 2 or width % 2:
            raise ValueError(f"to is {to}, which needs an even size, not {height} by {width}")
        return height * 3 // 2, width
    channels = 1 if to == "gray" else len(to)
    return (channels, height, width) if axes.endswith("CHW") else (height, width, channels)


def _read_sources(home: Home, src: Any, options: Mapping[str, Any], mirrors: contextlib.ExitStack | None) -> Given:
    format, axes = options.get("format"), options.get("src_layout")
    if format and format not in CHANNEL_ORDERS and not (isinstance(format, str) and format_number(format)):
        raise ValueError(
            f"format is {format!r}; it must be {', '.join(CHANNEL_ORDERS)}, or FFmpeg's name, such as nv12"
        )
    return Given(home, "src", src, format, axes and choose("src_layout", axes, _AXES), mirrors)


def _is_hd(sources: Given, options: Mapping[str, Any]) -> bool:
    """Players take untagged video for BT.709 or BT.601 by its size."""
    if options.get("matrix") or not is_yuv(sources.layout.format):
        return False
    answers = {width >= 1280 or height > 576 for height, width in sources.sizes}
    if len(answers) > 1 and not sources.tags.matrix:
        raise ValueError("src mixes SD and HD frames, whose usual matrices differ; set matrix")
    return answers.pop()


def _wanted(options: Mapping[str, Any]) -> tuple[str, str, str | None]:
    """The result's channels, layout and dtype."""
    to = choose("to", options.get("to") or "rgb", _CHANNELS)
    if to in _YUV_DTYPES and options.get("layout"):
        raise ValueError(f"layout does not apply to {to}")
    dtype = options.get("dtype")
    if dtype is not None:
        dtype = choose("dtype", dtype_names[dtype], (_YUV_DTYPES[to],) if to in _YUV_DTYPES else _DTYPES)
    return to, choose("layout", options.get("layout") or "NCHW", _AXES), dtype


def _check_outputs(outputs: Given, count: int, size: tuple[int, int], dtype: str | None) -> None:
    if outputs.count != count or outputs.sizes != {size}:
        height, width = min(outputs.sizes - {size}, default=size)
        raise ValueError(
            f"out holds {outputs.count} of {height} by {width} pixels, not {count} of {size[0]} by {size[1]}"
        )
    if dtype and outputs.dtype != dtype:
        raise ValueError(f"dtype is {dtype}, and out is {outputs.dtype}")


def run(function: str, kind: Any, src: Any, size: Any, out: Any, options: Mapping[str, Any], *windows: Any) -> Any:
    """`windows` are the arguments of Rows."""
    items = frozen(function, options, kind)
    to, axes, dtype = _wanted(options)
    home = Home("src", first_array("src", src)) if out is None else Home("out", first_array("out", out))
    with contextlib.ExitStack() if home.device == HOST else _NO_MIRRORS as mirrors:
        sources = _read_sources(home, src, options, mirrors)
        rows = Rows(home, *windows) if windows else None
        count = rows.outputs if rows else sources.count
        if rows and count and not rows.indices and sources.count not in (1, count):
            raise ValueError(f"src has {sources.count} pictures and {rows.name} has {count} rows; give indices")
        if function == "convert" and len(sources.sizes) > 1:
            raise ValueError("src has pictures of several sizes; convert them one by one, or use resize")
        size = min(sources.sizes) if function == "convert" else _size_of(size)
        if out is None:
            shape = _picture_shape(to, axes, *size)
            out = home.empty(
                shape if sources.is_single and not rows else (count, *shape), dtype or _YUV_DTYPES.get(to, "float32")
            )
        if not count:
            return out
        outputs = Given(home, "out", out, to, axes, mirrors)
        _check_outputs(outputs, count, size, dtype)

        made = settings(
            function, items, sources.layout.format, outputs.layout.format, sources.tags, _is_hd(sources, options)
        )
        config, batch = Config.from_buffer_copy(made[0]), Batch.from_buffer_copy(made[1])
        config.dst.height, config.dst.width = size
        context, stream = _driver.device(max(home.device, 0)).context, c_void_p(home.stream)
        if function == "convert":
            config.src.height, config.src.width = size
            for i in range(count):
                call(library.pixfuse_convert, context, byref(config), sources.planes(i), outputs.planes(i), stream)
            return out
        sources.describe(batch.src)
        outputs.describe(batch.dst)
        if rows:
            rows.describe(batch, mirrors)
        call(library.pixfuse_batch_convert, context, byref(config), byref(batch), stream)
    return out
