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
    if ((failures)); then echo "What the failed tests left is in $work"; else rm -rf "$work"; fi
    exit $((status || failures))
}
trap finish EXIT
cd "$work" || exit

# check NAME COMMAND...: the first command that fails within it fails the test.
check() {
    local status log=$work/$1.log
    (
        set -exo pipefail
        "${@:2}"
    ) >"$log" 2>&1 </dev/null
    status=$?
    if ((status == 0)); then
        echo "PASS packaging/$1"
    else
        echo "FAIL packaging/$1: exit status $status"
        tail -n 25 "$log" | sed 's/^/    /'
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

# install_library PREFIX: installs $PIXFUSE_BUILD as if it had been set up for PREFIX, and puts it on the search paths.
install_library() {
    local libdir
    meson install -C "${PIXFUSE_BUILD:-$root/build/meson}" --no-rebuild --destdir "$1.stage"
    mv "$(dirname "$(find "$1.stage" -type d -name include)")" "$1"
    libdir=$(dirname "$(find "$1" -name libpixfuse.a)")
    sed -i "s|^prefix=.*|prefix=$1|" "$libdir/pkgconfig/pixfuse.pc"
    export PKG_CONFIG_PATH=$libdir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export LD_LIBRARY_PATH=$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# Reads what examples/convert.c prints.
example_is_right() { grep -x 'bar 0,0,255, picture 128,128,128'; }

# Prints the functions of pixfuse.h.
api() { sed -n 's/^PIXFUSE_API .*[ *]\(pixfuse_[a-z_]*\)(.*/\1/p' "$root/include/pixfuse.h" | sort; }
