"""The keyword options, and the library's settings that they become."""

import ctypes
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from ._layouts import is_yuv
from ._library import Batch, Config, call, format_number, library
from ._pictures import Tags


class ConvertOptions(TypedDict, total=False):
    """What every function takes. The manual's page on Python has the details."""

    format: str
    src_layout: Literal["CHW", "HWC", "NCHW", "NHWC"]
    matrix: str
    range: str
    transfer: str
    tonemap: str
    to: Literal["rgb", "bgr", "rgba", "bgra", "gray", "nv12", "p010"]
    layout: Literal["CHW", "HWC", "NCHW", "NHWC"]
    dtype: Any
    mean: float | Sequence[float]
    std: float | Sequence[float]


class WarpOptions(ConvertOptions, total=False):
    interp: Literal["nearest", "bilinear"]
    outside: Literal["fill", "repeat"]
    fill: float | Sequence[float]
    inverse: bool


class ResizeOptions(ConvertOptions, total=False):
    preset: Literal["pillow", "torchvision", "opencv", "yolo"]
    interp: Literal["nearest", "bilinear", "bicubic", "lanczos", "spline36", "area"]
    fit: Literal["stretch", "letterbox", "cover"]
    short_side: int
    enlarge: bool
    center: bool
    fill: float | Sequence[float]


class CropOptions(ResizeOptions, total=False):
    outside: Literal["repeat", "fill", "clip"]
    crop_first: bool


def _numbered(*names: str) -> dict[str, int]:
    """Several names for one value have spaces between them."""
    return {name: number for number, words in enumerate(names) for name in words.split()}


# In the order of pixfuse.h.
_MATRICES = _numbered(
    "", "", "bt601 bt470bg smpte170m", "bt709", "fcc", "smpte240m", "bt2020 bt2020nc", "bt2020c", "ycgco"
)
_RANGES = _numbered("", "limited tv", "full pc")
_TRANSFERS = _numbered("", "sdr", "", "", "", "", "pq smpte2084", "hlg arib-std-b67")
_PRIMARIES = _numbered("", "bt709", "bt470bg", "smpte170m smpte240m", "bt2020", "smpte431", "smpte432")
_CURVES = _numbered("bt2390", "hable", "mobius", "reinhard", "clip", "auto", "bt2446a", "none")
_INTERPS = _numbered("bicubic", "nearest", "bilinear", "lanczos", "spline36", "area")
_FITS = _numbered("stretch", "letterbox", "cover")
_OUTSIDES = _numbered("repeat", "fill", "clip")
_PRESETS = _numbered("pillow", "torchvision", "opencv", "yolo")
_DITHER_NONE = 1


def choose(name: str, value: Any, choices: dict[str, int] | Sequence[str]) -> Any:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(choices)}")
    return choices[value] if isinstance(choices, dict) else value


def frozen(function: str, options: Mapping[str, Any], kind: Any) -> tuple[tuple[str, Any], ...]:
    """The options in a form that can be a key."""
    items = []
    for name, value in options.items():
        if name not in kind.__optional_keys__:
            raise TypeError(f"{function}() has no option {name!r}; it has {', '.join(sorted(kind.__optional_keys__))}")
        if name != "dtype" and hasattr(value, "tolist"):
            value = value.tolist()
        if value is not None:
            items.append((name, tuple(value) if isinstance(value, list) else value))
    return tuple(items)


def _per_channel(name: str, value: Any, to: str) -> tuple[float, ...]:
    """From the output's order to R, G, B."""
    numbers = value if isinstance(value, tuple) else (value,)
    if len(numbers) not in (1, 1 if to == "gray" else 3) or not all(
        isinstance(number, int | float) and math.isfinite(number) for number in numbers
    ):
        raise ValueError(f"{name} is {value!r}; it must be one number, or one for each colour channel")
    return (numbers * 3)[:3][:: -1 if to.startswith("bgr") else 1]


def _set_colour(config: Config, options: dict[str, Any], tags: Tags, has_yuv: bool, is_hd: bool) -> None:
    def tag(name: str, choices: dict[str, int]) -> int:
        own = getattr(tags, name)
        if name not in options and (not has_yuv or own in (None, "unknown", "unspecified", "reserved")):
            return 0
        return int(choose(name, options.get(name, own), choices))

    if not has_yuv and (name := next((name for name in ("matrix", "range") if name in options), None)):
        raise ValueError(f"{name} describes YUV, and src is not; set format if it should be")
    config.src.matrix, config.src.range = tag("matrix", _MATRICES), tag("range", _RANGES)
    transfer = (
        choose("transfer", options["transfer"], _TRANSFERS)
        if "transfer" in options
        else _TRANSFERS.get(tags.transfer or "", 0)
    )
    if transfer > _TRANSFERS["sdr"]:
        config.src.transfer, config.src.primaries = transfer, _PRIMARIES.get(tags.primaries or "", 0)
        if (curve := choose("tonemap", options.get("tonemap", "auto"), _CURVES)) != _CURVES["none"]:
            config.tonemap, config.dst.transfer, config.dst.primaries = curve, _TRANSFERS["sdr"], _PRIMARIES["bt709"]
            config.dst.matrix = _MATRICES["bt709"] * (options.get("to") in ("nv12", "p010"))
    elif "tonemap" in options:
        raise ValueError("tonemap is for HDR; set transfer to pq or hlg")
    elif has_yuv and not config.src.matrix:
        config.src.matrix = _MATRICES["bt709" if is_hd else "bt601"]


def _set_framing(config: Config, batch: Batch, options: dict[str, Any], function: str) -> None:
    config.interp = _INTERPS["bilinear"]
    if "preset" in options:
        choose("preset", options["preset"], _PRESETS)
        call(library.pixfuse_batch_preset, ctypes.byref(config), ctypes.byref(batch), options["preset"].encode())
    if "interp" in options:
        config.interp = choose("interp", options["interp"], _INTERPS)
    if "short_side" in options:
        if not isinstance(options["short_side"], int) or not 0 < options["short_side"] < 2**31:
            raise ValueError(f"short_side is {options['short_side']!r}; it must be a number of pixels")
        batch.short_side, batch.fit = options["short_side"], _FITS["cover"]
    if "fit" in options:
        batch.fit = choose("fit", options["fit"], _FITS)
    batch.no_enlarge, batch.top_left = not options.get("enlarge", True), not options.get("center", True)
    if batch.no_enlarge and batch.fit != _FITS["letterbox"]:
        raise ValueError("enlarge=False needs fit='letterbox'")
    if batch.top_left and not batch.fit:
        raise ValueError("center=False needs fit='letterbox' or fit='cover'")
    batch.outside = choose("outside", options.get("outside", "fill" if function == "warp" else "repeat"), _OUTSIDES)
    batch.crop_first, batch.inverse = bool(options.get("crop_first")), bool(options.get("inverse"))
    if function == "warp":
        choose("interp", options.get("interp", "bilinear"), ("nearest", "bilinear"))
        choose("outside", options.get("outside", "fill"), ("fill", "repeat"))
    if "fill" in options:
        fill = _per_channel("fill", options["fill"], options.get("to", "rgb"))
        if not 0 <= min(fill) <= max(fill) <= 255:
            raise ValueError(f"fill is {options['fill']!r}; its numbers must be 0 to 255")
        if function == "resize" and batch.fit != _FITS["letterbox"]:
            raise ValueError("fill needs fit='letterbox'")
        config.fill_rgb = tuple(code / 255 for code in fill)


@functools.lru_cache(maxsize=256)
def settings(
    function: str, items: tuple[tuple[str, Any], ...], source: str, output: str, tags: Tags, is_hd: bool
) -> tuple[bytes, bytes]:
    """A configuration and a batch, without sizes or pictures."""
    options, config, batch = dict(items), Config(), Batch(size=ctypes.sizeof(Batch))
    config.src.format, config.dst.format = format_number(source), format_number(output)
    config.dither, config.clamp = _DITHER_NONE, 1
    _set_colour(config, options, tags, is_yuv(source), is_hd)
    _set_framing(config, batch, options, function)
    for name in "mean", "std":
        if name in options:
            numbers = _per_channel(name, options[name], options.get("to", "rgb"))
            if not output.endswith(("f16", "f32")):
                raise ValueError(f"{name} needs a float dtype")
            if name == "std" and 0 in numbers:
                raise ValueError("std must not be 0")
            setattr(config, name, numbers)
    return bytes(config), bytes(batch)
