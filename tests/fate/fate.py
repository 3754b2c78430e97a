"""What the cases are written with: registering them, running ffmpeg, and comparing with fate-refs/."""

import functools
import hashlib
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pictures import Picture

ROOT = Path(__file__).resolve().parents[2]
FFMPEG = os.path.abspath(os.environ["FFMPEG"])
ON_GPU = os.environ.get("PIXFUSE_DEVICE") == "gpu"
DEVICE = ["-init_hw_device", "cuda=gpu", "-filter_hw_device", "gpu"]
ENVIRONMENT = {**os.environ, "PIXFUSE_EMULATOR_STRICT": "1", "AV_LOG_FORCE_NOCOLOR": "1"}
if not ON_GPU:
    folders = [os.path.abspath(os.environ["PIXFUSE_BUILD"]) + "/emulator", os.environ.get("LD_LIBRARY_PATH")]
    ENVIRONMENT["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))


class Skip(Exception):
    """The case cannot run here."""


@dataclass
class Case:
    names: list[str]
    body: Callable  # raises, or gives None, or gives for each name why it failed


CASES = []


def add(name, function, *arguments):
    def body():
        function(*arguments)

    CASES.append(Case([name], body))


def test(function):
    """Makes `def thing()` in cases_group.py the case "group.thing"."""
    add(f"{function.__module__.removeprefix('cases_')}.{function.__name__}", function)
    return function


def same(got, wanted, what="the result"):
    if got != wanted:
        raise AssertionError(f"{what} is {str(got)[:300]}, not {str(wanted)[:300]}")


def near(got, wanted, within, what="the result"):
    """Takes two lists of numbers, or a list and the one number that all should be."""
    wanted = wanted if isinstance(wanted, list) else [wanted] * len(got)
    assert got and len(got) == len(wanted), f"{what} has {len(got)} samples, not {len(wanted)}"
    for i, (a, b) in enumerate(zip(got, wanted)):
        assert abs(a - b) <= within, f"sample {i} of {what} is {a}, not within {within} of {b}"


def ffmpeg(*arguments, cwd=None, environment=None, check=True, convert=False):
    """Gives the finished process, whose stderr is text. With `convert`, ffmpeg may insert filters of its own."""
    flags = ["-hide_banner", "-nostdin", "-nostats", "-y"] + ([] if convert else ["-noauto_conversion_filters"])
    done = subprocess.run(
        [FFMPEG, *flags, *map(str, arguments)],
        cwd=cwd,
        env={**ENVIRONMENT, **(environment or {})},
        capture_output=True,
        timeout=240,
        check=False,
    )
    done.stderr = done.stderr.decode(errors="replace")
    assert not check or done.returncode == 0, f"ffmpeg exited with {done.returncode}: {done.stderr[-600:]}"
    return done


@functools.cache
def listing(kind):
    """The names that -filters, -pix_fmts, -encoders and the like print."""
    return {line.split()[1] for line in ffmpeg(f"-{kind}").stdout.decode().splitlines() if len(line.split()) > 2}


@functools.cache
def release():
    """FFmpeg's major version."""
    return int(re.search(r"libavfilter +(\d+)", ffmpeg("-version").stdout.decode())[1]) - 3


def has_format(name):
    return bool({name, name + "le"} & listing("pix_fmts"))


def need_filters(*names):
    if missing := set(names) - listing("filters"):
        raise Skip(f"this FFmpeg has no {', '.join(sorted(missing))}")


def need_gpu():
    if not ON_GPU:
        raise Skip("needs a GPU")


@dataclass
class Job:
    """Filters for one picture, or for a list of them as a stream."""

    source: Picture | list[Picture]
    filters: str
    format: str = ""  # of the output; the input's if empty
    before: str = ""  # software filters, such as setparams
    on_gpu: bool = True  # else `filters` are software filters too

    def __post_init__(self):
        self.frames = self.source if isinstance(self.source, list) else [self.source]
        self.format = self.format or self.frames[0].format

    def input(self, path):
        first = self.frames[0]
        path.write_bytes(b"".join(frame.data for frame in self.frames))
        return ["-f", "rawvideo", "-pixel_format", first.format, "-s", f"{first.width}x{first.height}", "-i", path]

    def graph(self):
        chain = f"hwupload,{self.filters},hwdownload" if self.on_gpu else self.filters
        return ",".join(filter(None, [self.before, chain, f"format={self.format}"]))


@dataclass
class Result:
    frames: list[Picture]
    log: str

    @property
    def picture(self):
        same(len(self.frames), 1, "the number of frames")
        return self.frames[0]

    def shown(self, key):
        """What showinfo gave for each frame under a key such as sar, pts or color_space."""
        return re.findall(rf"(?<![\w/]){key}: *(\S+)", self.log[self.log.index("config in") :])


def attempt(job, input_options=(), output_options=(), **how):
    """Runs a job, and gives the process. Its stdout holds the frames."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = [*(DEVICE if job.on_gpu else []), *input_options, *job.input(Path(folder, "in"))]
        outputs = ["-fps_mode", "passthrough", *output_options, "-f", "rawvideo", "-"]
        return ffmpeg(*inputs, "-vf", job.graph() + ",showinfo=checksum=0", *outputs, **how)


def result_of(done, format):
    sizes = [tuple(map(int, size)) for size in re.findall(r" s:(\d+)x(\d+) i:", done.stderr)]
    step = len(done.stdout) // max(len(sizes), 1)
    frames = [Picture(format, *size, done.stdout[i * step : (i + 1) * step]) for i, size in enumerate(sizes)]
    return Result(frames, done.stderr)


def run(job, **how):
    result = result_of(attempt(job, **how), job.format)
    assert result.frames, f"there is no output: {result.log[-400:]}"
    return result


def run_graph(sources, graph, format, options=(), **how):
    """Each source is a picture or a list of them, and the graph has one output."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = [word for i, source in enumerate(sources) for word in Job(source, "").input(Path(folder, str(i)))]
        outputs = ["-fps_mode", "passthrough", "-f", "rawvideo", "-"]
        return result_of(
            ffmpeg(*DEVICE, *options, *inputs, "-filter_complex", graph + ",showinfo=checksum=0", *outputs, **how),
            format,
        )


def run_together(jobs):
    """Gives each job's bytes. They share one process, since a GPU takes long to start one."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = [word for i, job in enumerate(jobs) for word in job.input(Path(folder, f"in{i}"))]
        graph = ";".join(f"[{i}:v]{job.graph()}[out{i}]" for i, job in enumerate(jobs))
        outputs = [word for i in range(len(jobs)) for word in ("-map", f"[out{i}]", "-f", "rawvideo", f"out{i}")]
        ffmpeg("-v", "error", *DEVICE, *inputs, "-filter_complex", graph, *outputs, cwd=folder)
        return [Path(folder, f"out{i}").read_bytes() for i in range(len(jobs))]


def refused(job, *parts, **how):
    """The job must end in an error, with no output and one line that has all the parts."""
    done = attempt(job, check=False, **how)
    assert 0 < done.returncode != 99 and "pixfuse emulator:" not in done.stderr, (
        f"ffmpeg exited with {done.returncode}: {done.stderr[-400:]}"
    )
    same(len(done.stdout), 0, "the output's size")
    lines = [line for line in done.stderr.splitlines() if all(part in line for part in parts)]
    assert len(lines) == 1, f"{len(lines)} lines have {parts}: {done.stderr[-900:]}"


REFERENCES = {}  # for each file, the line of each label, in order
CHANGED = set()


def compare_with_reference(file, label, got):
    wanted = REFERENCES[file][label]
    if got != wanted and os.environ.get("GEN") == "1":
        REFERENCES[file][label] = got
        CHANGED.add(file)
    elif got != wanted:
        return f"the result is {got}, and fate-refs/{file} has {wanted}"
    return None


def check_batch(file, batch):
    outputs = run_together(list(batch.values()))
    lines = [f"{len(data):<8}{hashlib.md5(data).hexdigest()}" for data in outputs]
    return {f"{file}.{label}": compare_with_reference(file, label, line) for label, line in zip(batch, lines)}


def lacks_format(job):
    raise Skip(f"this FFmpeg has no {job.frames[0].format if has_format(job.format) else job.format}")


def read_references(file, labels):
    path = ROOT / "fate-refs" / file
    known = dict(line.split(maxsplit=1) for line in path.read_text().splitlines()) if path.exists() else {}
    REFERENCES[file] = {label: known.get(label) for label in labels}
    if set(known) - set(labels) and os.environ.get("GEN") == "1":
        CHANGED.add(file)


def text_references(file, functions):
    """Makes a case of each function in a dictionary, whose text must match its line in fate-refs/FILE."""
    read_references(file, functions)

    def check(label):
        return {f"{file}.{label}": compare_with_reference(file, label, functions[label]())}

    CASES.extend(Case([f"{file}.{label}"], functools.partial(check, label)) for label in functions)


def references(file, jobs):
    """Makes a case of each job in a dictionary, whose output's size and MD5 must match its line in fate-refs/FILE."""
    read_references(file, jobs)
    labels = []
    for label, job in jobs.items():
        if has_format(job.format) and has_format(job.frames[0].format):
            labels.append(label)
        else:
            add(f"{file}.{label}", lacks_format, job)
    for start in range(0, len(labels), 6):
        batch = {label: jobs[label] for label in labels[start : start + 6]}
        CASES.append(Case([f"{file}.{label}" for label in batch], functools.partial(check_batch, file, batch)))


def write_references():
    for file in CHANGED:
        lines = [f"{label:<39} {line}\n" for label, line in REFERENCES[file].items() if line]
        (ROOT / "fate-refs" / file).write_text("".join(lines))
