"""examples/classify.py, against the model's own preprocessing, on a video of scikit-image's photograph of a cat."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import pixfuse
from support import ROOT, Skip, near, need, python, test

CAT = Path("/usr/lib/python3/dist-packages/skimage/data/chelsea.png")


@test
def logits_agree():
    torch, timm, image = need("torch"), need("timm"), need("PIL.Image")
    if "FFMPEG" not in os.environ or not CAT.exists():
        raise Skip("needs FFmpeg and python3-skimage")
    sys.path.insert(0, str(ROOT / "examples"))
    import classify

    path = os.pathsep.join([os.path.dirname(os.environ["FFMPEG"]), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, PATH=path):
        video, ffmpeg = Path(folder, "a cat.mkv"), ["ffmpeg", "-v", "error", "-nostdin"]
        pan = "crop=400:280:10*n:10,scale=out_color_matrix=bt709,format=yuv420p"
        subprocess.run(
            [*ffmpeg, "-loop", "1", "-i", CAT, "-vf", pan, "-frames:v", "4", "-q:v", "2", "-c:v", "mpeg4", video],
            check=True,
        )
        lines = python(ROOT / "examples/classify.py", video).stdout.splitlines()
        assert len(lines) == 4 and all(" cat" in line for line in lines), lines

        frames, matrix = classify.decode(str(video))
        exactly = "scale=flags=bicubic+accurate_rnd+full_chroma_int:in_chroma_loc=left,format=rgb24"
        data = subprocess.check_output([*ffmpeg, "-i", video, "-vf", exactly, "-f", "rawvideo", "-"])
    rgb = torch.frombuffer(bytearray(data), dtype=torch.uint8).view(4, 280, 400, 3)
    model, trained = classify.load_model()
    own = timm.data.create_transform(**trained)
    with torch.inference_mode():
        wanted = model(torch.stack([own(image.fromarray(frame.numpy())) for frame in rgb]).to(classify.DEVICE))
        got = model(classify.preprocess(frames, matrix, trained))
        # The logits span 19. From nv12 they differ a little, since there is no 8-bit RGB on the way.
        near(got, wanted, 0.2)
        assert (model(classify.preprocess(frames, "bt601", trained)) - wanted).abs().max() > 0.4, (
            "a wrong matrix passes"
        )
        near(got.argmax(1), wanted.argmax(1))
        options = {"preset": "pillow", "short_side": 235, "mean": trained["mean"], "std": trained["std"]}
        got = model(pixfuse.resize(rgb.to(classify.DEVICE), 224, **options))
        near(got, wanted, 1e-3)
