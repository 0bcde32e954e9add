"""Checks with TensorBoard's own reader that a run's events equal its metrics, across a kill and a restart.

usage: check_tensorboard.py BODYSHOP
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator  # type: ignore

STEPS_PER_ITERATION = 16 * 24


def scalars(tag: str, value: Any) -> Iterator[tuple[str, float]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from scalars(f"{tag}/{key}", inner)
    elif value is not None:
        yield tag, value


def train_with_a_kill(bodyshop: str, run: Path) -> None:
    """Leaves rows in the first event files that the last start repeats."""

    def command(iterations: int) -> list[str]:
        steps = str(iterations * STEPS_PER_ITERATION)
        return [bodyshop, "train", "quadruped", "--envs", "16", "--steps", steps, "--out", str(run)]

    subprocess.run(command(2), check=True)
    with subprocess.Popen(command(1_000_000)) as doomed:
        while doomed.poll() is None and (run / "metrics.jsonl").read_text().count("\n") < 5:
            time.sleep(0.05)
        doomed.kill()
    subprocess.run(command(6), check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        train_with_a_kill(sys.argv[1], run)
        rows = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
        events = EventAccumulator(folder).Reload()

    expected: dict[str, list[tuple[int, float]]] = {}
    for row in rows:
        for key, value in row.items():
            for tag, number in scalars(key if isinstance(value, dict) else f"run/{key}", value):
                expected.setdefault(tag, []).append((row["steps"], number))
    assert len(rows) == 6 and "robots/quadruped/tracking_error_mps" in expected
    for tag, points in expected.items():
        found = events.Scalars(tag)
        assert [event.step for event in found] == [step for step, _ in points], tag
        assert all(
            math.isclose(event.value, value, rel_tol=1e-6) for event, (_, value) in zip(found, points, strict=True)
        ), tag
    print(f"TensorBoard read all {len(expected)} series")


if __name__ == "__main__":
    main()
