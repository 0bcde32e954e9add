"""Simulates and redesigns legged robots, thousands at once."""

from typing import TYPE_CHECKING

from bodyshop._commands import design, evaluate, load, train

__all__ = ["VectorEnv", "design", "evaluate", "load", "train"]

if TYPE_CHECKING:
    from bodyshop._vector_env import VectorEnv
else:

    def __getattr__(name):
        # The command starts without waiting for NumPy and Gymnasium.
        if name != "VectorEnv":
            raise AttributeError(f"module 'bodyshop' has no attribute {name!r}")
        from bodyshop._vector_env import VectorEnv

        return VectorEnv
