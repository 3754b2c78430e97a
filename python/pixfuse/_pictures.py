"""Turns the pictures that a caller gives into the library's list or stack."""

import contextlib
import operator
from typing import Any, NamedTuple

from . import _driver
from ._arrays import ITEM_BYTES, Array, Home
from ._layouts import Layout, layout_of
from ._library import MAX_BATCH, PICTURE, Pictures


class Tags(NamedTuple):
    """What a decoder's frame says of itself, in FFmpeg's names."""

    matrix: str | None = None
    range: str | None = None
    transfer: str | None = None
    primaries: str | None = None


UNTAGGED = Tags()


def _unwrap(picture: Any) -> tuple[tuple[Any, ...], str | None, Tags]:
    """Its planes, and its own format and tags."""
    if isinstance(picture, tuple):
        return picture, None, UNTAGGED
    if hasattr(picture, "pixel_format"):  # torchcodec's RawFrame
        names = "color_space", "color_range", "color_transfer_characteristic", "color_primaries"
        return tuple(picture.planes), picture.pixel_format, Tags(*(getattr(picture, name, None) for name in names))
    if hasattr(picture, "GetPtrToPlane"):  # PyNvVideoCodec's DecodedFrame
        views = picture.cuda()
        return tuple(views) if isinstance(views, list) else (views,), None, UNTAGGED
    return (picture,), None, UNTAGGED


def first_array(name: str, given: Any) -> Any:
    pictures = given if isinstance(given, list) else [given]
    planes = _unwrap(pictures[0])[0] if pictures else ()
    if not planes:
        raise ValueError(f"{name} is empty")
    return planes[0]


def _join_chroma(arrays: list[Array]) -> list[Array]:
    """torchcodec gives NV12's U and V as two views of one plane."""
    luma, u, v = arrays
    if u.strides[-1:] != (2,) or v[:4] != (u.address + ITEM_BYTES.get(u.dtype, 0), *u[1:4]):
        return arrays
    return [luma, u._replace(shape=(*u.shape, 2), strides=(*u.strides, 1))]


def on_device(array: Array, mirrors: contextlib.ExitStack, is_output: bool = False) -> Array:
    """Mirrors a host array on the first GPU, until `mirrors` closes."""
    size = ITEM_BYTES[array.dtype]
    reaches = [(length - 1) * stride * size for length, stride in zip(array.shape, array.strides, strict=True)]
    below = sum(reach for reach in reaches if reach < 0)
    mirror = _driver.device(0).mirror(array.address + below, sum(map(abs, reaches)) + size, is_output)
    return array._replace(address=mirrors.enter_context(mirror) - below)


class Given:
    """One argument's pictures, which are all of one format. Those on the host are mirrored until `mirrors` closes."""

    def __init__(
        self,
        home: Home,
        name: str,
        given: Any,
        format: str | None,
        axes: str | None,
        mirrors: contextlib.ExitStack | None,
    ) -> None:
        self.name, self.is_list = name, isinstance(given, list)
        pictures = given if self.is_list else (given,)
        self.sizes: set[tuple[int, int]] = set()
        self.records: list[bytes] = []
        self.owners: list[list[Array]] = []
        self.tags = UNTAGGED
        if not pictures:
            raise ValueError(f"{name} is empty")
        self._check_count(len(pictures))

        # Most lists hold tensors that differ in their address alone, and Python's time for each is what limits a call.
        tensor = home.library.Tensor if home.kind == "torch" and self.is_list and not mirrors else None
        last_form, (a, b, c, d) = None, (0, 0, 0, 0)
        rest: tuple[int, ...] = ()
        for picture in pictures:
            form = (
                (picture.shape, picture.stride(), picture.dtype, picture.get_device())
                if type(picture) is tensor
                else None
            )
            if form is not None and form == last_form:
                address = picture.data_ptr()
                self.records.append(PICTURE.pack(address + a, address + b, address + c, address + d, *rest))
                continue
            addresses, layout = self._read(home, picture, format, axes, mirrors)
            last_form, rest, (a, b, c, d) = form, (*layout.pitches, layout.width, layout.height), layout.offsets
            self.records.append(
                PICTURE.pack(*map(operator.add, map(addresses.__getitem__, layout.arrays), layout.offsets), *rest)
            )
        self.count = len(pictures) if self.layout.pictures is None else self.layout.pictures
        self.is_single = not self.is_list and self.layout.pictures is None
        self._check_count(self.count)

    def _check_count(self, count: int) -> None:
        if count > MAX_BATCH:
            raise ValueError(f"{self.name} has {count} pictures; one call takes up to {MAX_BATCH}")

    def _read(
        self, home: Home, picture: Any, format: str | None, axes: str | None, mirrors: contextlib.ExitStack | None
    ) -> tuple[list[int], Layout]:
        planes, own_format, tags = _unwrap(picture)
        is_output = self.name == "out"
        arrays = [home.read(self.name, plane, is_output) for plane in planes]
        try:
            if {array.device for array in arrays} != {home.device}:
                raise ValueError("is on another device than the call's other pictures" if arrays else "is empty")
            if len(arrays) == 3:
                arrays = _join_chroma(arrays)
            layout = layout_of(tuple([array[1:4] for array in arrays]), format or own_format, axes)
            if self.is_list and layout.pictures is not None:
                raise ValueError("is a stack, and a list holds single pictures")
            if self.records and (layout.format != self.layout.format or tags != self.tags):
                raise ValueError(f"differs from {self.name}[0] in its format, its order in memory or its colour tags")
        except ValueError as why:
            hint = "; a tuple holds one picture's planes, and a list holds pictures" if len(planes) > 1 else ""
            raise ValueError(f"{self.name}{f'[{len(self.records)}]' if self.is_list else ''} {why}{hint}") from None
        self.layout: Layout = layout
        self.tags, self.dtype = tags, arrays[0].dtype
        self.sizes.add((layout.height, layout.width))
        if mirrors and layout.pictures != 0:
            arrays = [on_device(array, mirrors, is_output) for array in arrays]
        self.owners.append(arrays)
        return [array.address for array in arrays], layout

    def planes(self, number: int) -> bytes:
        """One picture's pixfuse_planes."""
        fields = list(PICTURE.unpack(self.records[number if self.is_list else 0]))
        fields[:4] = [address + number * step for address, step in zip(fields, self.layout.steps, strict=False)]
        return PICTURE.pack(*fields)

    def describe(self, into: Pictures) -> None:
        into.list, into.count = b"".join(self.records), self.count
        if self.layout.pictures is not None:
            into.is_stack, into.step = 1, self.layout.steps
