"""Reads boxes, matrices, indices and counts, from the device or the host."""

import array
import contextlib
from typing import Any

from ._arrays import HOST, ITEM_BYTES, Array, Home, is_array
from ._library import MAX_BATCH, Batch
from ._pictures import on_device


def _from_host(name: str, value: Any) -> Array:
    """Copies any nest of numbers into floats."""
    level: Any = [value]
    shape = []
    try:
        while level and hasattr(level[0], "__len__") and getattr(level[0], "ndim", 1) and not isinstance(level[0], str):
            level = [each.tolist() if hasattr(each, "tolist") else each for each in level]
            (length,) = {len(each) for each in level}
            shape.append(length)
            level = [item for each in level for item in each]
        floats = array.array("f", level)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers, in rows of equal length") from None
    strides = (shape[1] * shape[2], shape[2], 1) if len(shape) == 3 else (*shape[1:], 1)
    return Array(floats.buffer_info()[0], tuple(shape), strides, "float32", HOST, floats)


def _read(home: Home, name: str, value: Any, dtypes: tuple[str, ...]) -> Array:
    rows = home.read(name, value) if is_array(value) else None
    if rows and rows.device not in (HOST, home.device):
        raise ValueError(f"{name} is on another device than src")
    if not rows or (
        rows.device == HOST and (rows.dtype not in dtypes or rows.strides[-1:] != (1,) or len(rows.shape) > 2)
    ):
        return _from_host(name, value)
    if rows.dtype not in dtypes:
        raise ValueError(f"{name} is {rows.dtype}; on the device it must be {' or '.join(dtypes)}")
    return rows


def _count_of(name: str, rows: Array, row_shapes: tuple[tuple[int, ...], ...], wanted: str) -> int:
    if rows.shape == (0,):
        return 0
    if not rows.shape or tuple(rows.shape[1:]) not in row_shapes:
        raise ValueError(f"{name} has the shape {tuple(rows.shape)}; it must be {wanted}")
    if rows.shape[0] and tuple(rows.strides[1:]) not in ((), (1,), (3, 1)):
        raise ValueError(f"{name} has the strides {rows.strides}; the numbers of one row must lie side by side")
    if rows.shape[0] > MAX_BATCH:
        raise ValueError(f"{name} has {rows.shape[0]} rows; one call takes up to {MAX_BATCH}")
    return rows.shape[0]


class Rows:
    """What a call of crops or warp has for each output."""

    def __init__(self, home: Home, name: str, windows: Any, indices: Any, count: Any) -> None:
        self.name = name
        self.windows = _read(home, name, windows, ("float32",))
        if name == "boxes":
            self.outputs = _count_of(
                name, self.windows, ((4,), (5,)), "(K, 4), or (K, 5) with each source's index first"
            )
        else:
            self.outputs = _count_of(name, self.windows, ((2, 3),), "(K, 2, 3)")
        self.has_indices = tuple(self.windows.shape[1:]) == (5,)
        self.indices = self.windows if self.has_indices else None
        if indices is not None:
            self.indices = _read(home, "indices", indices, ("int32", "int64", "float32"))
            if self.has_indices or _count_of("indices", self.indices, ((),), "(K,)") != self.outputs:
                raise ValueError(f"indices must have one number for each row of {name}, which then has none of its own")
        if count is not None and not is_array(count):
            raise TypeError(f"count must be an array; for a number that the host knows, pass {name}[:count]")
        self.count = None if count is None else home.read("count", count)
        if self.count and (
            self.count.dtype not in ("int32", "int64")
            or set(self.count.shape) - {1}
            or self.count.device != home.device
        ):
            raise ValueError("count must hold one int32 or int64, on the same device as src")
        if any(0 in rows.strides[:1] for rows in (self.windows, self.indices) if rows and self.outputs > 1):
            raise ValueError(f"{name} or indices repeats one row in memory; pass a contiguous copy")

    def describe(self, batch: Batch, mirrors: contextlib.ExitStack | None) -> None:
        setattr(batch, self.name, self.windows.address + 4 * self.has_indices)
        batch.pitch = 4 * self.windows.strides[0]
        batch.on_host = self.windows.device == HOST
        if self.indices:
            batch.indices = self.indices.address
            batch.index_pitch = self.indices.strides[0] * ITEM_BYTES[self.indices.dtype]
            batch.indices_on_host = self.indices.device == HOST
            batch.indices_are_floats = self.indices.dtype == "float32"
        if self.count:
            batch.count = (on_device(self.count, mirrors) if mirrors else self.count).address
