"""What the cases are written with."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ON_GPU = os.environ.get("PIXFUSE_DEVICE") == "gpu"
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CASES = {}


class Skip(Exception):
    """The case cannot run here."""


def test(function):
    CASES[f"{function.__module__.removeprefix('cases_')}.{function.__name__}"] = function
    return function


def need(name, gpu=False):
    if gpu and not ON_GPU:
        raise Skip("needs a GPU")
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as missing:
        raise Skip(f"needs {missing.name}") from None


def noise(*shape, seed=0):
    np = need("numpy")
    return np.random.default_rng([seed, *shape]).integers(0, 256, shape, np.uint8)


def smooth(height, width):
    np = need("numpy")
    y, x, c = np.mgrid[:height, :width, :3]
    return (127 + 60 * np.sin(x / 9 + c) + 60 * np.cos(y / 11 - c)).astype(np.uint8)


def near(got, wanted, within=0):
    np = need("numpy")
    got, wanted = (np.asarray(each.cpu().double() if hasattr(each, "cpu") else each, float) for each in (got, wanted))
    assert got.shape == wanted.shape and got.size, f"the shape is {got.shape}, not {wanted.shape}"
    error = np.abs(got - wanted)
    assert error.max() <= within, f"{np.unravel_index(error.argmax(), error.shape)} of {got.shape} is {error.max()} out"


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-800:]
    return done
