"""The colour difference CIEDE2000, between two BT.709 signals on a BT.1886 display."""

from math import atan2, cos, degrees, exp, hypot, radians, sin, sqrt

TO_XYZ = ((0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0178, 0.1094, 0.8728))  # white is 1, 1, 1


def lab(signal):
    light = [min(max(value, 0), 1) ** 2.4 for value in signal]
    xyz = (sum(weight * value for weight, value in zip(row, light)) for row in TO_XYZ)
    x, y, z = (t ** (1 / 3) if t > (6 / 29) ** 3 else t * 841 / 108 + 4 / 29 for t in xyz)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def difference(first, second):
    """Takes two L*a*b* colours."""

    def vividness(chroma):
        return sqrt(chroma**7 / (chroma**7 + 25**7))

    stretch = 1.5 - vividness((hypot(*first[1:]) + hypot(*second[1:])) / 2) / 2
    (l1, c1, h1), (l2, c2, h2) = (
        (light, hypot(a * stretch, b), degrees(atan2(b, a * stretch))) for light, a, b in (first, second)
    )
    turn = (h2 - h1 + 180) % 360 - 180
    grey, chroma, hue = (l1 + l2) / 2 - 50, (c1 + c2) / 2, (h1 + turn / 2) % 360
    waves = ((-0.17, 1, -30), (0.24, 2, 0), (0.32, 3, 6), (-0.2, 4, -63))
    ripple = 1 + sum(size * cos(radians(rate * hue + phase)) for size, rate, phase in waves)
    dl = (l2 - l1) / (1 + 0.015 * grey**2 / sqrt(20 + grey**2))
    dc = (c2 - c1) / (1 + 0.045 * chroma)
    dh = 2 * sqrt(c1 * c2) * sin(radians(turn / 2)) / (1 + 0.015 * chroma * ripple)
    rotation = -2 * vividness(chroma) * sin(radians(60 * exp(-(((hue - 275) / 25) ** 2))))
    return sqrt(dl**2 + dc**2 + dh**2 + rotation * dc * dh)


def delta_e_2000(first, second):
    return difference(lab(first), lab(second))
