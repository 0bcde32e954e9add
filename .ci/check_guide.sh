#!/usr/bin/env bash
# Runs every command of docs/guide.md on Unitree's own Go2 file.
# Usage: .ci/check_guide.sh BODYSHOP
set -euo pipefail
PATH=$(dirname "$(realpath "$1")"):$PATH
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp ../shared/robots/urdf/unitree_go2.urdf "$scratch/go2.urdf"
cp -r deploy "$scratch"
awk '/^```/ { inside = $0 == "```sh"; next } inside' docs/guide.md >"$scratch/commands"

cd "$scratch"
bash -eu commands | tee printed
grep -q '"battery_minutes": \[' range/results.json
tail -n 1 printed | grep -q '"falls": 0'
