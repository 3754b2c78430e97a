"""pixfuse.h through ctypes. PIXFUSE_LIBRARY names a library other than the one in this package."""

import ctypes
import os
import struct
from ctypes import Structure, c_char, c_char_p, c_double, c_float, c_int, c_size_t, c_ssize_t, c_void_p
from pathlib import Path
from typing import Any

PATH = Path(os.environ.get("PIXFUSE_LIBRARY") or Path(__file__).with_name("libpixfuse.so"))
MAX_SIZE, MAX_BATCH = 32768, 4096
# A pixfuse_picture: four planes, four pitches, the width and the height.
PICTURE = struct.Struct("4Q4q2i")


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Desc(Structure):
    _fields_ = (
        *_fields(c_int, "format width height matrix range chroma_loc transfer primaries"),
        *_fields(c_float, "float_black float_white"),
        ("reserved", c_int * 4),
    )


class Config(Structure):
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
        ("unused", c_int * 24),
    )


class Pictures(Structure):
    _fields_ = (("list", c_char_p), *_fields(c_int, "count is_stack"), ("step", c_ssize_t * 4))


class Batch(Structure):
    _fields_ = (
        ("size", c_size_t),
        *_fields(Pictures, "src dst"),
        *_fields(c_void_p, "boxes matrices"),
        ("pitch", c_ssize_t),
        *_fields(c_int, "on_host inverse"),
        ("indices", c_void_p),
        ("index_pitch", c_ssize_t),
        *_fields(c_int, "indices_on_host indices_are_floats"),
        ("count", c_void_p),
        *_fields(c_int, "fit short_side no_enlarge top_left outside convention crop_first"),
    )


class Error(Structure):
    _fields_ = (("status", c_int), ("message", c_char * 508))


library = ctypes.CDLL(str(PATH))
library.pixfuse_version.restype = c_char_p
_EXCEPTIONS = {1: ValueError, 2: ValueError, 3: MemoryError}


def call(function: Any, *arguments: Any) -> None:
    """Calls a function without its last argument, and raises its error."""
    error = Error()
    if function(*arguments, ctypes.byref(error)):
        raise _EXCEPTIONS.get(error.status, RuntimeError)(error.message.decode())


def format_number(name: str) -> int:
    """0 if there is no such format."""
    return int(library.pixfuse_format_from_name(name.encode()))


def plane_sizes(number: int, width: int, height: int) -> list[tuple[int, int]]:
    """Each plane's rows, and the bytes in a row."""
    row_bytes, rows = (c_size_t * 4)(), (c_int * 4)()
    count = library.pixfuse_format_planes(number, width, height, row_bytes, rows)
    return list(zip(rows[:count], row_bytes[:count], strict=True))
