"""The structs of pixfuse.h, and its one-call convert, for ctypes. PIXFUSE_LIBRARY names a library off the usual path."""

import ctypes
import os
import weakref
from ctypes import POINTER, Structure, byref, c_char, c_char_p, c_double, c_float, c_int, c_ssize_t, c_void_p
from typing import Any

MATRIX_BT709 = 3
INTERP_BILINEAR = 2
FIT_CONTAIN = 1


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Desc(Structure):
    __slots__ = ()  # or else a misspelt field would be accepted, and ignored
    _fields_ = (
        *_fields(c_int, "format width height matrix range chroma_loc transfer primaries"),
        *_fields(c_float, "float_black float_white"),
        ("reserved", c_int * 4),
    )


class Planes(Structure):
    __slots__ = ()
    _fields_ = (("data", c_void_p * 4), ("pitch", c_ssize_t * 4))


class Config(Structure):
    __slots__ = ()
    _fields_ = (
        *_fields(Desc, "src dst"),
        *_fields(c_double, "crop_x crop_y crop_w crop_h"),
        *_fields(c_int, "crop_moves rotate hflip vflip place_x place_y place_w place_h"),
        ("fill_rgb", c_float * 3),
        ("fill_transparency", c_float),
        *_fields(c_int, "interlaced interp has_param"),
        ("param", c_double),
        *_fields(c_int, "no_widen linear_light premultiplied dither tonemap"),
        ("peak", c_double),
        ("clamp", c_int),
        *_fields(c_float * 3, "mean std"),
        *_fields(c_int, "debayer bayer_bits"),
        ("black_level", c_float),
        ("wb_gains", c_float * 3),
        *_fields(c_int, "depth aligned deint"),
        ("target_peak", c_float),
        *_fields(c_int, "peak_detect tonemap_mode"),
        *_fields(c_float, "tonemap_param desat"),
        ("dolby_vision", c_int),
        ("lut", c_void_p),
        ("deband", c_float),
        ("deband_radius", c_int),
        ("deband_grain", c_float),
        ("reserved", c_int * 4),
    )


class Error(Structure):
    __slots__ = ()
    _fields_ = (("status", c_int), ("message", c_char * 508))


_library = ctypes.CDLL(os.environ.get("PIXFUSE_LIBRARY", "libpixfuse.so.1"))
_library.pixfuse_format_from_name.argtypes = [c_char_p]
_library.pixfuse_config_fit.argtypes = [POINTER(Config), c_int, c_double, POINTER(Error)]


def _call(function: Any, *arguments: Any) -> None:
    error = Error()
    if function(*arguments, byref(error)):
        raise RuntimeError(error.message.decode())


def desc(format_name: str, width: int, height: int, **tags: float) -> Desc:
    number = _library.pixfuse_format_from_name(format_name.encode())
    if not number:
        raise ValueError(f"pixfuse has no format {format_name!r}")
    return Desc(number, width, height, **tags)


def fit(config: Config, mode: int, sample_aspect: float = 1.0) -> None:
    _call(_library.pixfuse_config_fit, config, mode, sample_aspect)


class Context:
    """Uses the current CUDA context, or else the primary context of device 0."""

    def __init__(self) -> None:
        self._handle = c_void_p()
        _call(_library.pixfuse_context_create, None, byref(self._handle))
        weakref.finalize(self, _library.pixfuse_context_destroy, self._handle)

    def convert(self, config: Config, src: Planes, dst: Planes, stream: int = 0) -> None:
        _call(_library.pixfuse_convert, self._handle, byref(config), byref(src), byref(dst), c_void_p(stream))
