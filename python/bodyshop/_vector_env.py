"""The task as a Gymnasium vector environment."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from bodyshop import _native
from bodyshop._commands import Robots, names

Floats = NDArray[np.float32]
Design = Mapping[str, float]

ACTION_LIMIT = 10.0


class VectorEnv(gymnasium.vector.VectorEnv[Floats, Floats, NDArray[Any]]):
    """Robots that track a commanded velocity, all stepped by one kernel.

    Each robot gets an equal run of the environments, in order. Rows are padded with zeros to the robot with the most
    joints and feet. The step after an episode's last ignores its action and begins the next.
    """

    def __init__(
        self,
        robots: Robots,
        num_envs: int,
        seed: int = 0,
        *,
        designs: Sequence[Design] | None = None,
        goal: str | None = None,
        speed: float | None = None,
        payload: float | None = None,
        task: Mapping[str, Any] | None = None,
        adapter: str | None = None,
    ) -> None:
        """`task` holds any of the task's settings, as its TOML file would; `goal`, `speed` and `payload` win over it.

        `seed` serves a first `reset` that is given none. `designs` is as in `set_designs`.
        """
        if num_envs < 1:
            raise ValueError(f"num_envs is {num_envs}; make it at least 1")
        chosen = {"goal": goal, "speed_mps": speed, "payload_kg": payload}
        settings = {**(task or {}), **{key: value for key, value in chosen.items() if value is not None}}
        text = json.dumps(settings, default=lambda number: number.item())
        adapter = adapter or os.environ.get("BODYSHOP_ADAPTER")
        self._simulation: _native.Simulation | None = _native.Simulation(names(robots), num_envs, text, adapter)
        facts = json.loads(self._open().description)
        for note in facts["notes"]:
            print(f"note: {note}", file=sys.stderr)

        self.num_envs = num_envs
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP, "render_modes": []}
        self.robot_names: list[str] = facts["names"]
        self.joint_names: list[list[str]] = facts["joint_names"]
        #: For each environment, its index in the two lists above.
        self.robot_of_env = np.array(facts["robot_of_env"])
        #: The columns of an observation that a real robot can sense. The others are for a critic.
        self.sensor_columns = np.array(facts["sensor_columns"])
        self.single_observation_space = Box(-np.inf, np.inf, (facts["width"],), np.float32)
        self.single_action_space = Box(-ACTION_LIMIT, ACTION_LIMIT, (facts["joints"],), np.float32)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._action_shape, self._fell, self._time_limit = (
            (num_envs, facts["joints"]),
            facts["fell"],
            facts["time_limit"],
        )
        self._begun = False
        super().reset(seed=seed)
        if designs is not None:
            self.set_designs(designs)

    def _open(self) -> _native.Simulation:
        if self._simulation is None:
            raise gymnasium.error.ClosedEnvironmentError("this VectorEnv is closed")
        return self._simulation

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Begins every episode. Given a seed for each, environments with equal ones meet the same commands and noise."""
        if options and not np.all(options.get("reset_mask", True)):
            raise ValueError("environments can only be reset all together")
        if isinstance(seed, Sequence | np.ndarray):
            seeds = [int(one) for one in seed]
        else:
            super().reset(seed=None if seed is None else int(seed))
            seeds = self.np_random.integers(2**63, size=self.num_envs).tolist()
        self._open().reset(seeds)
        self._begun = True
        return self.step(np.zeros(self._action_shape, np.float32))[0], {}

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """One control step of 20 ms. An episode is terminated by a fall, and truncated by the time limit."""
        if not self._begun:
            raise gymnasium.error.ResetNeeded("call reset before step")
        rows = np.asarray(actions, np.float32)
        if rows.shape != self._action_shape:
            raise ValueError(f"the actions have the shape {rows.shape}, and need {self._action_shape}")
        values = np.frombuffer(self._open().step(rows.tobytes()), np.float32)
        observations, outcomes = np.split(values, [-2 * self.num_envs])
        rewards, statuses = outcomes.reshape(-1, 2).T.copy()
        return (
            observations.reshape(self.num_envs, -1),
            rewards,
            statuses == self._fell,
            statuses == self._time_limit,
            {},
        )

    def set_designs(self, designs: Sequence[Design]) -> None:
        """Gives each environment values for any of its robot's `variables`, which `load` lists. Then call `reset`."""
        self._open().set_designs([dict(design) for design in designs])
        self._begun = False

    def set_commands(self, commands: ArrayLike | None) -> None:
        """Fixes the forward, sideways and turning command, for all or for each; `None` draws them at random again."""
        self._open().set_commands(None if commands is None else np.broadcast_to(commands, (self.num_envs, 3)).tolist())

    def set_level(self, level: float) -> None:
        """Scales noise, pushes and every reward but tracking, from 0 to the initial 1. Learning is easiest from 0."""
        self._open().set_level(level)

    def engine_seconds(self) -> float:
        """The time that all steps have spent in the engine, without Python's share."""
        return self._open().engine_seconds()

    def close_extras(self, **kwargs: Any) -> None:
        self._simulation = None
