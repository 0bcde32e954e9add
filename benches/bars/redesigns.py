"""What redesigns of real robots gain, and how quickly a sweep answers."""

import json
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Figure, Rig

ROBOTS = [
    "unitree_go2",
    "unitree_go1",
    "elspider_mini",
    "berkeley_humanoid",
    "anymal_c",
    "odri_solo12",
    "mit_humanoid",
    "deeprobotics_x30",
    "mit_mini_cheetah",
    "unitree_b2",
]
FRESH_SEED = 77
FRESH_EPISODES = 600


def fresh_gain(rig: Rig, out: Path, result: dict[str, Any]) -> dict[str, Any]:
    """A result against its retuned original, on seeds that the run never used."""
    goal, hardware = result["goal"]["name"], [change for change in result["changes"] if change["hardware"]]
    fresh = [0.0, 0.0]
    if hardware:
        episodes = ("--seed", FRESH_SEED, "--episodes", FRESH_EPISODES, "--model", out / result["model"])
        baseline = ("--baseline", out / result["retuned_file"], "--goal", goal)
        retuned, redesign = rig.run("eval", out / result["file"], *baseline, *episodes, "--json").json()
        key, sign = ("return", 1) if goal == "walking" else ("electrical_power_w", -1)
        fresh = sorted(sign * 100 * end / retuned[key] for end in redesign["versus"][key])
    row = {"robot": Path(result["robot"]).stem, "goal": result["goal"], "fresh": fresh, "hardware": hardware}
    print(json.dumps(row | {"reason": result["reason"]}), file=sys.stderr, flush=True)
    return row


def gains(rig: Rig, goal: str, *options: str) -> Iterator[Figure]:
    """All robots as one batch, at full effort."""
    out, files = rig.folder(), [rig.real_robots / f"{name}.urdf" for name in ROBOTS]
    finished = rig.run("design", *files, "--effort", "full", "--out", out, "--goal", goal, *options)
    yield Figure(f"{goal}: redesigning {len(files)} robots", finished.seconds, "s")
    rows = [fresh_gain(rig, out, result) for result in json.loads((out / "results.json").read_text())]
    for row in rows:
        yield Figure(f"{goal}, {row['robot']}: the hardware's gain", statistics.mean(row["fresh"]), "%")
    proven, mean = sum(row["fresh"][0] > 0 for row in rows), statistics.mean(sum(row["fresh"]) / 2 for row in rows)
    yield Figure(f"{goal}: hardware gains proven", proven, "robots", ("at least", 6) if goal == "walking" else None)
    yield Figure(f"{goal}: mean hardware gain", mean, "%", ("at least", 15) if goal == "energy" else None)
    yield Figure(f"{goal}: most hardware changes", max(len(row["hardware"]) for row in rows), "", ("at most", 10))


def walking(rig: Rig) -> Iterator[Figure]:
    """With the original's motors."""
    return gains(rig, "walking")


def energy(rig: Rig) -> Iterator[Figure]:
    """With the built-in table of motors."""
    return gains(rig, "energy", "--motors", "builtin")


def sweep(rig: Rig) -> Iterator[Figure]:
    """A hundred designs of a Go2, each with its own controller."""
    grid = ("--vary", "thigh=180..260", "--vary", "shank=180..260")
    finished = rig.run("sweep", rig.real_robots / "unitree_go2.urdf", *grid, "--out", rig.folder())
    yield Figure("sweeping 100 designs of unitree_go2", finished.seconds, "s", ("at most", 60))
