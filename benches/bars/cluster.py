"""The cost of exchanging gradients, and the efficiency on many GPUs that follows from it."""

import os
import statistics
from collections.abc import Iterator
from typing import Any

from harness import Figure, Rig, execute, metrics_of
from learner import ROLLOUT_STEPS

MPIRUN = ("mpirun", "-n", 2, "--allow-run-as-root", "--oversubscribe", "--bind-to", "none")
ITERATIONS = 6
GPU_ENVS = 16_384
GPU_EPOCHS, GPU_MINIBATCHES = 2, 8
GPUS_PER_NODE = 8
FEWEST_ENVS = 16
# Assumed, not measured.
BAR_STEPS_PER_SECOND = 500_000
COPY_BYTES_PER_SECOND = 10e9
NETWORK_BYTES_PER_SECOND = 12.5e9


def on_two_ranks(rig: Rig, steps_each_iteration: int, *options: object) -> tuple[list[Any], int]:
    """The metrics after the first iteration, and the bytes of the networks. Each rank gets half of the cores."""
    out, threads = rig.folder(), str(max(1, (os.cpu_count() or 2) // 2))
    arguments = ("train", "quadruped", "--share-gpu", "--steps", 2 * ITERATIONS * steps_each_iteration, "--out", out)
    execute(*MPIRUN, rig.binary, *arguments, *options, RAYON_NUM_THREADS=threads, LP_NUM_THREADS=threads)
    return metrics_of(out)[1:], (out / "model.safetensors").stat().st_size


def scaling(rig: Rig) -> Iterator[Figure]:
    """Needs a binary built with MPI."""
    envs = 1024 if rig.software else GPU_ENVS
    rows, _ = on_two_ranks(rig, envs * ROLLOUT_STEPS, "--envs", envs)
    share = statistics.median(row["all_reduce_seconds"] / row["iteration_seconds"] for row in rows)
    yield Figure("two ranks: all-reduce's share of an iteration, waiting included", 100 * share, "%")

    # A GPU's gradients with next to no work between them, so that neither rank waits for the other.
    config = rig.ppo_config(rollout_steps=1, epochs=GPU_EPOCHS, minibatches=GPU_MINIBATCHES)
    rows, size = on_two_ranks(rig, FEWEST_ENVS, "--envs", FEWEST_ENVS, "--network", "wide", "--config", config)
    pair_seconds = statistics.median(row["all_reduce_seconds"] for row in rows)
    volume = size * GPU_EPOCHS * GPU_MINIBATCHES
    yield Figure(f"two ranks: exchanging a GPU iteration's {volume / 1e6:.0f} MB", 1000 * pair_seconds, "ms")

    go2 = rig.real_robots / "unitree_go2.urdf"
    rate = BAR_STEPS_PER_SECOND if rig.software else rig.bench(go2, "train", GPU_ENVS)["per_second"]
    work_seconds = GPU_ENVS * ROLLOUT_STEPS / rate
    for gpus in (8, 64):
        ring_seconds = pair_seconds * 2 * (gpus - 1) / gpus
        copy_seconds = 2 * volume / COPY_BYTES_PER_SECOND
        network_seconds = 2 * volume / NETWORK_BYTES_PER_SECOND if gpus > GPUS_PER_NODE else 0
        efficiency = 100 * work_seconds / (work_seconds + ring_seconds + copy_seconds + network_seconds)
        name = f"estimated efficiency on {gpus} GPUs of {rate:,.0f} steps/s each"
        yield Figure(name, efficiency, "%", ("at least", 80) if gpus == 8 else None)
