"""PyTorch and CuPy on a GPU: their streams, and graphs."""

import types

import pixfuse
from support import MEAN, STD, near, need, noise, test

BUSY_CYCLES = 100_000_000


@test
def pytorch_on_a_side_stream():
    torch, rgb = need("torch", gpu=True), noise(3, 90, 120, 3)
    given, late = torch.from_numpy(rgb).cuda(), torch.zeros(rgb.shape, dtype=torch.uint8, device="cuda")
    pixfuse.resize(list(late), 32)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()) as _:
        torch.cuda._sleep(BUSY_CYCLES)
        late.copy_(given)
        got = [pixfuse.resize(list(late), 32) for _ in range(10)][-1]
        assert not torch.cuda.current_stream().query(), "the call waited for the stream"
        assert got.is_cuda
        near(got, pixfuse.resize(rgb, 32))


@test
def pytorch_in_a_graph():
    torch, frame = need("torch", gpu=True), noise(135, 120)
    frames = [torch.zeros(frame.shape, dtype=torch.uint8, device="cuda") for _ in range(2)]
    boxes, count = torch.zeros(6, 5, device="cuda"), torch.zeros(1, dtype=torch.int64, device="cuda")
    options = {"format": "nv12", "mean": MEAN, "std": STD, "dtype": torch.float16, "fill": 9}
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        got = pixfuse.crops(frames, boxes, 24, count=count, **options)
        whole = pixfuse.convert(frames[1], format="nv12")
    for fill in range(70):  # more plans than the library keeps
        pixfuse.crops(frames, boxes, 24, **options | {"fill": fill})
        pixfuse.convert(frames[0], format="nv12", mean=fill + 1)
    for replay in range(1, 4):
        pictures = [noise(135, 120, seed=replay + i) for i in range(2)]
        rows = torch.tensor([[i % 2, i + replay, 2.5, 60 + 9 * i, 80] for i in range(6)])
        for on_gpu, picture in zip(frames, pictures):
            on_gpu.copy_(torch.from_numpy(picture))
        boxes.copy_(rows)
        count.fill_(2 * replay)
        graph.replay()
        rows[2 * replay :] = 0
        near(got, pixfuse.crops(pictures, rows, 24, **options | {"dtype": "float16"}))
        near(whole, pixfuse.convert(pictures[1], format="nv12"))


@test
def cupy_on_a_side_stream():
    cupy, rgb = need("cupy", gpu=True), noise(3, 90, 120, 3)
    with cupy.cuda.Stream(non_blocking=True):
        got = pixfuse.crops(cupy.asarray(rgb), cupy.asarray([[2, 3, 4, 50, 60]], "float32"), 32)
        assert isinstance(got, cupy.ndarray)
        near(got.get(), pixfuse.crops(rgb, [[2, 3, 4, 50, 60]], 32))


@test
def one_librarys_arrays_into_anothers():
    torch, cupy, rgb = need("torch", gpu=True), need("cupy"), noise(90, 120, 3)
    wanted, given = pixfuse.resize(rgb, 32), torch.from_numpy(rgb).cuda()
    near(pixfuse.resize(cupy.asarray(rgb), 32, out=torch.empty(3, 32, 32, device="cuda")), wanted)
    near(pixfuse.resize(given, 32, out=cupy.empty((3, 32, 32), "float32")).get(), wanted)

    # A producer that is still busy on a stream of its own, and that offers one protocol alone.
    for protocol in "dlpack", "interface":
        late, side = torch.zeros_like(given), torch.cuda.Stream()
        torch.cuda.synchronize()
        with torch.cuda.stream(side):
            torch.cuda._sleep(BUSY_CYCLES)
            late.copy_(given)

        def export(stream, late=late, side=side):
            with torch.cuda.stream(side):
                return late.__dlpack__(stream=stream)

        offers = {
            "dlpack": {"__dlpack__": export, "__dlpack_device__": late.__dlpack_device__},
            "interface": {"__cuda_array_interface__": late.__cuda_array_interface__ | {"stream": side.cuda_stream}},
        }
        near(pixfuse.resize(types.SimpleNamespace(**offers[protocol]), 32), wanted)
