#!/usr/bin/env python3
"""Turns nv12 frames into a letterboxed, normalised NCHW batch for PyTorch: one launch a frame, and no copy."""

import pixfuse_ctypes as pixfuse
import torch  # type: ignore[import-not-found,unused-ignore]

WIDTH, HEIGHT, SIDE = 1920, 1080, 640
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def planes(*tensors: torch.Tensor) -> pixfuse.Planes:
    """Takes one tensor a plane, each with its rows in dimension 0."""
    return pixfuse.Planes(tuple(t.data_ptr() for t in tensors), tuple(t.stride(0) * t.element_size() for t in tensors))


def main() -> None:
    frames = torch.empty(2, HEIGHT * 3 // 2, WIDTH, dtype=torch.uint8, device="cuda")
    frames[:, :HEIGHT] = 63  # red
    frames[:, HEIGHT:, 0::2] = 102
    frames[:, HEIGHT:, 1::2] = 240
    batch = torch.empty(len(frames), 3, SIDE, SIDE, device="cuda")

    config = pixfuse.Config(
        src=pixfuse.desc("nv12", WIDTH, HEIGHT, matrix=pixfuse.MATRIX_BT709),
        dst=pixfuse.desc("gbrpf32", SIDE, SIDE),
        interp=pixfuse.INTERP_BILINEAR,
        clamp=1,
        mean=MEAN,
        std=STD,
    )
    pixfuse.fit(config, pixfuse.FIT_CONTAIN)

    context = pixfuse.Context()
    stream = torch.cuda.current_stream().cuda_stream
    for frame, (red, green, blue) in zip(frames, batch, strict=True):
        context.convert(config, planes(frame[:HEIGHT], frame[HEIGHT:]), planes(green, blue, red), stream)

    for name, row in ("bar", 0), ("picture", SIDE // 2):
        print(name, " ".join(f"{value:.1f}" for value in batch[-1, :, row, 0].tolist()))


if __name__ == "__main__":
    main()
