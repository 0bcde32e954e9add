#!/usr/bin/env python3
"""Walks an exported robot in MuJoCo under its ONNX policy, and prints tracking error, power and falls.

Needs only mujoco, numpy and onnxruntime. `Policy` is the part to port to a real robot.

    bodyshop export quadruped --policy --out dog
    python walk_in_mujoco.py dog/quadruped.scene.xml dog/quadruped.policy.onnx --command 0.5 0 0 --viewer
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import mujoco  # type: ignore[import-untyped]
import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray

Vector = NDArray[np.float64]

# A robot has fallen below this share of its standing height, or past this tilt.
FALL_HEIGHT, FALL_TILT_RAD = 0.4, 1.2
GROUND_GROUP = 2


class Policy:
    """From sensor readings to the targets of the joints' PD loops, once every control step."""

    def __init__(self, file: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        self.metadata: dict[str, str] = self.session.get_modelmeta().custom_metadata_map
        self.joint_names = [unquote(name) for name in self.metadata["joint_names"].split(",")]
        self.step_s = float(self.metadata["control_step_s"])
        self.period_s = float(self.metadata["clock_period_s"])
        self.default_rad = self.numbers("default_joint_pos")
        self.scale_rad = self.numbers("action_scale")
        self.reach_rad = self.numbers("joint_speed_limit") * self.step_s
        self.reset()

    def numbers(self, key: str) -> Vector:
        return np.array(self.metadata[key].split(","), dtype=np.float64)

    def reset(self) -> None:
        self.time_s, self.action, self.target_rad = 0.0, np.zeros_like(self.default_rad), self.default_rad

    def step(self, gyro: Vector, gravity: Vector, command: Vector, angles: Vector, speeds: Vector) -> Vector:
        """`gyro` and the unit vector `gravity` are in the root link's frame."""
        self.time_s += self.step_s
        phase = 2 * np.pi * self.time_s / self.period_s
        terms = {
            "base_ang_vel": gyro,
            "projected_gravity": gravity,
            "command": command,
            "gait_clock": np.array([np.sin(phase), -np.sin(phase), np.cos(phase), -np.cos(phase)]),
            "joint_pos": angles - self.default_rad,
            "joint_vel": speeds,
            "actions": self.action,
        }
        obs = np.concatenate([terms[name] for name in self.metadata["observation_names"].split(",")])
        self.action = self.session.run(["actions"], {"obs": obs[None].astype(np.float32)})[0][0]
        wanted_rad = self.default_rad + self.scale_rad * self.action
        self.target_rad = np.clip(wanted_rad, self.target_rad - self.reach_rad, self.target_rad + self.reach_rad)
        return self.target_rad


def load_scene(file: Path, policy: Policy) -> tuple[Any, Any]:
    """The scene holds the robot as it is built, so the policy's payload is added here."""
    model = mujoco.MjModel.from_xml_path(str(file))
    model.body_mass[1] += float(policy.metadata["payload_kg"])
    model.body_inertia[1] += float(policy.metadata["payload_inertia_kgm2"])
    model.geom_group[model.geom_bodyid == 0] = GROUND_GROUP
    data = mujoco.MjData(model)
    mujoco.mj_setConst(model, data)
    return model, data


def height_m(model: Any, data: Any) -> float:
    """The IMU's height over the mean of the ground under the feet."""
    ground, hit, down = np.eye(6, dtype=np.uint8)[GROUND_GROUP], np.zeros(1, np.int32), np.array([0.0, 0.0, -1.0])
    top_m = data.site("imu").xpos[2]
    feet = data.geom_xpos[np.maximum(model.pair_geom1, model.pair_geom2)]
    depths_m = [mujoco.mj_ray(model, data, np.array([x, y, top_m]), down, ground, 1, -1, hit) for x, y, _ in feet]
    return float(np.mean(depths_m))


def walk(model: Any, data: Any, policy: Policy, command: Vector, seconds: float, viewer: Any) -> dict[str, float]:
    """Means over the control steps, and the most that the trunk rose. The robot starts again after each fall."""
    joints = [model.joint(name) for name in policy.joint_names]
    angles, speeds = [joint.qposadr[0] for joint in joints], [joint.dofadr[0] for joint in joints]
    motors = [model.actuator(name).id for name in policy.joint_names]
    motor_constants = policy.numbers("motor_constant")
    substeps = round(policy.step_s / model.opt.timestep)

    def stand_up() -> float:
        policy.reset()
        mujoco.mj_resetDataKeyframe(model, data, model.key("home").id)
        mujoco.mj_forward(model, data)
        return height_m(model, data)

    standing_m, falls, rows = stand_up(), 0, []
    start_m, climb_m = data.qpos[2], 0.0
    for _ in range(max(1, round(seconds / policy.step_s))):
        started = time.perf_counter()
        gravity = -data.xmat[1].reshape(3, 3)[2]
        data.ctrl[motors] = policy.step(data.qvel[3:6], gravity, command, data.qpos[angles], data.qvel[speeds])
        power_w = heat_w = 0.0
        for _ in range(substeps):
            speeds_radps = data.qvel[speeds]
            mujoco.mj_step(model, data)
            torques_nm = data.actuator_force[motors]
            heats_w = (torques_nm / motor_constants) ** 2
            power_w += np.maximum(torques_nm * speeds_radps + heats_w, 0).sum() / substeps
            heat_w += heats_w.sum() / substeps
        mujoco.mj_forward(model, data)
        velocity_mps, imu = data.sensor("velocity").data, data.site("imu")
        error_mps = np.abs(velocity_mps[:2] - command[:2]).mean()
        rows.append([error_mps, velocity_mps[0] * np.sign(command[0]), power_w, heat_w])
        climb_m = max(climb_m, data.qpos[2] - start_m)
        if height_m(model, data) < FALL_HEIGHT * standing_m or imu.xmat[8] < np.cos(FALL_TILT_RAD):
            falls += 1
            stand_up()
        if viewer is not None:
            if not viewer.is_running():
                break
            viewer.sync()
            time.sleep(max(0.0, started + policy.step_s - time.perf_counter()))
    names = ["tracking_error_mps", "speed_mps", "electrical_power_w", "heat_w"]
    return dict(zip(names, np.mean(rows, axis=0).tolist(), strict=True)) | {"falls": falls, "climb_m": climb_m}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path, help="NAME.scene.xml")
    parser.add_argument("policy", type=Path, help="NAME.policy.onnx")
    parser.add_argument("--command", type=float, nargs=3, metavar=("FORWARD", "SIDEWAYS", "TURN"), help="m/s, rad/s")
    parser.add_argument("--seconds", type=float, default=20.0)
    parser.add_argument("--viewer", action="store_true", help="watch it (on macOS, run this with mjpython)")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    for file in args.scene, args.policy:
        if not file.is_file():
            parser.error(f"there is no file {file}; `bodyshop export ROBOT --policy --out DIR` writes both")

    policy = Policy(args.policy)
    model, data = load_scene(args.scene, policy)
    if set(policy.joint_names) != {model.actuator(motor).name for motor in range(model.nu)}:
        parser.error(f"{args.policy} drives other joints than {args.scene} has; export the two together")
    command = np.array(args.command or [policy.numbers("command_limit")[0] / 2, 0.0, 0.0])
    if args.viewer:
        from mujoco.viewer import launch_passive  # type: ignore[import-untyped]

        with launch_passive(model, data) as viewer:
            results = walk(model, data, policy, command, args.seconds, viewer)
    else:
        results = walk(model, data, policy, command, args.seconds, None)
    print(json.dumps(results) if args.json else "\n".join(f"{name:20}{value:.4g}" for name, value in results.items()))


if __name__ == "__main__":
    main()
