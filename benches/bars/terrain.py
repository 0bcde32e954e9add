"""The bars for uneven ground."""

import json
import math
import re
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import WORKSPACE, Figure, Rig, execute, metrics_of
from simulator import C_MUJOCO_BAR, batch_sizes

STEPS = "steps:0.08"
GROUNDS = ["slope:15", "rough:0.05", STEPS]
ROUNDS = 5
CASES = 300
RECIPE = WORKSPACE / "docs/terrain.toml"
# The recipe goes on to this at its final rates.
ALL_STEPS = 18_000_000
WALK_SECONDS, WALK_MPS = 10, 0.5


def go2(rig: Rig) -> Path:
    return rig.real_robots / "unitree_go2.urdf"


def exported(rig: Rig, ground: str, *flags: object) -> list[Path]:
    arguments = ("export", go2(rig), "--format", "mjcf", "--terrain", ground, "--out", rig.folder(), *flags)
    return [Path(file) for file in rig.run(*arguments).stdout.splitlines()]


def accuracy(rig: Rig) -> Iterator[Figure]:
    """Single steps beside C MuJoCo on the exported scenes, by what the feet touch."""
    for ground in GROUNDS:
        [scene] = exported(rig, ground)
        theirs = execute(sys.executable, WORKSPACE / "engine/reference/record.py", scene, CASES).json()
        scene.with_name("cases.json").write_text(json.dumps(theirs["input"]))
        ours = rig.run("simulate", scene, "--input", scene.with_name("cases.json")).json()["cases"]
        errors = [
            math.dist(found["qvel"], expected["qvel"]) / math.dist(expected["qvel"], case["qvel"])
            for case, expected, found in zip(theirs["input"]["cases"], theirs["answers"], ours, strict=True)
        ]
        groups = {"all": errors}
        for error, features in zip(errors, theirs.get("touched", []), strict=False):
            for feature in set(features):
                groups.setdefault(f"{feature}s", []).append(error)
        for name, group in sorted(groups.items()):
            case = f"{ground}, {name}, {len(group)} cases"
            yield Figure(f"{case}: median error", statistics.median(group), "", ("at most", 1e-4))
            yield Figure(f"{case}: 95th percentile", statistics.quantiles(group, n=20)[-1], "", ("at most", 1e-2))


def on_the_stairs(scene: Path) -> Path:
    """The scene with its keyframe moved so that a Go2 has its front feet on the second step."""

    def moved(key: re.Match[str]) -> str:
        return f'qpos="0.8 0 {float(key[1]) + 0.16}'

    scene.write_text(re.sub(r'qpos="\S+ \S+ (\S+)', moved, scene.read_text()))
    return scene


def rate(rig: Rig, ground: str, envs: int) -> float:
    return float(rig.bench(go2(rig), "physics", envs, "--terrain", ground, "--form", "unrolled")["per_second"])


def speed(rig: Rig) -> Iterator[Figure]:
    """Physics on steps against the flat, and against C MuJoCo."""
    scene = on_the_stairs(exported(rig, STEPS)[0])
    peer = (sys.executable, rig.shared / "tools/peer_physics.py", "cpu", scene)
    for envs in batch_sizes(rig):
        # A shared machine's speed drifts, so they take turns.
        rounds = [
            [rate(rig, "flat", envs), rate(rig, STEPS, envs)]
            + ([execute(*peer, envs).json()["steps_per_s"]] if rig.software else [])
            for _ in range(ROUNDS)
        ]
        (flat, steps, *theirs), case = map(statistics.median, zip(*rounds, strict=True)), f"{envs} environments"
        yield Figure(f"{case}: flat", flat, "steps/s")
        yield Figure(f"{case}: {STEPS}", steps, "steps/s")
        yield Figure(f"{case}: against the flat", 100 * steps / flat, "%", ("at least", 60))
        for peer_rate in theirs:
            yield Figure(f"{case}: C MuJoCo on {STEPS}", peer_rate, "steps/s")
            yield Figure(f"{case}: against C MuJoCo", steps / peer_rate, "times", ("at least", C_MUJOCO_BAR))


def learning(rig: Rig) -> Iterator[Figure]:
    """Fine-tunes the shipped model on a mix, and walks it on each ground here and in MuJoCo."""
    out = rig.folder()
    train = ("train", go2(rig), "--from", "shipped", "--config", RECIPE, "--out", out)
    seconds = rig.run(*train).seconds + rig.run(*train, "--steps", ALL_STEPS).seconds
    yield Figure(f"training, {metrics_of(out)[-1]['steps']:,} steps", seconds / 60, "min", ("at most", 15))
    yield from walks(rig, out)


def walks(rig: Rig, model: Path) -> Iterator[Figure]:
    for ground in GROUNDS:
        [ours] = rig.run("eval", go2(rig), "--model", model, "--terrain", ground, "--json").json()
        most_mps = min(0.2, ours["standing_error_mps"] / 2)
        yield Figure(f"{ground}: tracking error", ours["tracking_error_mps"], "m/s", ("at most", most_mps))
        yield Figure(f"{ground}: falls", 100 * ours["fall_rate"], "%", ("at most", 20))
        files = exported(rig, ground, "--policy", "--model", model)
        orders = ("--command", WALK_MPS, 0, 0, "--seconds", WALK_SECONDS, "--json")
        theirs = execute(sys.executable, WORKSPACE / "deploy/walk_in_mujoco.py", *files, *orders).json()
        error_mps = theirs["tracking_error_mps"]
        yield Figure(f"{ground}, MuJoCo: tracking error", error_mps, "m/s", ("at most", WALK_MPS / 4))
        yield Figure(f"{ground}, MuJoCo: falls", theirs["falls"], "", ("at most", 0))
        yield Figure(f"{ground}, MuJoCo: climb", theirs["climb_m"], "m")
