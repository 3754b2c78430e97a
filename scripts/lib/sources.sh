# shellcheck shell=bash disable=SC2154 # common.sh sets root
# Downloads FFmpeg and nv-codec-headers, and checks them against pinned checksums. Needs common.sh.

downloads=$(realpath -m -- "${PIXFUSE_DOWNLOADS:-${XDG_CACHE_HOME:-$HOME/.cache}/pixfuse}")

declare -A ffmpeg_sha256=(
    [9.0.2]=8c3850283eb25fa026482078a04051e0be17347b09ef81a0849bec15a96e002e
    [8.1.2]=464beb5e7bf0c311e68b45ae2f04e9cc2af88851abb4082231742a74d97b524c
    [7.1.5]=de668509caf9e35e3cd162473441fdb29538c6d96ed080292b3cf9e6fc5d558f
)

# Debian repacks these headers, so the two tarballs differ.
nv_version=12.1.14.0
nv_sha256_debian=0ca1a0c85b149646fa6ce4d600584507fdccf5a23d58e668d8701e89cee0c3fb
nv_sha256_upstream=62b30ab37e4e9be0d0c5b37b8fee4b094e38e570984d56e1135a6b6c2c164c9f

# has_sha256 FILE SUM...
has_sha256() {
    local sum
    [[ -f $1 ]] && sum=$(sha256sum <"$1") && [[ " ${*:2} " == *" ${sum%% *} "* ]]
}

# from_debian PACKAGE VERSION FILE: takes the upstream tarball from the machine's own Debian mirror, without root
# and without touching apt's state. The caller's checksum stands in for the archive's signature.
from_debian() {
    local package=$1 version=$2 file=$3 work=${3%/*} mirror suite full
    command -v apt-get >/dev/null && grep -qx ID=debian /etc/os-release || return
    # shellcheck disable=SC2016 # apt expands these
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
        awk -v codename="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
            '$1 ~ /\/debian\/?$/ && ($2 == codename || $2 ~ /^(sid|unstable|testing|stable|oldstable)$/) { print $1 }')
    [[ $mirror ]] || return
    say "fetching $package $version from Debian's source archive"
    mkdir -p "$work/lists/partial" "$work/empty"
    for suite in sid forky trixie; do
        echo "deb-src [trusted=yes] ${mirror%%$'\n'*} $suite main"
    done >"$work/sources.list"
    local apt=(-qq "-oDir::Etc::SourceList=$work/sources.list" "-oDir::Etc::SourceParts=$work/empty"
        "-oDir::State::Lists=$work/lists" "-oDir::Cache=$work/empty")
    apt-get "${apt[@]}" update 2>"$work/apt.log"
    full=$(apt-cache "${apt[@]}" showsrc "$package" | sed -En "s/^Version: (([0-9]+:)?$version-.*)/\1/p")
    [[ $full ]] &&
        (cd "$work" && apt-get "${apt[@]}" source --download-only --tar-only "$package=${full%%$'\n'*}" 2>>apt.log) &&
        mv "$work/${package}_$version.orig.tar."?z "$file"
}

# from_url URL FILE
from_url() {
    need curl:curl /etc/ssl/certs:ca-certificates
    say "fetching $1"
    curl --fail --silent --show-error --location --connect-timeout 20 --output "$2" "$1"
}

# fetch PACKAGE VERSION URL SUM...: prints the path of a tarball that has one of the checksums.
fetch() (
    local package=$1 version=$2 url=$3 file=$downloads/${3##*/}
    shift 3
    if ! has_sha256 "$file" "$@"; then
        mkdir -p "$downloads" && work=$(mktemp -d "$downloads/partial.XXXXXX") || exit
        trap 'rm -rf "$work"' EXIT
        { from_debian "$package" "$version" "$work/tarball" && has_sha256 "$work/tarball" "$@"; } >&2 ||
            from_url "$url" "$work/tarball" ||
            die "could not download $url; fetch it some other way and save it as $file"
        has_sha256 "$work/tarball" "$@" || die "$url does not have the pinned sha256 $1"
        mv "$work/tarball" "$file"
    fi
    echo "$file"
)

# unpack_ffmpeg VERSION SOURCE DIR: SOURCE is the user's tarball or tree, which is left as it is, or empty.
unpack_ffmpeg() {
    local version=$1 source=$2 dir=$3
    local sum=${ffmpeg_sha256[$version]:-}
    if [[ ! $source ]]; then
        [[ $sum ]] || die "FFmpeg '$version' is not one of ${!ffmpeg_sha256[*]}; name your own copy with --source"
        source=$(fetch ffmpeg "$version" "https://ffmpeg.org/releases/ffmpeg-$version.tar.xz" "$sum") || exit
    elif [[ -f $source ]] && ! has_sha256 "$source" "${ffmpeg_sha256[@]}"; then
        say "$source is not one of the pinned releases; using it since you named it"
    fi
    rm -rf "$dir"
    mkdir -p "$dir"
    if [[ -d $source ]]; then
        tar -C "$source" --exclude=./.git -c . | tar -C "$dir" -x --no-same-owner
    else
        tar -C "$dir" -xf "$source" --strip-components=1 --no-same-owner || die "cannot unpack $source"
    fi
}

# Makes pkg-config find nv-codec-headers: the machine's if they are new enough, else a copy under build/.
provide_nv_headers() {
    local prefix=$root/build/nv-codec-headers tarball
    pkg-config --atleast-version="$nv_version" ffnvcodec && return
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    pkg-config --atleast-version="$nv_version" ffnvcodec && return
    local release=https://github.com/FFmpeg/nv-codec-headers/releases/download/n$nv_version
    tarball=$(fetch nv-codec-headers "$nv_version" "$release/nv-codec-headers-$nv_version.tar.gz" \
        "$nv_sha256_upstream" "$nv_sha256_debian") || exit
    mkdir -p "$prefix/source"
    tar -C "$prefix/source" -x --strip-components=1 --no-same-owner -f "$tarball"
    run_logged "$prefix/install.log" make -C "$prefix/source" install PREFIX=..
    # shellcheck disable=SC2016 # pkg-config expands this, and escapes its spaces
    sed -i 's|^prefix=.*|prefix=${pcfiledir}/../..|' "$prefix/lib/pkgconfig/ffnvcodec.pc"
}
