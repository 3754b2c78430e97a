#!/usr/bin/env python3
"""Usage: examples/classify.py VIDEO

Decodes the first frames of a video, makes a network's input from their nv12 with pixfuse, and classifies them.
docs/python.md goes through it. It needs PyTorch and timm, and ffmpeg and ffprobe on the PATH.
"""

import json
import subprocess
import sys

import pixfuse
import timm
import torch

FRAMES = 4
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def decode(path: str) -> tuple[torch.Tensor, str | None]:
    """Frames of shape (height * 3 / 2, width), in limited range, and their matrix if the file names it."""
    source = ["-v", "error", "-i", "file:" + path]
    probe = subprocess.check_output(["ffprobe", *source, "-select_streams", "v:0", "-show_streams", "-of", "json"])
    stream = json.loads(probe)["streams"][0]
    width, height = stream["width"] // 2 * 2, stream["height"] // 2 * 2
    filters = f"crop={width}:{height}:0:0,scale=out_range=tv,format=nv12"
    output = ["-map", "0:v:0", "-frames:v", str(FRAMES), "-vf", filters, "-f", "rawvideo", "-"]
    data = subprocess.check_output(["ffmpeg", "-nostdin", "-noautorotate", *source, *output])
    frames = torch.frombuffer(bytearray(data), dtype=torch.uint8).view(-1, height * 3 // 2, width)
    return frames.to(DEVICE), stream.get("color_space")


def preprocess(frames: torch.Tensor, matrix: str | None, trained: dict) -> torch.Tensor:
    """What timm does with Pillow: Resize, CenterCrop, ToTensor and Normalize. Here it is one launch for all frames."""
    side = trained["input_size"][-1]
    return pixfuse.resize(
        frames,
        side,
        format="nv12",
        matrix=matrix,
        preset="torchvision",
        interp=trained["interpolation"],
        short_side=int(side / trained["crop_pct"]),
        mean=trained["mean"],
        std=trained["std"],
    )


def load_model() -> tuple[torch.nn.Module, dict]:
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval().to(DEVICE)
    return model, timm.data.resolve_model_data_config(model)


def main(path: str) -> None:
    frames, matrix = decode(path)
    model, trained = load_model()
    with torch.inference_mode():
        scores, classes = model(preprocess(frames, matrix, trained)).softmax(1).max(1)
    names = timm.data.ImageNetInfo()
    for number, (score, index) in enumerate(zip(scores.tolist(), classes.tolist(), strict=True)):
        print(f"frame {number}: {names.index_to_description(index)} ({score:.0%})")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
