"""Writes H.264 that decodes exactly: pictures of raw macroblocks, each followed by some of skipped ones."""

import re
from pathlib import Path

import fate


def ue(value):
    """An Exp-Golomb code. Bits are strings of 0 and 1."""
    return f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1)


def packed(bits):
    length = -(-len(bits) // 8)
    return int(bits.ljust(8 * length, "0"), 2).to_bytes(length, "big")


def unit(kind, payload):
    return bytes([0, 0, 0, 1, 0x60 | kind]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload)


def parameter_sets(width, height, left=0, right=0):
    """Constrained baseline at 25 frames a second, tagged as limited BT.709 (H.264 7.3.2.1, 7.3.2.2 and E.1.1).
    The crop fields hide `left` and `right` of its columns."""
    across, down = -(-width // 16), -(-height // 16)
    profile = f"{66:08b}11000000{52:08b}"
    ordering = ue(0) + ue(0) + ue(2) + ue(1) + "0"  # id, 4-bit frame_num, order as decoded, one reference, no gaps
    size = ue(across - 1) + ue(down - 1) + "11"
    crop = "1" + ue(left // 2) + ue((16 * across - width + right) // 2) + ue(0) + ue((16 * down - height) // 2)
    colour = "1" + "101" + "0" + "1" + f"{1:08b}" * 3
    usability = "1" + f"1{1:08b}" + "0" + colour + "0" + f"1{1:032b}{50:032b}1" + "0000"
    picture = ue(0) * 2 + "00" + ue(0) * 3 + "000" + ue(0) * 3 + "100"  # CAVLC; slices control the deblocking
    return unit(7, packed(profile + ordering + size + crop + usability + "1")) + unit(8, packed(picture + "1"))


def raw_slice(picture, number):
    """Rows and columns that only fill up macroblocks are 0."""
    across, down = -(-picture.width // 16), -(-picture.height // 16)
    planes, offset = [], 0
    for block, width, height in [(16, *picture.size)] + [(8, picture.width // 2, picture.height // 2)] * 2:
        rows = [picture.data[offset + y * width : offset + (y + 1) * width] for y in range(height)]
        planes.append((block, [row.ljust(across * block, b"\0") for row in rows + [b""] * (down * block - height)]))
        offset += width * height

    header = ue(0) + ue(7) + ue(0) + "0000" + ue(number % 2) + "00" + ue(0) + ue(1)
    parts, next_raw = [], packed(ue(25))
    for y in range(down):
        for x in range(across):
            parts.append(next_raw if parts else packed(header + ue(25)))
            for block, rows in planes:
                parts += [row[x * block : (x + 1) * block] for row in rows[y * block : (y + 1) * block]]
    return unit(5, b"".join(parts) + b"\x80")


def skipped_slice(picture, number):
    blocks = -(-picture.width // 16) * -(-picture.height // 16)
    return unit(1, packed(ue(0) + ue(5) + ue(0) + f"{number % 16:04b}" + "000" + ue(0) + ue(1) + ue(blocks) + "1"))


def stream(pictures, repeats=0, **hidden):
    """Takes yuv420p pictures of one even size. Each is shown `repeats` more times."""
    units = [parameter_sets(*pictures[0].size, **hidden)]
    for number, picture in enumerate(pictures):
        units += [raw_slice(picture, number), *(skipped_slice(picture, i + 1) for i in range(repeats))]
    return b"".join(units)


def write_mp4(folder, pictures, repeats=0, **hidden):
    """Writes such a stream as in.h264 and in.mp4."""
    Path(folder, "in.h264").write_bytes(stream(pictures, repeats, **hidden))
    fate.ffmpeg("-r", "25", "-i", "in.h264", "-c", "copy", "in.mp4", cwd=folder)
