"""Shapes, cursor files, metadata and tracks for the cursor's cases."""

import base64
import re
import struct
import tempfile
import zlib
from pathlib import Path

from fate import ROOT, Job, refused, run
from pictures import Picture

THEME = Path("/usr/share/icons/Adwaita/cursors")
SCRATCH = tempfile.TemporaryDirectory()
BLACK = Picture.flat("rgb0", 32, 24, R=0, G=0, B=0)
FRAME = Picture.flat("gray", 8, 6, Y=0)
VERSION_1 = ROOT / "tests/cursor/track-v1.txt"
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def new_file(content=b"", suffix=""):
    with tempfile.NamedTemporaryFile(dir=SCRATCH.name, suffix=suffix, delete=False) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return Path(file.name)


def metadata(**keys):
    """Filters that attach lavfi.cursor keys."""
    return ",".join(f"metadata=mode=add:key=lavfi.cursor.{key}:value='{value}'" for key, value in keys.items())


def shape(width, height, data, format="rgba", **more):
    return {"format": format, "w": width, "h": height, "data": base64.b64encode(bytes(data)).decode(), **more}


def block(colour, width=1, height=1, **more):
    return shape(width, height, [*colour, 255] * width * height, **more)


def commands(*lines):
    """A sendcmd filter for the overlay. Each line is a frame's number, a command and its argument."""
    text = "".join(f"{max(n / 25 - 0.01, 0)} overlay_cursor_cuda {name} '{argument}';\n" for n, name, argument in lines)
    return f"sendcmd=f={new_file(text)}"


def pixels(picture):
    """The colour of each pixel of an RGB picture that is not black."""
    rows = zip(*(picture.rows(channel) for channel in "RGB"))
    return {(x, y): rgb for y, row in enumerate(rows) for x, rgb in enumerate(zip(*row)) if any(rgb)}


def drawn(filters, frames=1, before="", source=BLACK):
    """What the filters leave on each of some black frames."""
    return [pixels(frame) for frame in run(Job([source] * frames, filters, before=before)).frames]


def rectangle(colour, left, top, width=1, height=1):
    return {(left + x, top + y): colour for x in range(width) for y in range(height)}


def png(width, rows, colour_type=6, depth=8, **chunks):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, len(rows), depth, colour_type, 0, 0, 0))
    extras = b"".join(chunk(name.encode(), bytes(data)) for name, data in chunks.items())
    image = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + bytes(row) for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + extras + image + chunk(b"IEND", b"")


def xcursor(*images):
    """Each image is a nominal size, a side, a hotspot, a delay in milliseconds and a colour."""
    table, chunks = b"", b""
    for nominal, side, hot, delay, (red, green, blue) in images:
        table += struct.pack("<3I", 0xFFFD0002, nominal, 16 + 12 * len(images) + len(chunks))
        chunks += struct.pack("<9I", 36, 0xFFFD0002, nominal, 1, side, side, hot, hot, delay)
        chunks += bytes([blue, green, red, 255]) * side * side
    return b"Xcur" + struct.pack("<3I", 16, 0x10000, len(images)) + table + chunks


def log_of(filters, frames, rate=25):
    return run(Job([FRAME] * frames, filters, on_gpu=False), input_options=["-framerate", rate]).log


def played(path, frames, options="", rate=25):
    """Each frame's cursor keys."""
    log = log_of(f"cursor_track={path}{options},metadata=print", frames, rate)
    return [dict(re.findall(r"lavfi\.cursor\.(\w+)=(.*)", part)) for part in re.split(r"\] frame:\d", log)[1:]]


def column(frames, key):
    return [float(frame[key]) for frame in frames]


def refuses_track(content, *parts):
    path = new_file(content)
    refused(Job(FRAME, f"cursor_track={path}", on_gpu=False), str(path), *parts)
