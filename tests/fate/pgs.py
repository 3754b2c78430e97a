"""Writes Blu-ray subtitles (a .sup file) that show plain rectangles."""

import struct


def segment(seconds, kind, body):
    return b"PG" + struct.pack(">IIBH", round(seconds * 90000), 0, kind, len(body)) + body


def display_set(number, seconds, canvas, box, colour):
    """`box` is x, y, width and height, or None to show nothing. `colour` is Y, Cr, Cb and alpha."""
    composition = struct.pack(">HHBHBBBB", *canvas, 0x10, number, 0x80 if box else 0, 0, 0, bool(box))
    if not box:
        return segment(seconds, 0x16, composition) + segment(seconds, 0x80, b"")
    x, y, width, height = box
    runs = (bytes([0, 0xC0 | width >> 8, width & 255, 1]) + b"\0\0") * height
    picture = struct.pack(">HBB", 0, 0, 0xC0) + (len(runs) + 4).to_bytes(3, "big") + struct.pack(">HH", width, height)
    parts = {
        0x16: composition + struct.pack(">HBBHH", 0, 0, 0, x, y),
        0x17: struct.pack(">BBHHHH", 1, 0, *box),
        0x14: bytes([0, 0, 1, *colour]),
        0x15: picture + runs,
        0x80: b"",
    }
    return b"".join(segment(seconds, kind, body) for kind, body in parts.items())


def subtitles(canvas, events, colour=(235, 128, 128, 255)):
    """Each event is a time in seconds, and the box that shows from then on."""
    return b"".join(display_set(n, seconds, canvas, box, colour) for n, (seconds, box) in enumerate(events))
