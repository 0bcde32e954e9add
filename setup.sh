#!/bin/sh
# Installs what bodyshop needs besides Rust: a C compiler, and a software Vulkan driver if no adapter works.
# Usage: ./setup.sh [--software]     --software installs the software driver even if an adapter works.
set -eu

prefix="${XDG_DATA_HOME:-$HOME/.local/share}/bodyshop/lavapipe"

fail() {
    echo "setup: $1" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

apt_install() {
    has apt-get || fail "install your system's equivalents of Debian's $*, then run this again"
    as_root=
    if [ "$(id -u)" != 0 ]; then
        has sudo || fail "ask an administrator to run: apt-get install $*"
        as_root=sudo
    fi
    echo "setup: installing Debian's $*"
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Asks Vulkan itself, with the same drivers in view as bodyshop has: a driver's files prove nothing.
build_probe() {
    cc -x c -o "$probe" - -ldl 2>/dev/null <<'PROBE'
#include <dlfcn.h>
int main(int count, char **loaders) {
    void *vulkan = 0, *instance = 0;
    for (int i = 1; i < count && !vulkan; i++) vulkan = dlopen(loaders[i], RTLD_NOW);
    if (!vulkan) return 1;
    int (*create)(void *, void *, void **) = dlsym(vulkan, "vkCreateInstance");
    int (*enumerate)(void *, unsigned *, void *) = dlsym(vulkan, "vkEnumeratePhysicalDevices");
    struct { int type; void *unused[7]; } instance_info = {1};
    unsigned adapters = 0;
    return create(&instance_info, 0, &instance) || enumerate(instance, &adapters, 0) || !adapters;
}
PROBE
}

adapter_works() {
    VK_ADD_DRIVER_FILES="${VK_ADD_DRIVER_FILES:-$prefix/share/vulkan/icd.d}" \
        "$probe" libvulkan.so.1 "$prefix/lib/libvulkan.so.1" 2>/dev/null
}

# conda-forge's build needs no root, and is years newer than Debian's.
install_from_conda_forge() {
    has micromamba || return 1
    echo "setup: installing conda-forge's mesa-lavapipe (a software Vulkan driver) in $prefix"
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge mesa-lavapipe libvulkan-loader >/dev/null &&
        adapter_works
}

case "$*" in
    "" | --software) ;;
    *) echo "usage: ./setup.sh [--software]" >&2; exit 2 ;;
esac
has cargo || fail "Rust is missing; install it from https://rustup.rs"
if [ "$(uname -s)" != Linux ]; then
    echo "setup: nothing to install; bodyshop uses this system's Metal or Direct3D 12"
    exit 0
fi

# Not in /tmp, which clusters often mount without permission to execute.
mkdir -p "$(dirname "$prefix")"
probe=$(mktemp "$(dirname "$prefix")/probe.XXXXXX")
trap 'rm -f "$probe"' EXIT
if ! build_probe; then
    apt_install gcc libc6-dev
    build_probe || fail "the C compiler cc does not work, and Rust needs it to link"
fi

if [ $# = 0 ] && adapter_works; then
    echo "setup: a Vulkan adapter works; no driver to install"
    exit 0
fi
if ! install_from_conda_forge; then
    apt_install libvulkan1 mesa-vulkan-drivers
    echo "setup: Mesa 22 takes minutes to start on large robots; with micromamba, ./setup.sh --software installs a newer one"
fi
adapter_works || fail "Vulkan still finds no adapter; unset VK_ICD_FILENAMES and VK_DRIVER_FILES if they are set"
echo "setup: done; \`bodyshop doctor\` shows which adapter is used"
