"""What a real card would be asked for, counted on a software adapter that calls itself one."""

import json
import re
from collections.abc import Iterator

from harness import WORKSPACE, Figure, Rig, execute
from learner import ROLLOUT_STEPS

FEWEST_ENVS = 16
# Designs are drawn once in so many iterations.
ROUND = 8


def counted(rig: Rig, *arguments: object) -> tuple[dict[str, int], str]:
    """A command's launches, pipelines and peak memory, and its output."""
    finished = execute(rig.shared / "tools" / "as-gpu", rig.binary, *arguments)
    counts = re.findall(r"(\w+)=(\d+)", finished.stderr.splitlines()[-1])
    return {name: int(count) for name, count in counts}, finished.stdout


def launches(rig: Rig) -> Iterator[Figure]:
    """A GPU job is bound by its launches, and their number does not depend on the machine."""
    go2 = rig.real_robots / "unitree_go2.urdf"
    rollout, _ = counted(rig, "eval", go2, "--episodes", 8)
    yield Figure("launches for each control step of a rollout", rollout["dispatches"] / 1000, "", ("at most", 8))

    def train(iterations: int) -> int:
        steps = iterations * FEWEST_ENVS * ROLLOUT_STEPS
        return counted(rig, "train", go2, "--envs", FEWEST_ENVS, "--steps", steps, "--out", rig.folder())[0][
            "dispatches"
        ]

    yield Figure("launches in a training iteration", (train(1 + ROUND) - train(1)) / ROUND, "", ("at most", 2500))


def design(rig: Rig) -> Iterator[Figure]:
    """A whole quick redesign on a card's path, and the same on the CPU."""
    on_gpu, on_cpu = rig.folder(), rig.folder()
    arguments = ("design", rig.real_robots / "unitree_go2.urdf", "--effort", "quick", "--out")
    counts, _ = counted(rig, *arguments, on_gpu, "--networks", "gpu")
    rig.run(*arguments, on_cpu, "--networks", "cpu")
    found, expected = (json.loads((out / "results.json").read_text())[0] for out in (on_gpu, on_cpu))
    yield Figure("launches in a quick design", counts["dispatches"], "", ("at most", 60_000))
    yield Figure("pipelines built for it", counts["pipelines"], "", ("at most", 200))
    yield Figure("it ends improved", found["status"] == "improved", "robots", ("at least", 1))
    # Rounding sends the two searches different ways, so their redesigns agree less closely than their originals.
    for key, most_percent in (("original_return", 3), ("return", 8)):
        gap = 100 * abs(found[key] / expected[key] - 1)
        yield Figure(f"its {key} against the CPU's", gap, "%", ("at most", most_percent))


def memory(rig: Rig) -> Iterator[Figure]:
    """The memory that `train --dry-run` plans, against the peak of one iteration."""
    config = rig.ppo_config(rollout_steps=ROLLOUT_STEPS, epochs=1, minibatches=8)
    for robot, network, envs in (
        ("quadruped", "wide", 4096),
        ("humanoid", "paper", 512),
        (WORKSPACE / "benches/robots/60_joints.urdf", "small", 1024),
    ):
        arguments = ("train", robot, "--network", network, "--envs", envs, "--steps", 1, "--config", config, "--out")
        plan = re.search(r"memory on each rank: (\d+) MiB", counted(rig, *arguments, rig.folder(), "--dry-run")[1])
        assert plan
        used_mib, planned_mib = counted(rig, *arguments, rig.folder())[0]["peak_mib"], int(plan[1])
        case = f"{network} networks, {envs} environments: a plan of {planned_mib} MiB against {used_mib}"
        yield Figure(case, 100 * abs(planned_mib / used_mib - 1), "%", ("at most", 30))
