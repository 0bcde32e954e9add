#!/usr/bin/env bash
# Trains a model like the shipped one from nothing, into DIR/critic/model.safetensors. The same command resumes.
# Usage: train.sh DIR [STEPS]. BODYSHOP names the binary.
set -euo pipefail
out=${1:?give a folder for the runs}
steps=${2:-400000000}
bodyshop=${BODYSHOP:-bodyshop}
here=$(dirname "$0")

built_in=(quadruped quadruped-small hexapod biped humanoid point-foot-biped)
robots=(all "${built_in[@]}" generated:any:15:100 generated:quadruped:9:101 generated:biped:5:102)
for held in unitree_go1 deeprobotics_x30 booster_k1 unitree_h1_2 hda_hexaross; do
    robots+=(--hold-out "$held")
done

"$bodyshop" robots fetch
# Many bipeds at once learn very slowly from nothing, and quickly once the policy walks a few like them.
"$bodyshop" train "${built_in[@]}" --network small --steps $((steps / 4)) --out "$out/first"
"$bodyshop" train "${robots[@]}" --from "$out/first" --config "$here/teach.toml" --steps $((steps * 7 / 10)) --out "$out/policy"
"$bodyshop" train "${robots[@]}" --from "$out/policy" --config "$here/refit.toml" --steps $((steps / 20)) --out "$out/critic"
