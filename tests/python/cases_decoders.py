"""Frames from the real decoders on NVDEC, against the same frame from FFmpeg's software decoder."""

import os
import subprocess

import pixfuse
from support import Skip, near, need, test


def sample():
    """The clip's path, and its first frame as nv12."""
    if "SAMPLES" not in os.environ:
        raise Skip("needs SAMPLES, from scripts/gpu-pack")
    np, path = need("numpy"), os.environ["SAMPLES"] + "/h264-1080p.mp4"
    output = ["-frames:v", "1", "-pix_fmt", "nv12", "-f", "rawvideo", "-"]
    data = subprocess.check_output([os.environ["FFMPEG"], "-v", "error", "-nostdin", "-i", path, *output])
    return path, np.frombuffer(data, np.uint8).reshape(1620, 1920)


@test
def torchcodec():
    decoders = need("torchcodec.decoders", gpu=True)
    path, nv12 = sample()
    demuxer = decoders.Demuxer(path)
    decoder = decoders.VideoPacketDecoder(demuxer.streams[0].codec_parameters, device="cuda")
    frame = next(frame for packet in demuxer for frame in decoder.decode(packet))
    near(pixfuse.resize([frame, frame], 224)[1], pixfuse.resize(nv12, 224, format="nv12"))


@test
def pynvvideocodec():
    torch, codec = need("torch", gpu=True), need("PyNvVideoCodec")
    path, nv12 = sample()
    out = torch.empty(2, 3, 224, 224, device="cuda")
    decoder = codec.SimpleDecoder(path)
    frames = decoder.get_batch_frames(2)
    near(pixfuse.resize(frames, 224, out=out)[0], pixfuse.resize(nv12, 224, format="nv12"))
