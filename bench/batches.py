#!/usr/bin/env python3
"""Usage: bench/batches.py [PART_OF_A_NAME... | --once]

Times batches through the Python package, in microseconds a call, beside CV-CUDA and torchvision where they are installed.
"Graph" is the same call replayed from a CUDA graph, so with no time in Python. The floor is PyTorch's copy of half the
bytes that a case reads and writes. It needs a GPU and PyTorch.

--once only calls each case and prints its name, for a profiler.
"""

import functools
import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import pixfuse
import torch

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
RING = 4  # sets of inputs and outputs, which together outgrow the GPU's cache
Step = Callable[[int], Any]


def timed(step: Step) -> float:
    def mean_of(calls: int) -> float:
        start = time.perf_counter()
        for i in range(calls):
            step(i % RING)
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls * 1e6

    mean_of(2 * RING)
    calls = max(int(20e3 / mean_of(RING)), RING)
    return statistics.median(mean_of(calls) for _ in range(5))


def replayed(step: Step) -> float:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for i in range(RING):
            step(i)
    return timed(lambda _: graph.replay()) / RING


def noise(*shape: int) -> list[Any]:
    return [torch.randint(256, shape, dtype=torch.uint8, device="cuda") for _ in range(RING)]


class CvCuda:
    """Its antialiased resize, and then its normalise and reformat, each into a tensor made beforehand."""

    def __init__(self, count: int, side: int) -> None:
        self.cv = cv = importlib.import_module("cvcuda")
        self.stream = cv.as_stream(torch.cuda.current_stream())
        self.small = cv.Tensor((count, side, side, 3), cv.Type.U8, "NHWC")
        self.floats, self.normal = (cv.Tensor((count, side, side, 3), cv.Type.F32, "NHWC") for _ in range(2))
        self.out = cv.Tensor((count, 3, side, side), cv.Type.F32, "NCHW")
        self.base, self.scale = (cv.as_tensor(torch.tensor(v).view(1, 1, 1, 3).cuda(), "NHWC") for v in (MEAN, STD))

    def finish(self, resized: Any) -> None:
        cv, stream = self.cv, self.stream
        cv.convertto_into(self.floats, resized, scale=1 / 255, stream=stream)
        cv.normalize_into(
            self.normal, self.floats, self.base, self.scale, cv.NormalizeFlags.SCALE_IS_STDDEV, stream=stream
        )
        cv.reformat_into(self.out, self.normal, stream=stream)

    def resize(self, sources: list[Any], is_nv12: bool) -> Step:
        cv = self.cv
        tensors = [cv.as_tensor(source[..., None] if is_nv12 else source, "NHWC") for source in sources]
        count, rows, width = sources[0].shape[:3]
        rgb = cv.Tensor((count, rows * 2 // 3, width, 3), cv.Type.U8, "NHWC")

        def step(i: int) -> None:
            if is_nv12:
                cv.cvtcolor_into(rgb, tensors[i], cv.ColorConversion.YUV2RGB_NV12, stream=self.stream)
            cv.hq_resize_into(
                self.small,
                rgb if is_nv12 else tensors[i],
                antialias=True,
                interpolation=cv.Interp.LINEAR,
                stream=self.stream,
            )
            self.finish(self.small)

        return step

    def crops(self, frames: list[Any], boxes: list[Any]) -> Step:
        """It takes its boxes from the host."""
        cv, count = self.cv, len(boxes[0])
        rois = [[(y0, x0, y1, x1) for x0, y0, x1, y1 in each.int().tolist()] for each in boxes]
        small = torch.as_tensor(self.small.cuda(), device="cuda")
        outputs, batches = cv.ImageBatchVarShape(count), [cv.ImageBatchVarShape(count) for _ in frames]
        outputs.pushback([cv.as_image(picture) for picture in small])
        for batch, frame in zip(batches, frames, strict=True):
            batch.pushback([cv.as_image(frame)] * count)

        def step(i: int) -> None:
            cv.hq_resize_into(
                outputs, batches[i], antialias=True, roi=rois[i], interpolation=cv.Interp.LINEAR, stream=self.stream
            )
            self.finish(self.small)

        return step


def roi_align(frames: list[Any], boxes: list[Any]) -> Step:
    align = importlib.import_module("torchvision.ops").roi_align
    mean, std = (255 * torch.tensor(values).view(3, 1, 1).cuda() for values in (MEAN, STD))
    return lambda i: align(frames[i].permute(2, 0, 1)[None].float(), [boxes[i]], 224, aligned=True).sub_(mean).div_(std)


Case = tuple[str, Step, int, dict[str, Callable[[], Step]]]


def resize_cases(count: int, shape: tuple[int, ...], side: int, variants: dict[str, dict[str, Any]]) -> Iterator[Case]:
    sources, is_nv12 = noise(count, *shape), len(shape) == 2
    outs = [torch.empty(count, 3, side, side, device="cuda") for _ in range(RING)]
    name = f"{count} {'nv12 1080p' if is_nv12 else 'rgb24 512x384'} to {side}"
    size = sources[0].nbytes + outs[0].nbytes

    def step(given: list[Any], options: dict[str, Any], i: int) -> None:
        pixfuse.resize(given[i], side, out=outs[i], format="nv12" if is_nv12 else "rgb", mean=MEAN, std=STD, **options)

    yield (
        name,
        functools.partial(step, sources, {}),
        size,
        {"cvcuda": lambda: CvCuda(count, side).resize(sources, is_nv12)},
    )
    yield name + ", as a list", functools.partial(step, [list(stack) for stack in sources], {}), size, {}
    for label, options in variants.items():
        yield f"{name}, {label}", functools.partial(step, sources, options), size, {}


def box_cases() -> Iterator[Case]:
    frames = noise(1080, 1920, 3)
    sizes = [torch.rand(64, 2) * 368 + 32 for _ in range(RING)]
    corners = [torch.rand(64, 2) * (torch.tensor([1920, 1080]) - size) for size in sizes]
    boxes = [torch.cat([corner, corner + size], 1).cuda() for corner, size in zip(corners, sizes, strict=True)]
    outs = [torch.empty(64, 3, 224, 224, device="cuda") for _ in range(RING)]
    rivals = {"cvcuda": lambda: CvCuda(64, 224).crops(frames, boxes), "torchvision": lambda: roi_align(frames, boxes)}
    name, size = "64 boxes of rgb24 1080p to 224", outs[0].nbytes + 3 * int(sizes[0].prod(1).sum())
    yield name, lambda i: pixfuse.crops(frames[i], boxes[i], 224, out=outs[i], mean=MEAN, std=STD), size, rivals
    yield name + ", no out", lambda i: pixfuse.crops(frames[i], boxes[i], 224, mean=MEAN, std=STD), size, {}
    matrices = torch.tensor([[[0.9, -0.3, -20.0 * i], [0.3, 0.9, -15.0 * i]] for i in range(64)]).cuda()
    yield "64 warps of rgb24 1080p to 224", lambda i: pixfuse.warp(frames[i], matrices, 224, out=outs[i]), size, {}


def report(case: Case) -> None:
    name, step, size, rivals = case
    halves = noise(2, size // 2)
    times = {
        "pixfuse": timed(step),
        "graph": replayed(step),
        "floor": timed(lambda i: halves[i][0].copy_(halves[i][1])),
    }
    print(f"{name:<46}", *(f"{label} {value:7.1f} " for label, value in times.items()), end="", flush=True)
    for library, make in rivals.items():
        print(f" {library} {timed(make()):7.1f}" if importlib.util.find_spec(library) else f" no {library}", end="")
    print(flush=True)


def report_memory() -> None:
    frames, boxes = list(noise(90, 160, 3)), torch.rand(8, 4) * 40 + torch.tensor([0, 0, 50, 50])
    out, indices = torch.empty(8, 3, 32, 32, device="cuda"), [0, 1, 2, 3] * 2
    used = []
    for calls in 0, 100, 100_000:
        for i in range(calls):
            boxes[0, 2] = 50 + i % 100
            pixfuse.crops(frames, boxes, 32, indices=indices, out=out)
        torch.cuda.synchronize()
        used.append(-torch.cuda.mem_get_info()[0] / 1e6)
    print(f"device memory: {used[1] - used[0]:.1f} MB after 100 calls, {used[2] - used[0]:.1f} after 100,000 more")


def cases() -> Iterator[Case]:
    presets: dict[str, dict[str, Any]] = {"bicubic": {"interp": "bicubic"}, "pillow": {"preset": "pillow"}}
    yield from resize_cases(32, (1620, 1920), 224, {})
    yield from resize_cases(32, (1620, 1920), 640, {"yolo": {"preset": "yolo"}})
    yield from resize_cases(256, (384, 512, 3), 224, presets)
    yield from box_cases()


def main() -> None:
    def is_wanted(name: str) -> bool:
        return any(part in name for part in sys.argv[1:] or [""])

    torch.manual_seed(1)  # the boxes' sizes decide their time
    if sys.argv[1:] == ["--once"]:
        for name, step, _, _ in cases():
            step(0)
            print(name)
        return
    print(torch.cuda.get_device_name())
    with torch.cuda.stream(torch.cuda.Stream()):
        if is_wanted("memory"):
            report_memory()
        for case in cases():
            if is_wanted(case[0]):
                report(case)


if __name__ == "__main__":
    main()
