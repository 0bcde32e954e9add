#!/usr/bin/env python3
"""Records MuJoCo's answers for our own robots into mujoco.jsonl, which the engine checks itself against.

Run it from anywhere in the repository, with the `mujoco` and `numpy` packages installed. Each line of the output
holds one robot as the engine reads it, single steps in the input format of `bodyshop simulate`, and where they end.
Given an exported scene and a number of cases, it prints such a line for that scene instead, without the robot.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import mujoco  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import NDArray

CASES = 24
CASES_ON_BOXES = 48
SUBSTEPS = 4
# The bit of `conaffinity` that lets an exported foot meet boxes.
FOOT_MASK = 2
FEATURES = ["face", "edge", "corner"]


def rounded(values: NDArray[np.float64]) -> list[float]:
    """Short decimals that single precision holds almost exactly."""
    return [float(str(value)) for value in values.astype(np.float32)]


def boxes_of(model: Any) -> NDArray[np.intp]:
    return np.flatnonzero((model.geom_bodyid == 0) & (model.geom_type == mujoco.mjtGeom.mjGEOM_BOX))


def set_down(model: Any, data: Any, case: int, random: np.random.Generator) -> None:
    """Turns the robot, and lowers it onto the ground with one foot over a face, an edge or a corner of a box."""
    heading = random.uniform(-np.pi, np.pi) / 2
    mujoco.mju_mulQuat(data.qpos[3:7], np.array([np.cos(heading), 0, 0, np.sin(heading)]), data.qpos[3:7].copy())
    mujoco.mj_kinematics(model, data)
    box, foot = random.choice(boxes_of(model)), random.choice(np.flatnonzero(model.geom_conaffinity))
    axes, half = data.geom_xmat[box].reshape(3, 3), model.geom_size[box]
    up = np.abs(axes[2]).argmax()
    shares, rim = random.uniform(-1, 1, 3), random.permutation([(up + 1) % 3, (up + 2) % 3])[: case % 3]
    shares[up] = np.sign(axes[2, up])
    shares[rim] = np.sign(shares[rim]) * (1 + random.uniform(0.1, 0.6) * model.geom_rbound[foot] / half[rim])
    data.qpos[:2] += (data.geom_xpos[box] + axes @ (shares * half) - data.geom_xpos[foot])[:2]
    data.qpos[2] += 2 * data.geom_xpos[boxes_of(model), 2].max() + model.geom_size[boxes_of(model), 2].max() + 0.5
    mujoco.mj_fwdPosition(model, data)
    while data.ncon == 0:
        data.qpos[2] -= 0.002
        mujoco.mj_fwdPosition(model, data)


def features_touched(model: Any, data: Any) -> list[str]:
    """What each contact with a box is on, going by how many of the box's axes its normal leans along."""
    boxes, found = boxes_of(model), []
    for contact in data.contact:
        for geom in np.intersect1d(contact.geom, boxes):
            normal = contact.frame[:3] @ data.geom_xmat[geom].reshape(3, 3)
            found.append(FEATURES[np.count_nonzero(np.abs(normal) > 1e-6) - 1])
    return found


def stir(model: Any, data: Any, case: int, random: np.random.Generator) -> None:
    """Leaves `data` in one of four kinds of state: shuffling, flailing, past its joint limits, or on tipped feet."""
    mujoco.mj_resetDataKeyframe(model, data, 0)
    stance = data.qpos[model.jnt_qposadr[model.actuator_trnid[:, 0]]].copy()
    kind = case % 4
    if kind == 3:
        mujoco.mju_quatIntegrate(data.qpos[3:7], random.normal(0.0, 0.15, 3), 1.0)
        data.qpos[2] *= 1.05
    control_steps = random.integers(4, 14)
    if len(boxes_of(model)):
        set_down(model, data, case, random)
        # A foot soon slips off an edge, so half of the cases end early.
        control_steps //= random.choice([1, 4])
    for _ in range(control_steps):
        data.ctrl = stance + random.normal(0.0, 1.5 if kind == 1 else 0.15, model.nu)
        mujoco.mj_step(model, data, SUBSTEPS)
    if kind == 2:
        for joint in random.choice(np.arange(1, model.njnt), 3, replace=False):
            side = random.integers(2)
            data.qpos[model.jnt_qposadr[joint]] = model.jnt_range[joint, side] + (2 * side - 1) * 0.01 * random.random()


def record(scene: Path, count: int | None = None) -> dict[str, Any]:
    model = mujoco.MjModel.from_xml_path(str(scene))
    model.opt.tolerance, model.opt.iterations = 1e-14, 200
    # Only feet meet the ground in the engine.
    model.geom_conaffinity &= FOOT_MASK
    data = mujoco.MjData(model)
    random = np.random.default_rng(0)
    by_joint = np.argsort(model.actuator_trnid[:, 0])
    cases, answers, touched = [], [], []
    for index in range(count or (CASES_ON_BOXES if len(boxes_of(model)) else CASES)):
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
        touched.append(features_touched(model, data))
    return {
        "mujoco": mujoco.__version__,
        "input": {"joints": [model.joint(joint).name for joint in range(1, model.njnt)], "cases": cases},
        "answers": answers,
    } | ({"touched": touched} if any(touched) else {})


def with_description(scene: Path) -> str:
    """A line of the reference: a recording with the robot and the ground as the engine reads them."""
    described, recording = json.loads(scene.with_suffix(".json").read_text()), record(scene)
    recording["input"]["ground"] = described["ground"]
    if described["ground"]["blocks"]:
        assert {feature for case in recording.pop("touched") for feature in case} == set(FEATURES)
    return json.dumps({"robot": described["robot"]} | recording, separators=(",", ":"))


def main() -> None:
    if len(sys.argv) == 3:
        print(json.dumps(record(Path(sys.argv[1]), int(sys.argv[2]))))
        return
    with tempfile.TemporaryDirectory() as folder:
        export = ["cargo", "run", "--release", "--example", "reference_scenes", folder]
        subprocess.run(export, check=True)
        lines = [with_description(scene) for scene in sorted(Path(folder).glob("*.xml"))]
    Path(__file__).with_name("mujoco.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
