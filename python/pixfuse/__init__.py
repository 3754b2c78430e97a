"""Turns pictures and video frames into a network's input, in one GPU launch for a whole batch.

    batch = pixfuse.resize(frames, (224, 224), format="nv12", mean=(0.485, 0.456, 0.406), std=(0.229, 0.224, 0.225))

Every function takes `src` as one picture, a stack of them in one array, or a list of pictures of any sizes. A picture is
an array of RGB or gray, an NV12 or P010 array of shape (height * 3 / 2, width), a tuple of planes, or a frame from
torchcodec or PyNvVideoCodec. Arrays may come from any library with DLPack or `__cuda_array_interface__`.

The result is an array of the same library, or `out`. The work is queued on that library's current stream. NumPy arrays and
CPU tensors are copied to the GPU and back, or run on a CPU emulator where there is no GPU.

Options that every function takes:

    format      What src holds: "rgb" (the default), "bgr", "gray", "nv12", "p010", or another of FFmpeg's names for planes
    src_layout  "CHW" or "HWC", where the shape of src does not tell
    matrix      Of YUV: "bt601", "bt709" or "bt2020". The default is the frame's own, or else BT.709 for HD and BT.601 for SD
    range       Of YUV: "limited" (the default) or "full"
    transfer    "pq" or "hlg" for HDR, which becomes SDR by the curve `tonemap`. The default curve is "auto"
    to          The result's channels: "rgb" (the default), "bgr", "rgba", "bgra", "gray", "nv12" or "p010"
    layout      "NCHW" (the default) or "NHWC"
    dtype       float32 (the default), float16, bfloat16, uint8 or uint16. Floats run from 0 to 1
    mean, std   A float result becomes (value - mean) / std, in the order of its channels

A wrong argument raises ValueError or TypeError, and a failure of the driver RuntimeError or MemoryError.
"""

from typing import Any, Unpack

from . import _library
from ._options import ConvertOptions, CropOptions, ResizeOptions, WarpOptions
from ._run import run

__all__ = ["convert", "crops", "resize", "warp"]
__version__: str = _library.library.pixfuse_version().decode()

Size = int | tuple[int, int]


def convert(src: Any, *, out: Any = None, **options: Unpack[ConvertOptions]) -> Any:
    """Changes the format, the colours or the dtype, and keeps the size. It takes one launch for each picture."""
    return run("convert", ConvertOptions, src, None, out, options)


def resize(src: Any, size: Size, *, out: Any = None, **options: Unpack[ResizeOptions]) -> Any:
    """Scales each picture to `size`, which is (height, width). A single picture gives a result with no batch axis.

    preset      Whose pixels to give: "pillow", "torchvision", "opencv", or "yolo" for its letterbox
    interp      The filter. The default is antialiased "bilinear", or "bicubic" with the preset "pillow"
    fit         "stretch" (the default), "letterbox" or "cover"
    short_side  Scale the shorter side to this, and cut `size` from the middle: Resize(short_side), then CenterCrop(size)
    enlarge     False keeps a letterboxed picture from growing
    center      False puts the picture at the top left
    fill        The letterbox's colour, from 0 to 255
    """
    return run("resize", ResizeOptions, src, size, out, options)


def crops(
    src: Any,
    boxes: Any,
    size: Size,
    *,
    indices: Any = None,
    count: Any = None,
    out: Any = None,
    **options: Unpack[CropOptions],
) -> Any:
    """Scales each box to `size`. Boxes on the device are never read by the host, so a CUDA graph can capture the call.

    boxes       (K, 4) as left, top, right and bottom in pixels, or (K, 5) with the picture's index first
    indices     (K,), each box's picture. Without it, box i takes picture i, or the only one
    count       An array of one integer: the results from this one on are all `fill`
    outside     Where a box leaves the picture: "repeat" its edge (the default), show "fill", or "clip" the box first
    crop_first  With the presets "pillow" and "torchvision": use no pixel outside the box

    It takes the options of `resize` too. An empty or NaN box gives `fill`.
    """
    return run("crops", CropOptions, src, size, out, options, "boxes", boxes, indices, count)


def warp(
    src: Any,
    matrices: Any,
    size: Size,
    *,
    indices: Any = None,
    count: Any = None,
    out: Any = None,
    **options: Unpack[WarpOptions],
) -> Any:
    """Applies each affine matrix as cv2.warpAffine does. `indices` and `count` are as in `crops`.

    matrices    (K, 2, 3), from the picture to the result
    inverse     True if they go the other way
    interp      "bilinear" (the default) or "nearest". Neither is antialiased
    outside     Past the picture's edge: "fill" (the default), or "repeat" the edge
    fill        From 0 to 255; the default is black
    """
    return run("warp", WarpOptions, src, size, out, options, "matrices", matrices, indices, count)
