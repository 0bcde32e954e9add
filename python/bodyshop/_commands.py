"""The commands as functions. Each runs in a process of its own, so that it can be stopped and frees its device.

A keyword is the command's flag: `payload=5` is `--payload 5`, `no_adapt=True` is `--no-adapt`, a list repeats its flag,
and `vary={"shank": (180, 260)}` is `--vary shank=180..260`. Bad input raises `ValueError`, and any other failure
`RuntimeError`, with the command's own message.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

StrPath = str | os.PathLike[str]
Robots = StrPath | Iterable[StrPath]

BAD_INPUT, SOME_FAILED = 2, 3


def names(robots: Robots) -> list[str]:
    return [os.fspath(robots)] if isinstance(robots, str | os.PathLike) else [os.fspath(robot) for robot in robots]


def flags(options: Mapping[str, Any]) -> Iterator[str]:
    for key, value in options.items():
        flag = "--" + key.strip("_").replace("_", "-")
        if isinstance(value, Mapping):
            yield from (f"{flag}={name}={least}..{most}" for name, (least, most) in value.items())
        elif isinstance(value, list | tuple):
            yield from (f"{flag}={item}" for item in value)
        elif value is not None and value is not False:
            yield flag if value is True else f"{flag}={value}"


def run(command: str, robots: Robots, options: Mapping[str, Any]) -> str:
    """Passes the command's progress on to `sys.stderr`, and returns its output."""
    arguments = [sys.executable, "-m", "bodyshop", command, *flags(options), "--", *names(robots)]
    messages = []
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        with subprocess.Popen(arguments, stdout=output, stderr=subprocess.PIPE, encoding="utf-8") as child:
            try:
                for line in child.stderr or ():
                    print(line, end="", file=sys.stderr)
                    messages.append(line)
            except BaseException:
                # A run that is asked to stop saves itself first.
                child.send_signal(signal.SIGTERM)
                child.communicate()
                raise
        if child.returncode in (0, SOME_FAILED):
            output.seek(0)
            return output.read()
    message = re.split(r"^(?:error|failed): ", "".join(messages), maxsplit=1, flags=re.MULTILINE)[-1].strip()
    kind = ValueError if child.returncode == BAD_INPUT else RuntimeError
    raise kind(message or f"bodyshop {command} ended with status {child.returncode}")


def rows(command: str, robots: Robots, options: Mapping[str, Any]) -> list[dict[str, Any]]:
    found = json.loads(run(command, robots, {**options, "json": True}))
    return found if isinstance(found, list) else [found]


def load(robot: StrPath, **options: Any) -> dict[str, Any]:
    """What `bodyshop inspect` reads from one robot: its mass, joints, feet, motors, variables and every guess."""
    found = rows("inspect", robot, options)
    if len(found) != 1:
        raise ValueError(f"{robot} holds {len(found)} robots; name one of them")
    return found[0]


def evaluate(robots: Robots, **options: Any) -> list[dict[str, Any]]:
    """Rolls the policy out as `bodyshop eval` does, and returns a row for each robot that can be read."""
    return rows("eval", robots, options)


def design(robots: Robots, out: StrPath, **options: Any) -> list[dict[str, Any]]:
    """Redesigns into the folder `out`, or goes on there, and returns the rows of its `results.json`."""
    return rows("design", robots, {**options, "out": os.fspath(out)})


def train(robots: Robots, out: StrPath, **options: Any) -> dict[str, Any]:
    """Trains in the folder `out`, or resumes there. `from_` is `--from`.

    Returns the path of the `model`, and the `metrics` of every iteration.
    """
    run("train", robots, {**options, "out": os.fspath(out)})
    lines = Path(out, "metrics.jsonl").read_text(encoding="utf-8").splitlines()
    return {"model": str(Path(out, "model.safetensors")), "metrics": [json.loads(line) for line in lines]}
