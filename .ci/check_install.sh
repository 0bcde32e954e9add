#!/usr/bin/env bash
# Installs bodyshop from its packages or from the committed tree, and redesigns a robot with it in another folder.
# Usage: .ci/check_install.sh packages|git
set -euo pipefail
cd "$(dirname "$0")/.."
sources=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# The workspace's own build folder already holds the dependencies.
install=(cargo install --root "$scratch" --target-dir "$sources/target")

case "${1:-}" in
git)
    # Cargo would take the working tree's build for the clone's.
    cargo clean --release --workspace
    "${install[@]}" --locked --git "file://$sources" bodyshop
    ;;
packages)
    cargo package --workspace --exclude bodyshop-python --no-verify --allow-dirty --exclude-lockfile --target-dir "$scratch"
    mkdir "$scratch/unpacked"
    cd "$scratch/unpacked"
    for package in ../package/*.crate; do tar -xzf "$package"; done
    # The packages stand in for a registry, and keep the workspace's versions and profile.
    cp "$sources/Cargo.lock" .
    {
        printf '[workspace]\nresolver = "3"\nmembers = ["bodyshop-*"]\n[patch.crates-io]\n'
        for folder in bodyshop-[a-z]*; do echo "${folder%-*}.path = \"$folder\""; done
        sed -n '/^\[profile/,$p' "$sources/Cargo.toml"
        # What is checked is that the packages are whole, and optimising them would take most of the time.
        for folder in bodyshop-*; do echo "${folder%-*}.opt-level = 1"; done
    } >Cargo.toml
    "${install[@]}" --locked --path bodyshop-[0-9]*
    rm -r "$scratch/unpacked"
    ;;
*)
    echo "usage: $0 packages|git" >&2
    exit 2
    ;;
esac

cd "$scratch"
bin/bodyshop design quadruped --effort quick --out redesign
grep -q '"search_gain": -\?[0-9]' redesign/results.json
test -s redesign/report.html
