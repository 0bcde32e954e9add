"""The bars of training and of redesign."""

import json
import re
import statistics
from collections.abc import Iterator
from typing import Any

from harness import WORKSPACE, Figure, Rig, execute

ROLLOUT_STEPS = 24
# Two whole rounds: designs are drawn every eighth iteration.
TIMED_ITERATIONS = 16
LEARNING_SECONDS = 600


def steady_rate(rows: list[Any]) -> float:
    """The rate over all iterations but the first, which compiles."""
    return float(statistics.harmonic_mean(row["steps_per_second"] for row in rows[1:]))


def training(rig: Rig) -> Iterator[Figure]:
    """The whole training loop."""
    go2 = rig.real_robots / "unitree_go2.urdf"
    on_gpu = [(go2, 16_384, 500_000, None), (rig.real_robots, 16_384, 300_000, 8)]
    for robots, envs, least_rate, most_gb in [(go2, 1024, 15_000, 2)] if rig.software else on_gpu:
        finished, _, rows = rig.train(robots, (1 + TIMED_ITERATIONS) * envs * ROLLOUT_STEPS, "--envs", envs)
        case = f"training {go2.stem if robots == go2 else 'the real robots'}, {envs} environments"
        yield Figure(case, steady_rate(rows), "steps/s", ("at least", least_rate))
        if most_gb:
            yield rig.memory(case, finished, most_gb)


def first_update(rig: Rig) -> Iterator[Figure]:
    """A whole run of one iteration, with empty caches and then again."""
    caches = str(rig.folder())
    for state, most_seconds in (("cold", 45), ("warm", 5)):
        arguments = ("train", rig.real_robots / "unitree_go2.urdf", "--steps", 1, "--out", rig.folder())
        seconds = rig.run(*arguments, XDG_CACHE_HOME=caches).seconds
        yield Figure(
            f"start to first update, {state}", seconds, "s", None if rig.software else ("at most", most_seconds)
        )


def update(rig: Rig) -> Iterator[Figure]:
    """One update of the paper-sized networks on 16,384 samples, with its share of the pass that values the rollout."""
    epochs, minibatches = (1, 1) if rig.software else (10, 16)
    config = rig.ppo_config(rollout_steps=16, epochs=epochs, minibatches=minibatches)
    options = ("--envs", 1024 * minibatches, "--network", "paper", "--config", config)
    _, _, rows = rig.train(rig.real_robots / "unitree_go2.urdf", 4 * 16_384 * minibatches, *options)
    seconds = statistics.median(row["iteration_seconds"] - row["rollout_seconds"] for row in rows[1:])
    milliseconds = 1000 * seconds / (epochs * minibatches)
    yield Figure("one update, paper-sized", milliseconds, "ms", None if rig.software else ("at most", 26))


def published_returns() -> dict[str, float]:
    """What the paper's own policies score in our task."""
    test = ("--ignored", "--nocapture", "published_policies_score_well_in_our_task")
    manifest = ("--manifest-path", WORKSPACE / "Cargo.toml")
    printed = execute("cargo", "test", "--release", *manifest, "--test", "learn", "--", *test, EPISODES="200").stdout
    return {name: float(value) for name, value in re.findall(r"(\w+): return ([\d.]+)", printed)}


def learning(rig: Rig) -> Iterator[Figure]:
    """Return against the published policies: after 30M steps on a CPU, and after ten minutes on a GPU."""
    published = published_returns()
    for name, least_share in ({"unitree_go2": 80} if rig.software else {"unitree_go2": 95, "mit_humanoid": 90}).items():
        scene, steps = rig.scene(name), 30_000_000
        if not rig.software:
            # Schedules run by steps, so the run is sized beforehand to end within the time.
            steps = int(0.9 * LEARNING_SECONDS * rig.bench(scene, "train", 16_384)["per_second"])
        finished, out, _ = rig.train(scene, steps)
        share = 100 * rig.run("eval", scene, "--model", out, "--json").json()[0]["return"] / published[name]
        case = f"{name} after {steps:,} steps"
        yield Figure(f"{case}: share of the published return", share, "%", ("at least", least_share))
        yield Figure(f"{case}: time", finished.seconds, "s", None if rig.software else ("at most", LEARNING_SECONDS))


def search(rig: Rig) -> Iterator[Figure]:
    """Many searches as one batch on a GPU, and one robot from its file to its report on a CPU."""
    go2 = rig.real_robots / "unitree_go2.urdf"
    if rig.software:
        for effort, most_seconds in (("quick", 10), ("full", 300)):
            seconds = rig.run("design", go2, "--effort", effort, "--out", rig.folder()).seconds
            yield Figure(f"redesigning {go2.stem}, {effort} effort", seconds, "s", ("at most", most_seconds))
    else:
        yield Figure("512 designs, 50 steps", 512 / rig.bench(go2, "design", 512)["per_second"], "s", ("at most", 5))


def mass_redesign(rig: Rig) -> Iterator[Figure]:
    """Generated robots read, searched, verified and written. A robot that the model cannot walk costs much less."""
    count, most_seconds, most_gb = (200, 900, 4) if rig.software else (500, 180, 16)
    robots, out = rig.folder(), rig.folder()
    rig.run("robots", "generate", "--count", count, "--seed", 1, "--out", robots)
    finished = rig.run("design", robots, "--effort", "quick", "--out", out, watch_gpu=True)
    statuses = [result["status"] for result in json.loads((out / "results.json").read_text())]
    case = f"redesigning {count} robots, quick effort"
    yield Figure(case, finished.seconds, "s", ("at most", most_seconds))
    yield rig.memory(case, finished, most_gb)
    yield Figure(f"{case}: improved", statuses.count("improved"), "robots")
