"""The CUDA driver, or the emulator where there is none."""

import atexit
import contextlib
import ctypes
import functools
import os
import threading
import warnings
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

from ._library import PATH, call, library

LEGACY_STREAM = 1
_DEVICE_ORDINAL, _EVENT_WITHOUT_TIMING = 9, 2
_lock = threading.RLock()


@functools.cache
def _load() -> ctypes.CDLL:
    if os.environ.get("PIXFUSE_DEVICE") != "emulator":
        with contextlib.suppress(OSError):
            return ctypes.CDLL("libcuda.so.1")
    # The library asks for the driver by name, and then finds this.
    emulator = ctypes.CDLL(str(PATH.parent / "emulator/libcuda.so.1"))
    if not hasattr(ctypes.CDLL("libcuda.so.1"), "pixfuse_emulator_set"):
        raise RuntimeError("PIXFUSE_DEVICE asks for the emulator, but this process has already loaded NVIDIA's driver")
    warnings.warn("pixfuse is using no GPU. Its CPU emulator gives the same pixels, far more slowly", stacklevel=1)
    return emulator


def cu(name: str, *arguments: Any) -> None:
    with _lock:
        driver = _load()
    if status := getattr(driver, name)(*arguments):
        text = c_char_p()
        driver.cuGetErrorName(status, byref(text))
        kind = MemoryError if text.value == b"CUDA_ERROR_OUT_OF_MEMORY" else RuntimeError
        raise kind(f"{name} failed: {(text.value or b'unknown error').decode()}")


class Device:
    """One GPU's primary context, which PyTorch and CuPy use too. It lasts as long as the process."""

    def __init__(self, ordinal: int) -> None:
        self.cuda_context, self.context, handle = c_void_p(), c_void_p(), c_int()
        cu("cuInit", 0)
        cu("cuDeviceGet", byref(handle), ordinal)
        cu("cuDevicePrimaryCtxRetain", byref(self.cuda_context), handle)
        atexit.register(_load().cuDevicePrimaryCtxRelease, handle)
        call(library.pixfuse_context_create, self.cuda_context, byref(self.context))
        atexit.register(library.pixfuse_context_destroy, self.context)

    @contextlib.contextmanager
    def current(self) -> Iterator[None]:
        cu("cuCtxPushCurrent_v2", self.cuda_context)
        try:
            yield
        finally:
            cu("cuCtxPopCurrent_v2", byref(c_void_p()))

    def order(self, first: int, then: int) -> None:
        """Makes one stream wait for what another has queued."""
        event = c_void_p()
        with self.current(), contextlib.ExitStack() as cleanup:
            cu("cuEventCreate", byref(event), _EVENT_WITHOUT_TIMING)
            cleanup.callback(cu, "cuEventDestroy_v2", event)
            cu("cuEventRecord", event, c_void_p(first))
            cu("cuStreamWaitEvent", c_void_p(then), event, 0)

    @contextlib.contextmanager
    def mirror(self, address: int, size: int, is_output: bool) -> Iterator[int]:
        """Gives a copy of host memory on the device, and afterwards copies an output back."""
        memory = c_uint64()
        with self.current(), contextlib.ExitStack() as cleanup:
            cu("cuMemAlloc_v2", byref(memory), c_size_t(size + 16))  # a kernel may read up to a row's next 16 bytes
            cleanup.callback(cu, "cuMemFree_v2", memory)
            cu("cuMemcpyHtoD_v2", memory, c_void_p(address), c_size_t(size))
            yield memory.value
            if is_output:
                cu("cuMemcpyDtoH_v2", c_void_p(address), memory, c_size_t(size))


_devices: dict[int, Device] = {}


def device(ordinal: int) -> Device:
    if ordinal not in _devices:
        with _lock:
            _devices[ordinal] = _devices.get(ordinal) or Device(ordinal)
    return _devices[ordinal]


def ordinal_of(address: int) -> int:
    """The GPU that holds this memory."""
    ordinal = c_int()
    cu("cuInit", 0)
    cu("cuPointerGetAttribute", byref(ordinal), _DEVICE_ORDINAL, c_uint64(address))
    return ordinal.value
