# shellcheck shell=bash
# What examples/demo, tests/run and .ci/run share: installing packages, and building a copy of
# mpiprof under build/. Source it from the top of the tree.

build_dir=$PWD/build/tree
install_dir=$PWD/build/install
# libtool runs for every file, and takes half as long in Debian's sh as in bash.
export CONFIG_SHELL=/bin/sh

# shellcheck disable=SC2034  # used by the scripts that source this
build_packages=(build-essential autoconf automake libtool pkg-config python3 libhwloc-dev libdw-dev
    libjansson-dev libiberty-dev libopenmpi-dev openmpi-bin clang libomp-dev zlib1g-dev)

is_installed() {
    dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'
}

install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so make sure that you have the like of: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    echo "Installing with apt-get: ${missing[*]}"
    if [ "$(id -u)" != 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "That needs root or sudo. Ask an administrator to install them." >&2
            return 1
        fi
        as_root=(sudo)
    fi
    # Scripts may run side by side, and apt does not wait for its turn.
    as_root+=(flock "${BASH_SOURCE[0]}")
    [ -n "${has_updated-}" ] || "${as_root[@]}" apt-get update -qq ||
        echo "Some package lists could not be updated; trying with the others." >&2
    has_updated=yes
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# For a package that the work can do without. The arguments are its names in different releases.
install_optional() {
    local name
    for name in "$@"; do
        ! is_installed "$name" || return 0
    done
    for name in "$@"; do
        ! install_missing "$name" || return 0
    done
    echo "Going on without $1. Tests that need it are skipped." >&2
}

# The arguments are a folder, and the packages to install there.
require_from_conda_forge() {
    ! compgen -G "$1/conda-meta/*.json" >/dev/null || return 0
    echo "Installing conda-forge's ${*:2} under $1"
    command -v micromamba >/dev/null &&
        timeout 300 micromamba create -q -y -p "$PWD/$1" --override-channels -c conda-forge \
            "${@:2}" >/dev/null && return 0
    echo "That needs micromamba, and access to conda-forge." >&2
    return 1
}

# The same, for a package that the work can do without.
install_from_conda_forge() {
    require_from_conda_forge "$@" || echo "Going on without $2. Tests that need it are skipped." >&2
}

# Shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# Its arguments go to configure.
build_and_install() {
    echo "Building under ${build_dir%/*}"
    [ -x configure ] || quietly autoreconf -i
    mkdir -p "$build_dir"
    (cd "$build_dir" && quietly ../../configure --prefix="$install_dir" "$@")
    quietly make -C "$build_dir" -j "$(nproc)" install
}
