#!/usr/bin/env bash
# Runs a card's path under Vulkan's validation layer with its synchronisation checks, and `doctor` on SwiftShader.
# Usage: .ci/check_drivers.sh BODYSHOP
set -euo pipefail
bodyshop=$(realpath "$1")
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
layers=$PWD/target/validation-layers
[ -d "$layers" ] || micromamba create -y -q -p "$layers" --override-channels -c conda-forge vulkan-validation-layers

# The layer writes its findings to a log, and says there which checks it has on. The one message left out is about
# layout decorations that naga puts on every array and struct; wgpu ignores it too.
validated() {
    VK_ADD_LAYER_PATH="$layers/share/vulkan/explicit_layer.d" LD_LIBRARY_PATH="$layers/lib" \
        VK_LOADER_LAYERS_ENABLE='*validation' VK_LAYER_VALIDATE_SYNC=1 VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC=1 \
        VK_LAYER_MESSAGE_ID_FILTER=VUID-StandaloneSpirv-None-10684 \
        VK_LAYER_REPORT_FLAGS=error,info VK_LAYER_LOG_FILENAME="$scratch/log" \
        ../shared/tools/as-gpu "$bodyshop" "$@"
    grep -i 'synchronization' "$scratch/log" || { echo "the validation layer did not run" >&2; exit 1; }
    if grep -A 8 'Validation Error' "$scratch/log"; then exit 1; fi
    rm "$scratch/log"
}

printf '[ppo]\nrollout_steps = 4\nminibatches = 2\n' >"$scratch/tiny.toml"
validated train quadruped biped --envs 32 --steps 256 --config "$scratch/tiny.toml" --out "$scratch/run"
validated eval quadruped --episodes 2

# Debian's chromium brings SwiftShader, a Vulkan driver that shares no code with lavapipe.
VK_DRIVER_FILES=/usr/lib/chromium/vk_swiftshader_icd.json "$bodyshop" doctor --networks gpu --adapter swiftshader
