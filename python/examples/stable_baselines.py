"""Stable-Baselines3's PPO teaches the built-in quadruped to walk forwards, from nothing.

Needs `stable-baselines3`. Usage: python stable_baselines.py [STEPS]
"""

import sys
from typing import Any

import bodyshop
import numpy as np
from gymnasium.spaces import Box
from stable_baselines3 import PPO  # type: ignore[import-not-found, unused-ignore]
from stable_baselines3.common import vec_env  # type: ignore[import-not-found, unused-ignore]

ENVS, SPEED_MPS, ROUND_STEPS = 256, 0.6, 250_000
FORWARD_VELOCITY = 19


class Adapter(vec_env.VecEnv):  # type: ignore[misc, unused-ignore]
    """Stable-Baselines3 has its own interface. Here an episode's first step, which ignores its action, is kept."""

    def __init__(self, env: bodyshop.VectorEnv) -> None:
        self.env, self.speeds_mps = env, [0.0]
        super().__init__(env.num_envs, Box(-np.inf, np.inf, env.sensor_columns.shape), env.single_action_space)

    def reset(self) -> Any:
        return self.env.reset()[0][:, self.env.sensor_columns]

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        observations, rewards, fell, timed_out, _ = self.env.step(self.actions)
        self.speeds_mps.append(observations[:, FORWARD_VELOCITY].mean())
        sensed = observations[:, self.env.sensor_columns]
        infos = [
            {"terminal_observation": row, "TimeLimit.truncated": late} if down or late else {}
            for row, down, late in zip(sensed, fell, timed_out, strict=True)
        ]
        return sensed, rewards, fell | timed_out, infos

    def close(self) -> None:
        self.env.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.env, attr_name)] * self.num_envs

    def unsupported(self, *arguments: Any, **options: Any) -> Any:
        raise NotImplementedError

    set_attr = env_method = env_is_wrapped = unsupported


def main(steps: int) -> None:
    env = bodyshop.VectorEnv("quadruped", ENVS)
    env.set_level(0.0)
    env.set_commands([SPEED_MPS, 0, 0])
    adapter = Adapter(env)
    normalised = vec_env.VecNormalize(adapter, gamma=0.97)
    options = {"net_arch": [128, 64], "log_std_init": -0.5}
    model = PPO("MlpPolicy", normalised, 1e-3, 24, 1536, 4, 0.97, policy_kwargs=options, seed=0, device="cpu")
    while model.num_timesteps < steps:
        adapter.speeds_mps.clear()
        model.learn(ROUND_STEPS, reset_num_timesteps=False)
        print(f"{model.num_timesteps} steps: {np.mean(adapter.speeds_mps):.2f} m/s while exploring", flush=True)

    normalised.training, falls = False, 0
    observations: Any = normalised.reset()
    adapter.speeds_mps.clear()
    for _ in range(500):
        observations, _, ended, _ = normalised.step(model.predict(observations, deterministic=True)[0])
        falls += ended.sum()
    print(f"{np.mean(adapter.speeds_mps):.2f} m/s of {SPEED_MPS} commanded; {falls} falls in {ENVS} walks of 10 s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_500_000)
