#!/usr/bin/env python3
"""Checks that redesigns walk in MuJoCo under their ONNX policies as `eval` says, and prints the table of the docs."""

import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import mujoco  # type: ignore[import-untyped]

WALK = Path(__file__).parents[1] / "deploy/walk_in_mujoco.py"
ROBOTS = ["quadruped", "biped", "hexapod"]
SPEED_MPS = "0.4"
TASK = ["--goal", "energy", "--speed", SPEED_MPS, "--payload", "1"]
CALM = {
    "noise": "angle_rad velocity_radps gyro_radps gravity",
    "disturbances": "push_mps action_delay joint_offset_rad friction softness gravity_mps2 start_angle_rad "
    "start_tilt_rad start_velocity_mps start_spin_radps",
}
# Powers closer than this share are a tie, which either order suits.
TIE = 0.01


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def exported(bodyshop: str, robot: str | Path, flags: list[str], folder: Path) -> list[Path]:
    """The scene and the policy."""
    files = run(bodyshop, "export", robot, "--policy", "--format", "mjcf", "--out", folder, *flags)
    return [Path(file) for file in files.splitlines()]


def check_fall(scene: Path) -> None:
    """A robot dropped on its back must come to rest with its trunk above the floor."""
    model = mujoco.MjModel.from_xml_path(str(scene))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    data.qpos[2:7] = [data.qpos[2] + 0.3, 0.0, 1.0, 0.0, 0.0]
    mujoco.mj_step(model, data, 800)
    assert data.xipos[1][2] > 0, f"{scene}: the trunk lies {-data.xipos[1][2]:.3f} m under the floor"


def check(bodyshop: str, row: dict[str, Any], folder: Path) -> int:
    """Returns how many pairs of the three robots were ranked."""
    flags = TASK + (["--model", str(folder / row["model"])] if row["model"] else [])
    robots = {"original": row["robot"], "retuned": folder / row["retuned_file"], "redesign": folder / row["file"]}
    files = {
        name: exported(bodyshop, robots[name], flags, folder / name / row["robot"]) for name in ["original", "retuned"]
    }
    files["redesign"] = [folder / row["scene"], folder / row["policy"]]
    calm = ["--task", str(folder / "calm.toml"), "--episodes", "16", "--json"]
    powers_w = []
    for name, ours in zip(robots, json.loads(run(bodyshop, "eval", *robots.values(), *flags, *calm)), strict=True):
        theirs = json.loads(run(sys.executable, WALK, *files[name], "--command", SPEED_MPS, "0", "0", "--json"))
        error, speed, power = (
            [it[key] for it in (ours, theirs)] for key in ["tracking_error_mps", "speed_mps", "electrical_power_w"]
        )
        cells = [f"{a:.3f} / {b:.3f}" for a, b in (error, speed)] + [f"{power[0]:.1f} / {power[1]:.1f}"]
        print(f"| {row['robot']} | {name} | {' | '.join(cells)} |", flush=True)
        assert ours["fall_rate"] == 0 and theirs["falls"] == 0
        assert all(abs(a - b) <= 0.02 for a, b in (error, speed)) and abs(power[1] / power[0] - 1) <= 0.05
        powers_w.append(power)
    check_fall(files["redesign"][0])
    ranked = [(a, b) for a, b in itertools.combinations(powers_w, 2) if abs(a[0] / b[0] - 1) > TIE]
    assert all((a[0] < b[0]) == (a[1] < b[1]) for a, b in ranked), "MuJoCo ranks them otherwise"
    return len(ranked)


def main(bodyshop: str) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        run(bodyshop, "design", *ROBOTS, "--effort", "quick", "--no-adapt", "--out", folder, *TASK)
        zeros = [f"{section}.{key} = 0\n" for section, keys in CALM.items() for key in keys.split()]
        (folder / "calm.toml").write_text("".join(zeros))
        ranked = sum(check(bodyshop, row, folder) for row in json.loads((folder / "results.json").read_text()))
        assert ranked > 0, "no redesign differs from its original, so no ranking was checked"


if __name__ == "__main__":
    main(sys.argv[1])
