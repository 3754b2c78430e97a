"""x11grab -export_mouse against an X server of the test's own, and the command lines of docs/cursor.md."""

import contextlib
import ctypes
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import fate
from cursor_inputs import THEME, new_file
from fate import near, same, test


class Screen:
    """Keeps a connection open, since the server hands out a cursor's image only while its maker is there."""

    def __init__(self, name):
        self.name, self.xlib, self.xcursor = name, ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXcursor.so.1")
        self.xlib.XOpenDisplay.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.xlib.XOpenDisplay(name.encode()))
        assert self.display, f"cannot open {name}"

    def close(self):
        self.xlib.XCloseDisplay(self.display)

    def run(self, line):
        subprocess.run(line.split(), env={**os.environ, "DISPLAY": self.name}, check=True, timeout=30)

    def show(self, shape, size):
        self.xcursor.XcursorSetDefaultSize(self.display, size)
        cursor = self.xcursor.XcursorFilenameLoadCursor(self.display, bytes(THEME / shape))
        root = self.xlib.XDefaultRootWindow(self.display)
        self.xlib.XDefineCursor(self.display, ctypes.c_ulong(root), ctypes.c_ulong(cursor))
        self.xlib.XSync(self.display, 0)


@contextlib.contextmanager
def desktop():
    if not all(map(shutil.which, ("Xvfb", "xdotool", "xsetroot"))) or not THEME.is_dir():
        raise fate.Skip("needs Xvfb, xdotool, xsetroot and adwaita-icon-theme")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "160x120x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number.isdigit(), "Xvfb did not start"
            with contextlib.closing(Screen(f":{number}")) as screen:
                screen.run("xsetroot -mod 5 3 -fg #e8d040 -bg #3060a0")
                screen.show("left_ptr", 32)
                yield screen
        finally:
            server.terminate()


def grab(source, options, filters):
    inputs = ["-f", "x11grab", "-probesize", 32, *options.split(), "-i", source]
    return fate.ffmpeg(*inputs, "-vf", filters + ",format=bgr0", "-frames:v", 1, "-f", "rawvideo", "-")


@test
def equals_draw_mouse():
    with desktop() as screen:
        for name, x, y, size, corner in (
            ("left_ptr", 61, 40, "160x120", ""),
            ("left_ptr", 155, 113, "160x120", ""),
            ("hand2", 0, 0, "160x120", ""),
            ("xterm", 28, 50, "64x48", "+30,20"),
        ):
            screen.show(name, 32)
            screen.run(f"xdotool mousemove {x} {y}")
            area = f"-video_size {size}"
            theirs = grab(screen.name + corner, f"{area} -draw_mouse 1", "null").stdout
            ours = grab(
                screen.name + corner,
                f"{area} -draw_mouse 0 -export_mouse 1",
                "hwupload_cuda,overlay_cursor_cuda,hwdownload",
            )
            near(list(ours.stdout), list(theirs), 1, name)
            assert theirs != grab(screen.name + corner, f"{area} -draw_mouse 0", "null").stdout, f"{name} does not show"


@test
def a_second_cursor_is_warned_of():
    with desktop() as screen:
        assert (
            "-draw_mouse 0"
            in grab(screen.name, "-export_mouse 1", "hwupload_cuda,overlay_cursor_cuda,hwdownload").stderr
        )


@test
def moves_and_clicks_survive_a_crash():
    track = new_file()

    def wait_for(pattern):
        deadline = time.monotonic() + 60
        while not re.search(pattern, track.read_text(), re.DOTALL):
            assert time.monotonic() < deadline, f"no {pattern!r} in {track.read_text()[-300:]!r}"
            time.sleep(0.02)

    with desktop() as screen:
        screen.run("xdotool mousemove 10 20")
        command = (
            f"-v error -nostdin -f x11grab -probesize 32 -framerate 10 -draw_mouse 0 -export_mouse 1 -i {screen.name}"
        )
        output = ["-vf", f"cursor_track={track}:mode=write", "-f", "null", "-"]
        with subprocess.Popen([fate.FFMPEG, *command.split(), *output]) as recorder:
            try:
                for action, pattern in (
                    ("xdotool click 4", " 10 20 0 "),
                    ("xdotool mousemove 30 40 mousedown 1", " 30 40 1 "),
                    ("xdotool mouseup 1", " 30 40 1 .* 30 40 0 "),
                    ("xdotool mousemove 50 60 click --delay 0 3", " 50 60 4 .* 50 60 0 "),
                ):
                    screen.run(action)
                    wait_for(pattern)
                screen.show("hand2", 24)
                wait_for(r"bgra_premul 32 32 .* bgra_premul 24 24 .* 50 60 0 ")
            finally:
                recorder.kill()

    graph = f"cursor_track={track}:offset=1000,metadata=print"
    log = fate.ffmpeg("-f", "lavfi", "-i", "color=d=0.04", "-vf", graph, "-f", "null", "-").stderr
    keys = dict(re.findall(r"lavfi\.cursor\.(\w+)=(.*)", log))
    same([keys[key] for key in ("x", "y", "ref_w", "clicks", "w")], ["50", "60", "160", "2", "24"])


def run_from_the_docs(script, folder, **environment):
    """The encoder, which few machines have, becomes a download. Recordings are kept short."""
    script = script.replace("scripts/ffmpeg", '"$FFMPEG" -nostdin -v warning').replace("-t 10", "-t 0.3")
    script = re.sub(r'("?)[\s\\]+-c:v h264_nvenc', r",hwdownload,format=nv12\1 -c:v rawvideo", script)
    environment = {**fate.ENVIRONMENT, "FFMPEG": fate.FFMPEG, **environment}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0 and "cursor" not in done.stderr, f"{script}: {done.stderr[-500:]}"


def scripts(live):
    blocks = re.findall(r"```sh\n(.*?)```", (fate.ROOT / "docs/cursor.md").read_text(), re.DOTALL)
    return [block for block in blocks if bool(re.search("x11grab|clean.mkv", block)) == live]


@test
def docs_without_a_desktop():
    with tempfile.TemporaryDirectory() as folder:
        for script in scripts(live=False):
            run_from_the_docs(script, folder)
        same(sorted(os.listdir(folder)), ["cursor.png", "moves.cmd", "scripted.mkv"])
        made, shown = (
            fate.ffmpeg("-i", Path(at, "cursor.png"), "-f", "rawvideo", "-") for at in (folder, fate.ROOT / "docs")
        )
        near(list(made.stdout), list(shown.stdout), 3, "the page's picture")


@test
def docs_with_a_desktop():
    with desktop() as screen, tempfile.TemporaryDirectory() as folder:
        for script in scripts(live=True):
            run_from_the_docs(script, folder, DISPLAY=screen.name)
        same(sorted(os.listdir(folder)), ["clean.mkv", "clean.txt", "live.mkv", "tutorial.mkv", "zoom.cmd", "zoom.mkv"])
