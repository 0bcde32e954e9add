"""Runs bodyshop and its peers as a user would, and records what they cost."""

import json
import operator
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

WORKSPACE = Path(__file__).resolve().parents[2]
POLL_SECONDS = 0.05
COMPARISONS = {"at least": operator.ge, "at most": operator.le}


@dataclass(frozen=True)
class Figure:
    """A measurement, and the bar that it must meet if it has one."""

    name: str
    value: float
    unit: str
    bar: tuple[Literal["at least", "at most"], float] | None = None

    @property
    def missed(self) -> bool:
        return self.bar is not None and not COMPARISONS[self.bar[0]](self.value, self.bar[1])

    def row(self) -> str:
        bar = f"{self.bar[0]} {self.bar[1]:,g} | {'MISSED' if self.missed else 'met'}" if self.bar else " | "
        value = f"{self.value:,.0f}" if self.value >= 1000 else f"{self.value:.3g}"
        return f"| {self.name} | {value} {self.unit} | {bar} |"


@dataclass(frozen=True)
class Finished:
    """A command that ran to its end."""

    stdout: str
    stderr: str
    seconds: float
    host_gb: float
    gpu_gb: float | None

    def json(self) -> Any:
        return json.loads(self.stdout)


def gpu_memory_gb() -> float | None:
    """The memory in use on all NVIDIA cards."""
    if not shutil.which("nvidia-smi"):
        return None
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return sum(map(float, subprocess.check_output(query, text=True).split())) * 2**20 / 1e9


def execute(*command: object, watch_gpu: bool = False, **variables: str) -> Finished:
    """Runs a command, and raises with its messages if it fails. Watching the GPU's memory disturbs short timings."""
    words = [str(word) for word in command]
    idle = peak = gpu_memory_gb() if watch_gpu else None
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        started = time.perf_counter()
        child = subprocess.Popen(words, stdout=stdout, stderr=stderr, env=os.environ | variables)
        while not (ended := os.wait4(child.pid, 0 if peak is None else os.WNOHANG))[0]:
            peak = max(peak or 0, gpu_memory_gb() or 0)
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(ended[1])
        stdout.seek(0)
        stderr.seek(0)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, words, stderr=stderr.read())
        gpu_gb = None if peak is None or idle is None else peak - idle
        return Finished(stdout.read(), stderr.read(), seconds, ended[2].ru_maxrss * 1024 / 1e9, gpu_gb)


def metrics_of(run: Path) -> list[Any]:
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]


@dataclass
class Rig:
    """The binary, the reference data, and a scratch folder."""

    binary: Path
    shared: Path
    scratch: Path

    def run(self, *arguments: object, watch_gpu: bool = False, **variables: str) -> Finished:
        return execute(self.binary, *arguments, watch_gpu=watch_gpu, **variables)

    def bench(self, robots: Path, workload: str, envs: int, *options: str) -> Any:
        """One result of `bodyshop bench`."""
        return self.run("bench", robots, "--only", workload, "--envs", envs, "--json", *options).json()["results"][0]

    def train(self, robots: Path, steps: int, *options: object) -> tuple[Finished, Path, list[Any]]:
        """A fresh training run, with its folder and its rows of metrics."""
        out = self.folder()
        finished = self.run("train", robots, "--out", out, "--steps", steps, *options, watch_gpu=True)
        return finished, out, metrics_of(out)

    def ppo_config(self, rollout_steps: int, epochs: int, minibatches: int) -> Path:
        """A settings file that gives both networks the same number of passes."""
        path = self.folder() / "settings.toml"
        passes = f"policy_epochs = {epochs}\ncritic_epochs = {epochs}"
        path.write_text(f"[ppo]\nrollout_steps = {rollout_steps}\nminibatches = {minibatches}\n{passes}\n")
        return path

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def scene(self, name: str) -> Path:
        return self.shared / "physics" / f"{name}.xml"

    @property
    def real_robots(self) -> Path:
        return self.shared / "robots" / "urdf"

    @cached_property
    def adapter(self) -> Any:
        return self.run("bench", "--only", "physics", "--envs", 1, "--form", "table", "--json").json()

    @property
    def software(self) -> bool:
        return bool(self.adapter["software"])

    def memory(self, name: str, finished: Finished, most_gb: float) -> Figure:
        """The peak on the host for a software adapter, and on the card otherwise. NaN where it cannot be read."""
        used_gb = finished.host_gb if self.software else finished.gpu_gb
        return Figure(f"{name}, peak memory", float("nan") if used_gb is None else used_gb, "GB", ("at most", most_gb))
