#!/usr/bin/env bash
# Type-checks every crate but the Python package, tests included, for Windows and macOS. Nothing is linked or run.
set -euo pipefail
cd "$(dirname "$0")/.."
# A standard library serves only its own compiler, and this is the newest version of which conda-forge has all three.
version=1.96.0
folder=$PWD/target/other-systems

# install PREFIX ARGUMENT...
install() {
    [ -d "$1" ] || micromamba create -y -q --override-channels -c conda-forge -p "$@"
}

install "$folder/rust" --no-deps "rust=$version" "rust-std-$(uname -m)-unknown-linux-gnu=$version"
export PATH="$folder/rust/bin:$PATH"
check=(cargo check --ignore-rust-version --all-targets --target-dir "$folder" --config profile.dev.debug=false)
for system in win-64:x86_64-pc-windows-msvc osx-arm64:aarch64-apple-darwin; do
    target=${system#*:}
    install "$folder/std-$target" --no-deps --platform "${system%:*}" "rust-std-$target=$version"
    ln -sfn "$(find "$folder/std-$target" -type d -path "*/rustlib/$target")" "$folder/rust/lib/rustlib/$target"
    check+=(--target "$target")
    # These crates compile C for the target, so their build scripts are left out.
    for library in $(cargo metadata --format-version 1 --filter-platform "$target" | grep -oP '"links":"\K(ring|mimalloc)[^"]*'); do
        check+=(--config "target.$target.$library.rustc-link-lib = []")
    done
done
CARGO_INCREMENTAL=0 "${check[@]}"
