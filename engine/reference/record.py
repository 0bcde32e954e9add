#!/usr/bin/env python3
"""Records MuJoCo's answers for our own robots into mujoco.jsonl, which the engine checks itself against.

Run it from anywhere in the repository, with the `mujoco` and `numpy` packages installed. Each line of the output
holds one robot as the engine reads it, single steps in the input format of `bodyshop simulate`, and where they end.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import mujoco  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import NDArray

CASES = 24
SUBSTEPS = 4


def rounded(values: NDArray[np.float64]) -> list[float]:
    """Short decimals that single precision holds almost exactly."""
    return [float(str(value)) for value in values.astype(np.float32)]


def stir(model: Any, data: Any, case: int, random: np.random.Generator) -> None:
    """Leaves `data` in one of four kinds of state: shuffling, flailing, past its joint limits, or on tipped feet."""
    mujoco.mj_resetDataKeyframe(model, data, 0)
    stance = data.qpos[model.jnt_qposadr[model.actuator_trnid[:, 0]]].copy()
    kind = case % 4
    if kind == 3:
        mujoco.mju_quatIntegrate(data.qpos[3:7], random.normal(0.0, 0.15, 3), 1.0)
        data.qpos[2] *= 1.05
    for _ in range(random.integers(4, 14)):
        data.ctrl = stance + random.normal(0.0, 1.5 if kind == 1 else 0.15, model.nu)
        mujoco.mj_step(model, data, SUBSTEPS)
    if kind == 2:
        for joint in random.choice(np.arange(1, model.njnt), 3, replace=False):
            side = random.integers(2)
            data.qpos[model.jnt_qposadr[joint]] = model.jnt_range[joint, side] + (2 * side - 1) * 0.01 * random.random()


def record(scene: Path) -> dict[str, Any]:
    model = mujoco.MjModel.from_xml_path(str(scene))
    model.opt.tolerance, model.opt.iterations = 1e-14, 200
    # Only feet meet the ground in the engine.
    model.geom_conaffinity = 0
    data = mujoco.MjData(model)
    random = np.random.default_rng(0)
    by_joint = np.argsort(model.actuator_trnid[:, 0])
    cases, answers = [], []
    for index in range(CASES):
        stir(model, data, index, random)
        data.qpos, data.qvel, data.ctrl = rounded(data.qpos), rounded(data.qvel), rounded(data.ctrl)
        cases.append(
            {
                "qpos": rounded(data.qpos),
                "qvel": rounded(data.qvel),
                "targets": rounded(data.ctrl[by_joint]),
                "steps": 1,
            }
        )
        mujoco.mj_step(model, data)
        answers.append({"qpos": rounded(data.qpos), "qvel": rounded(data.qvel)})
    return {
        "mujoco": mujoco.__version__,
        "robot": json.loads(scene.with_suffix(".json").read_text()),
        "input": {"joints": [model.joint(joint).name for joint in range(1, model.njnt)], "cases": cases},
        "answers": answers,
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        export = ["cargo", "run", "--release", "--example", "reference_scenes", folder]
        subprocess.run(export, check=True)
        lines = [json.dumps(record(scene), separators=(",", ":")) for scene in sorted(Path(folder).glob("*.xml"))]
    Path(__file__).with_name("mujoco.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
