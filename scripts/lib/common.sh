# shellcheck shell=bash
# What every script here needs. Progress goes to stderr, since stdout may be carrying video.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.." && pwd)

say() { printf 'pixfuse: %s\n' "$*" >&2; }
die() {
    say "$@"
    exit 1
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \?//p' "$0"; }

# Prints "gpu" if the loader finds a CUDA driver, else "emulator". PIXFUSE_DEVICE overrides.
choose_device() {
    case ${PIXFUSE_DEVICE:-} in
    gpu | emulator) echo "$PIXFUSE_DEVICE" ;;
    '') if [[ $(LD_PRELOAD=libcuda.so.1 /bin/sh -c : 2>&1) ]]; then echo emulator; else echo gpu; fi ;;
    *) die "PIXFUSE_DEVICE is '$PIXFUSE_DEVICE'; it must be gpu or emulator" ;;
    esac
}

# differs FILE TEXT
differs() { [[ ! -f $1 || $(<"$1") != "$2" ]]; }

# fail_with_log LOG COMMAND
fail_with_log() {
    tail -n 40 "$1" >&2
    die "$2 failed; all of its output is in $1"
}

# run_logged LOG COMMAND...: keeps a command's output in LOG, and shows its end if the command fails.
run_logged() { "${@:2}" >"$1" 2>&1 </dev/null || fail_with_log "$1" "$2"; }

# need WHAT:PACKAGE...: installs the Debian packages of whatever is missing.
# WHAT is a command, a pkg-config name with .pc after it, or a path that may hold wildcards.
need() {
    local item what missing=() as_root=()
    for item; do
        what=${item%:*}
        case $what in
        *.pc) pkg-config --exists "${what%.pc}" 2>/dev/null ;;
        /*) compgen -G "$what" >/dev/null ;;
        *) command -v "$what" >/dev/null ;;
        esac || missing+=("${item##*:}")
    done
    ((${#missing[@]})) || return 0
    command -v apt-get >/dev/null || die "install these (by their Debian names), then run this again: ${missing[*]}"
    if ((EUID)); then
        command -v sudo >/dev/null || die "run this as root, then try again: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "about to install with apt-get: ${missing[*]}"
    # One stale third-party source fails the update, and need not stop the install.
    "${as_root[@]}" apt-get -qq update >&2 </dev/null || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >&2 </dev/null ||
        die "apt-get could not install: ${missing[*]}"
}

# use_ffmpeg [OPTION...]: builds FFmpeg, points the Meson build at it, and sets the tests' environment.
# Options get a folder of their own, so that they never change what scripts/ffmpeg runs.
use_ffmpeg() {
    local dir libav
    if (($#)) && [[ " $* " != *' --minimal '* ]]; then set -- --name=custom "$@"; fi
    dir=$("$root/scripts/build-ffmpeg" "${@:---again}") || exit
    # shellcheck source=/dev/null
    . "$dir/env"
    libav="$PKG_CONFIG_PATH $(<"$dir/installed")"
    if differs "$PIXFUSE_BUILD/libav-in-use" "$libav"; then
        run_logged "$dir/meson.log" meson configure "$PIXFUSE_BUILD" --clearcache -Dlibav=enabled \
            "-Dpkg_config_path=$PKG_CONFIG_PATH"
        run_logged "$dir/meson.log" ninja -C "$PIXFUSE_BUILD" build.ninja
        echo "$libav" >"$PIXFUSE_BUILD/libav-in-use"
    fi
}

# build_tests TARGET...: after use_ffmpeg. "all" is every test and example, and the benchmark.
build_tests() {
    say "building the tests"
    run_logged "$PIXFUSE_BUILD/tests.log" ninja -C "$PIXFUSE_BUILD" -j "${JOBS:-$(nproc)}" "$@"
}

# reusing_ptx MESON_DIR: prints a Meson machine file under which another build takes that one's PTX.
reusing_ptx() { printf "[binaries]\nclang++ = ['%s', '%s']\n" "$root/scripts/lib/reuse-ptx" "$1/ptx"; }
