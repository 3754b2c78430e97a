# shellcheck shell=bash
# What the packaging tests share: a scratch folder outside the checkout, and one line of output per test.

# shellcheck source=scripts/lib/common.sh
. "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/sources.sh
. "$root/scripts/lib/sources.sh"

work=$(mktemp -d)
failures=0
finish() {
    local status=$?
    rm -rf "$work"
    exit $((status || failures))
}
trap finish EXIT
cd "$work" || exit

# check NAME COMMAND...: the first command that fails within it fails the test.
check() {
    local status
    (
        set -exo pipefail
        "${@:2}"
    ) >"$work/check.log" 2>&1 </dev/null
    status=$?
    if ((status == 0)); then
        echo "PASS packaging/$1"
    else
        echo "FAIL packaging/$1: exit status $status"
        tail -n 25 "$work/check.log" | sed 's/^/    /'
        failures=1
    fi
}

# refuses WORDS COMMAND...: the command must fail, with WORDS in its output.
refuses() {
    local output
    if output=$("${@:2}" 2>&1); then return 1; fi
    grep -F -- "$1" <<<"$output"
}

# make_archive MESON_DIR: unpacks the source archive of the last commit into ./archive.
make_archive() {
    meson dist -C "$1" --no-tests --allow-dirty --formats gztar
    mkdir archive
    tar -C archive --strip-components=1 -xf "$1"/meson-dist/pixfuse-*.tar.gz
}

# runs_example PREFIX [PKG_CONFIG_FLAG...]: builds the C example as the docs say, and runs it.
runs_example() {
    local folder flags
    folder=$(dirname "$(find "$1" -name pixfuse.pc)")
    read -r -a flags < <(PKG_CONFIG_PATH=$folder pkg-config --define-variable=prefix="$1" "${@:2}" --cflags --libs pixfuse)
    cc -o example "$root/examples/convert.c" "-I$(pkg-config --variable=includedir ffnvcodec)" "${flags[@]}" -ldl
    LD_LIBRARY_PATH=$folder/..${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ./example
}

# Prints the functions of pixfuse.h.
api() { sed -n 's/^PIXFUSE_API .*[ *]\(pixfuse_[a-z_]*\)(.*/\1/p' "$root/include/pixfuse.h" | sort; }
