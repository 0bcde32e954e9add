"""The installed package, used as its documentation says."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import bodyshop
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics


class Single(gymnasium.Env[Any, Any]):
    """Gymnasium's checker takes one environment."""

    def __init__(self) -> None:
        self.vector = bodyshop.VectorEnv("quadruped", 1)
        self.observation_space = self.vector.single_observation_space
        self.action_space = self.vector.single_action_space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        observations, info = self.vector.reset(seed=seed, options=options)
        return observations[0], info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observations, rewards, fell, timed_out, info = self.vector.step(action[None])
        return observations[0], float(rewards[0]), bool(fell[0]), bool(timed_out[0]), info


@pytest.mark.filterwarnings("ignore:.*Box")
def test_gymnasiums_checks_pass() -> None:
    check_env(Single(), skip_render_check=True)


def test_a_mix_of_robots_restarts_as_gymnasiums_wrappers_expect() -> None:
    env = bodyshop.VectorEnv(["quadruped", "hexapod"], 3, task={"episode_steps": 4})
    assert env.robot_of_env.tolist() == [0, 0, 1] and [len(names) for names in env.joint_names] == [12, 18]
    recorded = RecordEpisodeStatistics(env)
    first, _ = recorded.reset()
    kept = first.copy()
    for step in range(1, 10):
        observations, rewards, fell, timed_out, info = recorded.step(np.zeros((3, 18), np.float32))
        assert observations in env.observation_space and not fell.any()
        assert timed_out.tolist() == [step in (4, 9)] * 3 and (rewards == 0).all() == (step == 5)
    assert info["episode"]["l"].tolist() == [4] * 3 and np.array_equal(first, kept)
    env.set_commands([0.25, 0, -0.5])
    fell = env.step(np.full((3, 18), np.nan))[2]
    assert env.step(np.full((3, 18), np.nan))[2].all() and not fell.any()
    assert env.reset()[0][:, 3:6].tolist() == [[0.25, 0, -0.5]] * 3


def test_each_environment_has_its_design_and_equal_seeds_pair() -> None:
    shank = next(it for it in bodyshop.load("quadruped")["variables"] if it["name"] == "shank")
    env = bodyshop.VectorEnv("quadruped", 3, designs=[{}, {"shank": shank["value"]}, {"shank": shank["max"]}])
    env.reset(seed=[7, 7, 7])
    for _ in range(10):
        observations = env.step(np.ones((3, 12)))[0][:, env.sensor_columns]
    assert np.allclose(observations[0], observations[1], atol=1e-4)
    assert not np.allclose(observations[0], observations[2], atol=1e-2)
    with pytest.raises(ValueError, match="did you mean `shank`"):
        env.set_designs([{"shanks": 200}] * 3)
    with pytest.raises(ValueError, match="between"):
        env.set_designs([{"shank": 0.2}] * 3)


def test_bad_input_raises_the_commands_message() -> None:
    for call in bodyshop.load, bodyshop.evaluate, lambda robot: bodyshop.VectorEnv(robot, 1):
        with pytest.raises(ValueError, match="^-absent.urdf: there is no such file"):
            call("-absent.urdf")
    with pytest.raises(ValueError, match="--episodes"):
        bodyshop.evaluate("quadruped", episode=4)
    with pytest.raises(ValueError, match="payload_kg"):
        bodyshop.VectorEnv("quadruped", 1, payload=-1)


def test_a_robot_in_another_folder_is_redesigned(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    command = Path(sys.executable).with_name("bodyshop")
    subprocess.run([command, "export", "quadruped", "--format", "urdf", "--out", "my robots"], cwd=tmp_path, check=True)
    robot, out = tmp_path / "my robots/quadruped.urdf", tmp_path / "redesign"
    rows = bodyshop.design([robot], out, effort="quick", episodes=16, vary={"shank": (200, 230)})
    assert rows == json.loads((out / "results.json").read_text()) and rows[0]["status"] != "failed"
    assert "quadruped.profile.toml is in use" in rows[0]["profile"] and "robots done" in capsys.readouterr().err
    assert bodyshop.evaluate(out / rows[0]["file"], episodes=16)[0]["walks"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_saves_a_training_run_which_then_resumes(tmp_path: Path) -> None:
    def interrupt() -> None:
        metrics, deadline = tmp_path / "metrics.jsonl", time.monotonic() + 300
        while not (metrics.exists() and metrics.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    # This thread runs only because the call leaves the interpreter free.
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        bodyshop.train("quadruped", tmp_path, envs=32, steps=10**9)
    assert (tmp_path / "checkpoint.safetensors").exists()
    done = json.loads((tmp_path / "metrics.jsonl").read_text().splitlines()[-1])
    result = bodyshop.train("quadruped", tmp_path, steps=done["steps"] + 1)
    assert result["metrics"][-1]["iteration"] == done["iteration"] + 1 and Path(result["model"]).exists()
