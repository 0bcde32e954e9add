#!/usr/bin/env python3
"""Records how MuJoCo reads each model, as MODEL.json, for the tests of the MJCF reader.

usage: record.py MODEL.xml...

Poses are in the world, at the model's first keyframe.
"""

import json
import sys
from pathlib import Path
from typing import Any

import mujoco  # type: ignore[import-untyped]
import numpy as np


def body(model: Any, data: Any, index: int) -> dict[str, Any]:
    axes = data.ximat[index].reshape(3, 3)
    return {
        "name": model.body(index).name,
        "mass_kg": model.body_mass[index],
        "com_m": data.xipos[index].tolist(),
        "inertia_kgm2": (axes @ np.diag(model.body_inertia[index]) @ axes.T).ravel().tolist(),
    }


def joint(model: Any, data: Any, index: int) -> dict[str, Any]:
    dof = model.jnt_dofadr[index]
    limits = [model.jnt_actfrcrange[index, 1]] if model.jnt_actfrclimited[index] else []
    kp = kd = None
    for actuator in np.flatnonzero(model.actuator_trnid[:, 0] == index):
        gear = model.actuator_gear[actuator, 0]
        if model.actuator_forcelimited[actuator]:
            limits.append(abs(gear) * model.actuator_forcerange[actuator, 1])
        if model.actuator_biastype[actuator]:
            kp, kd = np.array([kp or 0, kd or 0]) - gear**2 * model.actuator_biasprm[actuator, 1:3]
        elif model.actuator_ctrllimited[actuator]:
            limits.append(abs(gear) * model.actuator_gainprm[actuator, 0] * model.actuator_ctrlrange[actuator, 1])
    return {
        "name": model.joint(index).name,
        "anchor_m": data.xanchor[index].tolist(),
        "axis": data.xaxis[index].tolist(),
        "range_rad": model.jnt_range[index].tolist() if model.jnt_limited[index] else None,
        "passive": [
            model.dof_damping[dof],
            model.dof_armature[dof],
            model.jnt_stiffness[index],
            model.qpos_spring[model.jnt_qposadr[index]],
            model.dof_frictionloss[dof],
        ],
        "motor": [kp, kd, min(limits, default=None)],
    }


def geom(model: Any, data: Any, index: int) -> dict[str, Any]:
    return {
        "name": model.geom(index).name,
        "position_m": data.geom_xpos[index].tolist(),
        "axes": data.geom_xmat[index].reshape(3, 3).T.ravel().tolist(),
        "size_m": model.geom_size[index].tolist(),
    }


def record(path: Path) -> None:
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    if model.nkey:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    mujoco.mj_kinematics(model, data)
    hinges = np.flatnonzero(model.jnt_type == int(mujoco.mjtJoint.mjJNT_HINGE))
    in_robot = model.body_rootid == model.body_rootid[model.jnt_bodyid[hinges[0]]]
    unlike_ours = [int(mujoco.mjtGeom.mjGEOM_ELLIPSOID), int(mujoco.mjtGeom.mjGEOM_MESH)]
    geoms = np.flatnonzero(in_robot[model.geom_bodyid] & ~np.isin(model.geom_type, unlike_ours))
    tables = {
        "bodies": [body(model, data, int(index)) for index in np.flatnonzero(in_robot)],
        "joints": [joint(model, data, int(index)) for index in hinges],
        "geoms": [geom(model, data, int(index)) for index in geoms if model.geom(index).name],
    }
    rows = [f'"{name}": [\n' + ",\n".join(map(json.dumps, table)) + "\n]" for name, table in tables.items()]
    path.with_suffix(".json").write_text("{" + ",\n".join(rows) + "}\n")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        record(Path(argument))
