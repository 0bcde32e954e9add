"""Every subcommand on a small input and on one ten times larger."""

import json
import signal
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import WORKSPACE, Figure, Rig

SEED = 41
# Enough for the model to walk both robots, without which `design` would stop after its first stage.
TUNING_STEPS = 2_500_000
# A point-foot biped, and a robot with twenty legs.
ROBOTS = {f"{joints} joints": WORKSPACE / f"benches/robots/{joints}_joints.urdf" for joints in (6, 60)}
# A job ten times larger may cost this many times more. Timings on a shared machine vary by a fifth.
MOST_GROWTH = 12

Command = Callable[[Path], tuple[object, ...]]


def generated(rig: Rig, count: int) -> Path:
    folder = rig.folder()
    rig.run("robots", "generate", "--count", count, "--seed", SEED, "--out", folder)
    return folder


def standing_cases(rig: Rig, robot: Path) -> Path:
    joints = rig.run("inspect", robot, "--json").json()["joints"]
    zeros = [0.0] * len(joints)
    case = {"qpos": [0, 0, 1, 1, 0, 0, 0, *zeros], "qvel": [0] * 6 + zeros, "targets": zeros, "steps": 200}
    path = rig.folder() / "cases.json"
    path.write_text(json.dumps({"joints": joints, "cases": [case] * 100}))
    return path


def pair(rig: Rig, name: str, command: Command, inputs: dict[str, Path]) -> Iterator[Figure]:
    """One command on both inputs. Drivers keep their compiled kernels in the cache folder too."""
    seconds = []
    for size, path in inputs.items():
        variables = {"XDG_CACHE_HOME": str(rig.folder())}
        for cache in ("cold", "warm"):
            finished = rig.run(*command(path), watch_gpu=False, **variables)
            yield Figure(f"{name}, {size}, {cache}, in {finished.host_gb:.2f} GB", finished.seconds, "s")
        seconds.append(finished.seconds)
    yield Figure(f"{name}: growth", seconds[1] / seconds[0], "times", ("at most", MOST_GROWTH))


def first_page_seconds(rig: Rig, run: Path) -> float:
    """From starting the explorer to its first page."""
    started = time.perf_counter()
    words = [str(rig.binary), "view", str(run), "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as explorer:
        assert explorer.stdout
        try:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(explorer.stdout.readline()).read()
        finally:
            explorer.send_signal(signal.SIGTERM)
    return time.perf_counter() - started


def one_robot(rig: Rig) -> Iterator[Figure]:
    """A robot of 6 joints and one of 60, with empty caches and then again."""
    runs, tuned = [], {}
    for size, robot in ROBOTS.items():
        finished, tuned[robot], _ = rig.train(robot, TUNING_STEPS, "--from", "shipped")
        yield Figure(f"fine-tuning, {size}, in {finished.host_gb:.2f} GB", finished.seconds, "s")

    def design(robot: Path) -> tuple[object, ...]:
        runs.append(rig.folder())
        return ("design", robot, "--model", tuned[robot], "--effort", "quick", "--out", runs[-1])

    commands: dict[str, Command] = {
        "inspect": lambda robot: ("inspect", robot),
        "export": lambda robot: ("export", robot, "--out", rig.folder()),
        "render": lambda robot: ("render", robot, "--seconds", 1, "--out", rig.folder() / "walk.png"),
        "simulate": lambda robot: ("simulate", robot, "--input", standing_cases(rig, robot)),
        "eval": lambda robot: ("eval", robot),
        "train": lambda robot: ("train", robot, "--steps", 100_000, "--out", rig.folder()),
        "design": design,
        "compare": lambda robot: (
            "compare",
            robot,
            "--experiments=penalty",
            "--random-starts=2",
            "--out",
            rig.folder(),
        ),
        "bench": lambda robot: ("bench", robot, "--envs", 256, "--only", "physics,env"),
    }
    for name, command in commands.items():
        yield from pair(rig, name, command, ROBOTS)
    for size, run in zip(ROBOTS, runs[::2], strict=True):
        searched = json.loads((run / "results.json").read_text())[0]["search_gain"] is not None
        yield Figure(f"design, {size}: searched", searched, "robots", ("at least", 1))
        yield Figure(f"view, {size}", first_page_seconds(rig, run), "s")


def many_robots(rig: Rig) -> Iterator[Figure]:
    """Folders of 50 and of 500 generated robots. `mass-redesign` covers `design`."""
    folders = {f"{count} robots": generated(rig, count) for count in (50, 500)}

    def count(folder: Path) -> int:
        return len(list(folder.iterdir()))

    commands: dict[str, Command] = {
        "robots generate": lambda folder: ("robots", "generate", "--count", count(folder), "--out", rig.folder()),
        "inspect": lambda folder: ("inspect", folder, "--json"),
        "export": lambda folder: ("export", folder, "--out", rig.folder()),
        "render": lambda folder: ("render", folder, "--size", "200x150", "--out", rig.folder() / "sheet.png"),
        "eval": lambda folder: ("eval", folder, "--episodes", 4),
        "train": lambda folder: ("train", folder, "--steps", 1, "--out", rig.folder()),
    }
    for name, command in commands.items():
        yield from pair(rig, name, command, folders)
