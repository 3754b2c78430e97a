"""Reads any library's array where it lies, and makes new ones on that library's current stream."""

import ctypes
import sys
from ctypes import POINTER, Structure, c_char_p, c_int, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any, NamedTuple

from . import _driver

HOST = -1
ITEM_BYTES = {"uint8": 1, "uint16": 2, "int16": 2, "float16": 2, "bfloat16": 2, "float32": 4, "int32": 4, "int64": 8}
_INTERFACE_KINDS = {"u": "uint", "i": "int", "f": "float"}
_DLPACK_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat"}
_DLPACK_HOSTS, _DLPACK_GPUS = (1, 3), (2, 13)


class Array(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in elements
    dtype: str
    device: int  # or HOST
    owner: Any = None  # whatever keeps the memory alive


class _DLTensor(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int),
        ("device_id", c_int),
        ("ndim", c_int),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


_open_capsule = ctypes.PYFUNCTYPE(POINTER(_DLTensor), ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _packed_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    strides = [1] * len(shape)
    for axis in reversed(range(1, len(shape))):
        strides[axis - 1] = strides[axis] * shape[axis]
    return tuple(strides)


class _DtypeNames(dict[Any, str]):
    """Printing a dtype takes microseconds."""

    def __missing__(self, dtype: Any) -> str:
        return self.setdefault(dtype, str(getattr(dtype, "__name__", dtype)).removeprefix("torch."))


dtype_names = _DtypeNames()


def is_array(value: Any) -> bool:
    return (
        hasattr(value, "__dlpack__")
        or hasattr(value, "__cuda_array_interface__")
        or hasattr(value, "__array_interface__")
    )


def _library_of(value: Any) -> Any:
    for name, kind in ("torch", "Tensor"), ("cupy", "ndarray"), ("numpy", "ndarray"):
        if name in sys.modules and isinstance(value, getattr(sys.modules[name], kind)):
            return sys.modules[name]
    return None


def _can_serve(library: str) -> bool:
    return library in sys.modules and (library != "torch" or sys.modules[library].version.cuda is not None)


class Home:
    """The library whose stream a call runs on and whose array it gives, with the device of its pictures."""

    def __init__(self, name: str, value: Any) -> None:
        self.library = _library_of(value)
        self.kind = self.library.__name__ if self.library else ""
        if self.kind == "torch" and (value.is_cuda or value.is_cpu):
            self.device: int = value.get_device()
        elif self.kind == "cupy":
            self.device = value.device.id
        else:
            self.kind, self.stream = "", _driver.LEGACY_STREAM
            self.device = self.read(name, value).device
            others = ("numpy",) if self.device == HOST else ("torch", "cupy")
            self.kind = next((other for other in others if _can_serve(other)), "")
            self.library = sys.modules.get(self.kind)
        self.stream = self._current_stream() or _driver.LEGACY_STREAM

    def _current_stream(self) -> int:
        if self.device == HOST or not self.kind:
            return 0
        if self.kind == "torch":
            return int(self.library.cuda.current_stream(self.device).cuda_stream)
        return int(self.library.cuda.get_current_stream(self.device).ptr)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        if not self.kind:
            raise TypeError("out is needed for this kind of array, unless PyTorch or CuPy has been imported")
        if not hasattr(self.library, dtype):
            raise ValueError(f"dtype is {dtype}, which {self.kind} does not have")
        own = getattr(self.library, dtype)
        if self.kind == "torch":
            return self.library.empty(shape, dtype=own, device="cpu" if self.device == HOST else self.device)
        if self.kind == "numpy":
            return self.library.empty(shape, own)
        with self.library.cuda.Device(self.device):
            return self.library.empty(shape, own)

    def read(self, name: str, value: Any, is_output: bool = False) -> Array:
        """Whatever made the array is ordered before this call's stream."""
        # An array of the same library is on that stream already, and its attributes are far quicker than a protocol.
        if self.kind == "torch" and isinstance(value, self.library.Tensor) and (value.is_cuda or value.is_cpu):
            return Array(value.data_ptr(), value.shape, value.stride(), dtype_names[value.dtype], value.get_device())
        if hasattr(value, "__array_interface__"):
            return self._by_interface(name, value.__array_interface__, is_output, on_host=True)
        if hasattr(value, "__dlpack__") and self.kind != "cupy":
            return self._by_dlpack(name, value)
        if interface := getattr(value, "__cuda_array_interface__", None):
            return self._by_interface(name, interface, is_output, on_host=False)
        if hasattr(value, "__dlpack__"):
            return self._by_dlpack(name, value)
        raise TypeError(f"{name} is a {type(value).__name__}, which has neither DLPack nor an array interface")

    def _by_interface(self, name: str, interface: dict[str, Any], is_output: bool, on_host: bool) -> Array:
        order, kind, size = interface["typestr"][0], interface["typestr"][1], int(interface["typestr"][2:] or 1)
        shape, strides, data = tuple(interface["shape"]), interface.get("strides"), interface["data"]
        if not isinstance(data, tuple):
            raise TypeError(f"{name} does not say where its memory is; pass numpy.asarray({name})")
        if (order == ">" and size > 1) or any(stride % size for stride in strides or ()):
            raise ValueError(f"{name} is big-endian, or its elements are not aligned; pass a copy")
        if is_output and data[1]:
            raise ValueError(f"{name} is read-only")
        device = HOST if on_host else _driver.ordinal_of(data[0]) if data[0] else 0
        if (producer := interface.get("stream")) and producer != self.stream:
            _driver.device(device).order(producer, self.stream)
        strides = tuple(stride // size for stride in strides) if strides else _packed_strides(shape)
        return Array(data[0], shape, strides, f"{_INTERFACE_KINDS.get(kind, kind)}{8 * size}", device)

    def _by_dlpack(self, name: str, value: Any) -> Array:
        place = value.__dlpack_device__()[0]
        if place not in _DLPACK_HOSTS + _DLPACK_GPUS:
            raise ValueError(f"{name} is neither in host memory nor on a CUDA device")
        # The capsule is only borrowed, so dropping it calls the producer's deleter.
        capsule = value.__dlpack__(stream=self.stream if place in _DLPACK_GPUS else None)
        tensor = _open_capsule(capsule, b"dltensor").contents
        shape = tuple(tensor.shape[: tensor.ndim])
        return Array(
            (tensor.data or 0) + tensor.byte_offset,
            shape,
            tuple(tensor.strides[: tensor.ndim]) if tensor.strides else _packed_strides(shape),
            f"{_DLPACK_KINDS.get(tensor.code, 'opaque')}{tensor.bits}",
            tensor.device_id if place in _DLPACK_GPUS else HOST,
            capsule,
        )
