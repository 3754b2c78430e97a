"""Writes a Dolby Vision RPU as an HEVC NAL unit, with made-up curves of profile 5's or profile 8.4's kind."""

import math
import re

IPT = (1, 0.0976, 0.2052, 1, -0.1139, 0.1332, 1, 0.0326, -0.6769)
CROSSTALK = (1.0426, -0.0213, -0.0213, -0.0213, 1.0426, -0.0213, -0.0213, -0.0213, 1.0426)
YCBCR = (1.1678, 0, 1.6836, 1.1678, -0.1879, -0.6523, 1.1678, 2.1481, 0)
CONES = (0.4408, 0.5353, 0.0239, 0.1620, 0.7587, 0.0793, 0, 0.0258, 0.9742)


def bits(count, *values):
    return "".join(f"{value % (1 << count):0{count}b}" for value in values)


def golomb(*values):
    return "".join(bits(2 * (value + 1).bit_length() - 1, value + 1) for value in values)


def coefficients(*values):
    """Each is a signed whole part, and 23 bits of fraction."""
    parts = [divmod(round(value * 2**23), 2**23) for value in values]
    return "".join(golomb(2 * whole - 1 if whole > 0 else -2 * whole) + bits(23, rest) for whole, rest in parts)


def quadratic(*values):
    return golomb(0, 1) + coefficients(*values)


def regression(component):
    weights = [(i == component) * 0.8 + 0.02 * math.sin(i * (component + 1.5)) for i in range(21)]
    return golomb(1) + bits(2, 2) + coefficients(0.1, *weights)


def aligned(text):
    return text + "0" * (-len(text) % 8)


def crc(data):
    value = 0xFFFFFFFF
    for byte in data:
        value ^= byte << 24
        for _ in range(8):
            value = (value << 1) ^ (0x104C11DB7 if value >> 31 else 0)
    return value


def nal_unit(profile, peak=3079, mean=1600):
    """`peak` and `mean` are level 1's, in 12-bit PQ codes."""
    is_5 = profile == 5
    text = bits(6, 2) + bits(11, 18) + bits(4, not is_5, 0) + "1000" + golomb(23) + "01" + bits(1, is_5)
    text += golomb(2, 2, 4) + "000001" + "10" + golomb(0, 0, 0)
    text += golomb(1) + bits(10, 16, 496, 500) + (golomb(0) + bits(10, 0, 1023)) * 2 + golomb(0, 0)
    text += quadratic(0, 1, -0.4) + quadratic(0.125, 0.5, 0.1)
    text += quadratic(0.05, 0.8, 0.2) + quadratic(0.1, 0.9, -0.2) if is_5 else regression(1) + regression(2)

    text += golomb(0, 0, 1) + bits(16, *(round(v * 2**13) for v in (IPT if is_5 else YCBCR)))
    text += bits(32, 0 if is_5 else 2**24, 2**27, 2**27) + bits(
        16, *(round(v * 2**14) for v in (CROSSTALK if is_5 else CONES))
    )
    text += (
        bits(16, 65535, 0, 0) + bits(32, 0) + bits(5, 12) + bits(2, 2 * is_5, 0, 1) + bits(12, 0, 3079) + bits(10, 42)
    )
    text = aligned(text + golomb(1))
    text = aligned(text + golomb(5) + bits(8, 1) + bits(12, 0, peak, mean) + "0000")
    body = int(text, 2).to_bytes(len(text) // 8, "big")
    payload = b"\x19" + body + crc(body).to_bytes(4, "big") + b"\x80"
    return b"\0\0\0\1\x7c\1" + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload)
