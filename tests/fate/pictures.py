"""Pictures as rawvideo holds them. The test pattern uses integers alone, so it is the same everywhere."""

import struct
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    planes: str  # a word for each plane, and a letter for each sample of a pixel; x is padding
    bits: int = 8
    shift: int = 0
    chroma: tuple[int, int] = (1, 1)  # pixels for each chroma sample, across and down
    floats: bool = False

    @property
    def code(self):
        return (
            {16: "e", 32: "f"}[self.bits] if self.floats else "B" if self.bits == 8 else "H" if self.bits <= 16 else "I"
        )

    def size(self, channel, width, height):
        across, down = self.chroma if channel in "UV" else (1, 1)
        return -(-width // across), -(-height // down)


def make_layouts():
    table = {}
    for name, chroma, semi, digit in (
        ("420", (2, 2), "nv12", 0),
        ("422", (2, 1), "nv16", 2),
        ("444", (1, 1), "nv24", 4),
    ):
        table[f"yuv{name}p"] = table[f"yuvj{name}p"] = Layout("Y U V", chroma=chroma)
        table[f"yuva{name}p"] = Layout("Y U V A", chroma=chroma)
        table[semi] = Layout("Y UV", chroma=chroma)
        for bits in (10, 12, 16):
            table[f"yuv{name}p{bits}"] = Layout("Y U V", bits, 0, chroma)
            table[f"yuva{name}p{bits}"] = Layout("Y U V A", bits, 0, chroma)
            table[f"p{digit}{bits}"] = Layout("Y UV", bits, 16 - bits, chroma)
    del table["p412"], table["yuva420p12"]
    table |= {"nv21": Layout("Y VU", chroma=(2, 2)), "y210": Layout("YUYV", 10, 6, (2, 1))}
    table |= {f"{order}422": Layout(order.upper(), chroma=(2, 1)) for order in ("yuyv", "uyvy", "yvyu")}
    for order in ("rgba", "bgra", "argb", "abgr"):
        table[order] = Layout(order.upper())
        table[order.replace("a", "0")] = Layout(order.upper().replace("A", "x"))
    for order in ("rgb", "bgr"):
        table |= {f"{order}24": Layout(order.upper()), f"{order}48": Layout(order.upper(), 16)}
        table |= {f"{order}a64": Layout(order.upper() + "A", 16), f"x2{order}10": Layout("W", 32)}
    table |= {"gbrp": Layout("G B R"), "gbrap": Layout("G B R A"), "gray": Layout("Y")}
    for bits in (10, 12, 16):
        table |= {f"gbrp{bits}": Layout("G B R", bits), f"gray{bits}": Layout("Y", bits)}
        table[f"gbrap{bits}"] = Layout("G B R A", bits)
    for bits in (10, 12):
        table[f"gbrp{bits}msb"] = Layout("G B R", bits, 16 - bits)
        table[f"yuv444p{bits}msb"] = Layout("Y U V", bits, 16 - bits)
    for name, planes in {"gbrp": "G B R", "gbrap": "G B R A", "rgb": "RGB", "rgba": "RGBA", "gray": "Y"}.items():
        table |= {f"{name}f{bits}": Layout(planes, bits, floats=True) for bits in (32, 16)}
    return table | {
        f"bayer_{order}{bits}": Layout("Y", bits) for order in ("rggb", "bggr", "grbg", "gbrg") for bits in (8, 16)
    }


LAYOUTS = make_layouts()


def pattern(channel, x, y, frame=0):
    """Slopes, edges and noise, from 0 to 65535."""
    k = "YUVARGBW".index(channel) + frame
    noise = ((x * 7919 + y * 104729 + k * 1299709) ** 2 >> 5) % 4096
    return (
        abs((x * (29 + 6 * k) + y * 41 + k * 300) % 1024 - 512) * 88 + ((x // 7 + y // 5 + k) % 3 == 0) * 16384 + noise
    )


def slots(layout, plane, width, height):
    """Gives a plane's rows, and the channel and column of each word in a row."""
    groups, rows = layout.size("U" if "U" in plane else plane[0], width, height)
    return rows, [
        (channel, min(group * plane.count(channel) + plane[:i].count(channel), width - 1))
        for group in range(groups)
        for i, channel in enumerate(plane)
    ]


@dataclass(frozen=True)
class Picture:
    format: str
    width: int
    height: int
    data: bytes

    @staticmethod
    def make(format, width, height, sample, period=None):
        """`sample(channel, x, y)` gives a code, or a float. Rows repeat after `period`, which is quick."""
        layout, data = LAYOUTS[format], []
        for plane in layout.planes.split():
            rows, words = slots(layout, plane, width, height)
            distinct = [
                struct.pack(
                    f"<{len(words)}{layout.code}",
                    *(255 if channel == "x" else sample(channel, x, y) * (1 << layout.shift) for channel, x in words),
                )
                for y in range(min(rows, period or rows))
            ]
            data += [distinct[y % len(distinct)] for y in range(rows)]
        return Picture(format, width, height, b"".join(data))

    @staticmethod
    def flat(format, width, height, **values):
        return Picture.make(format, width, height, lambda channel, x, y: values[channel], 1)

    @staticmethod
    def test(format, width=36, height=22, frame=0, period=None):
        layout = LAYOUTS[format]

        def sample(channel, x, y):
            if channel == "W":
                order = enumerate(reversed(format[2:5].upper()))
                return 3 << 30 | sum(pattern(colour, x, y, frame) >> 6 << 10 * i for i, colour in order)
            value = pattern(channel, x, y, frame)
            return value / 65536 if layout.floats else value >> (16 - layout.bits)

        return Picture.make(format, width, height, sample, period)

    @property
    def size(self):
        return self.width, self.height

    def rows(self, channel):
        layout, offset = LAYOUTS[self.format], 0
        for plane in layout.planes.split():
            count, words = slots(layout, plane, self.width, self.height)
            row = struct.Struct(f"<{len(words)}{layout.code}")
            if channel in plane:
                columns = [i for i, (name, _) in enumerate(words) if name == channel][: self.width]
                lines = (row.unpack_from(self.data, offset + y * row.size) for y in range(count))
                return [[line[i] if layout.floats else line[i] >> layout.shift for i in columns] for line in lines]
            offset += count * row.size
        raise KeyError(f"{self.format} has no {channel}")

    def samples(self, channel, border=0):
        rows = self.rows(channel)
        return [value for row in rows[border : len(rows) - border] for value in row[border : len(row) - border]]
