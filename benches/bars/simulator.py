"""The simulator's bars."""

import json
import statistics
import sys
from collections.abc import Iterator

from harness import Figure, Rig, execute

# How many times faster than MuJoCo Warp each scene must run.
WARP_BARS = {"unitree_go2": 5, "mit_humanoid": 3, "booster_t1": 3}
C_MUJOCO_BAR = 20
SUBSTEPS = 4
TASK_PAIRS = 11


def batch_sizes(rig: Rig) -> list[int]:
    return [1024] if rig.software else [4096, 65_536]


def peer(rig: Rig) -> Iterator[Figure]:
    """Physics steps beside C MuJoCo on a software adapter, and beside MuJoCo Warp on a GPU."""
    engine, title = ("cpu", "C MuJoCo") if rig.software else ("warp", "MuJoCo Warp")
    for name, warp_bar in WARP_BARS.items():
        for envs in batch_sizes(rig):
            ours = rig.bench(rig.scene(name), "physics", envs)
            theirs = execute(sys.executable, rig.shared / "tools" / "peer_physics.py", engine, rig.scene(name), envs)
            # Warp greets on standard output before the result.
            result = json.loads(theirs.stdout.splitlines()[-1])
            case, bar = f"{name}, {envs} environments", C_MUJOCO_BAR if rig.software else warp_bar
            yield Figure(f"{case}: bodyshop", ours["per_second"], "steps/s")
            yield Figure(f"{case}: {title}", result["steps_per_s"], "steps/s")
            yield Figure(f"{case}: ratio", ours["per_second"] / result["steps_per_s"], "times", ("at least", bar))
            height_gap_mm = 1000 * abs(ours["final_height_m"] - result["final_height_m"])
            yield Figure(f"{case}: gap in final height", height_gap_mm, "mm", ("at most", 10))


def mixed(rig: Rig) -> Iterator[Figure]:
    """The real robots in one batch, against each alone. A CPU is already full at 1024, so alone they run at that."""
    envs_alone = 1024 if rig.software else 16_384
    together = rig.bench(rig.real_robots, "physics", 16_384, "--form", "table")
    files = sorted(rig.real_robots.glob("*.urdf"))
    alone = [rig.bench(file, "physics", envs_alone, "--form", "table")["per_second"] for file in files]
    share = 100 * together["per_second"] / statistics.harmonic_mean(alone)
    yield Figure(f"{len(files)} robots in a batch of 16384", together["per_second"], "steps/s")
    yield Figure(f"the same, against each alone at {envs_alone}", share, "%", ("at least", 70))


def task(rig: Rig) -> Iterator[Figure]:
    """A step of the task against its physics steps, and its memory."""
    for envs in batch_sizes(rig):
        # Each run takes milliseconds, and a shared machine's speed drifts, so the two workloads take turns.
        arguments = ("bench", rig.scene("unitree_go2"), "--only", "physics,env", "--envs", envs, "--json")
        pairs = [rig.run(*arguments).json()["results"] for _ in range(TASK_PAIRS)]
        cost = statistics.median(physics["per_second"] / SUBSTEPS / env["per_second"] for physics, env in pairs)
        case, env_bytes = f"unitree_go2, {envs} environments", pairs[0][1]["device_bytes_per_env"]
        yield Figure(f"{case}: task step against its physics", cost, "times", ("at most", 1.3))
        yield Figure(f"{case}: device memory of each", env_bytes / 1000, "KB", ("at most", 8))


def start(rig: Rig) -> Iterator[Figure]:
    """From reading the real robots to their first step, with empty caches and then again."""
    caches = str(rig.folder())
    for state, most_seconds in (("cold", 15), ("warm", 2)):
        arguments = ("bench", rig.real_robots, "--only", "env", "--envs", 1024 if rig.software else 16_384, "--json")
        report = rig.run(*arguments, XDG_CACHE_HOME=caches).json()
        seconds = report["ready_seconds"] + report["results"][0]["start_seconds"]
        yield Figure(f"start to first step, {state}", seconds, "s", None if rig.software else ("at most", most_seconds))
