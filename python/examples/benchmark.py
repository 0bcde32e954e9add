"""Times `VectorEnv` beside the engine's own call, and beside Gymnasium's MuJoCo environments on the same robot.

Needs `gymnasium[mujoco]`. Usage: python benchmark.py [ROBOT]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

import bodyshop
import gymnasium
import mujoco  # type: ignore[import-untyped]
import numpy as np

ENVS, SECONDS = 4096, 5.0


def seconds_per_step(env: Any, actions: Any) -> float:
    started, steps = time.perf_counter(), 0
    while time.perf_counter() - started < SECONDS:
        env.step(actions[steps % len(actions)])
        steps += 1
    return (time.perf_counter() - started) / steps


def gymnasium_steps_per_second(scene: str, mode: str, envs: int) -> float:
    """Ant-v5 takes any robot's file. Its control step is four physics steps here, as ours is."""
    stance = mujoco.MjModel.from_xml_path(scene).key("home")
    options: dict[str, Any] = {"xml_file": scene, "frame_skip": 4, "terminate_when_unhealthy": False}
    env: Any = gymnasium.make_vec("Ant-v5", envs, mode, reset_noise_scale=0, **options)
    env.set_attr("init_qpos", [stance.qpos.copy()] * envs)
    env.reset(seed=0)
    targets = stance.ctrl + np.random.default_rng(0).uniform(-0.25, 0.25, (16, envs, len(stance.ctrl)))
    rate = envs / seconds_per_step(env, targets)
    env.close()
    return rate


def main(robot: str) -> None:
    env = bodyshop.VectorEnv(robot, ENVS)
    env.reset()
    actions = np.random.default_rng(0).uniform(-1, 1, (16, ENVS, len(env.joint_names[0]))).astype(np.float32)
    started, before = time.perf_counter(), env.engine_seconds()
    ours = ENVS / seconds_per_step(env, actions)
    overhead = (time.perf_counter() - started) / (env.engine_seconds() - before)
    with tempfile.TemporaryDirectory() as folder:
        export = [sys.executable, "-m", "bodyshop", "export", robot, "--format", "mjcf", "--out", folder]
        scene, cores = subprocess.check_output(export, text=True).strip(), os.cpu_count() or 1
        trials = [("sync", 64), ("async", cores), ("async", 4 * cores)]
        theirs = max(gymnasium_steps_per_second(scene, mode, envs) for mode, envs in trials)
    figures = {"steps_per_second": ours, "time_over_engine": overhead, "gymnasium_steps_per_second": theirs}
    print(json.dumps(figures | {"times_gymnasium": ours / theirs}, indent=2))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "quadruped")
