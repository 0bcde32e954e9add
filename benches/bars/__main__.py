"""Measures bodyshop against its performance bars on this machine, and prints a Markdown table.

A software adapter is held to the bars for two cores, and a GPU to those for an H100.
The exit status is 1 if a bar is missed or cannot be measured.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import card
import cluster
import commands
import learner
import redesigns
import simulator
import terrain
from harness import WORKSPACE, Rig

GROUPS = {
    "peer": simulator.peer,
    "mixed": simulator.mixed,
    "task": simulator.task,
    "start": simulator.start,
    "terrain-accuracy": terrain.accuracy,
    "terrain-speed": terrain.speed,
    "terrain-learning": terrain.learning,
    "training": learner.training,
    "first-update": learner.first_update,
    "update": learner.update,
    "learning": learner.learning,
    "search": learner.search,
    "mass-redesign": learner.mass_redesign,
    "walking": redesigns.walking,
    "energy": redesigns.energy,
    "sweep": redesigns.sweep,
    "one-robot": commands.one_robot,
    "many-robots": commands.many_robots,
    "launches": card.launches,
    "card-design": card.design,
    "card-memory": card.memory,
    "scaling": cluster.scaling,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 benches/bars", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--binary", type=Path, default=WORKSPACE / "target/release/bodyshop")
    parser.add_argument("--shared", type=Path, default=WORKSPACE.parent / "shared", help="the reference data")
    arguments = parser.parse_args()
    for unknown in set(arguments.groups) - GROUPS.keys():
        parser.error(f"{unknown} is not a group; choose from {', '.join(GROUPS)}")
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is missing; run cargo build --release, or give --binary")
    if not (arguments.shared / "physics").is_dir():
        parser.error(f"{arguments.shared} does not hold the reference data; give --shared")
    return arguments


def measure(rig: Rig, group: str) -> bool:
    """Prints a group's figures as they come, and says whether all met their bars."""
    met = True
    try:
        for figure in GROUPS[group](rig):
            print(figure.row(), flush=True)
            met &= not figure.missed
    except subprocess.CalledProcessError as failure:
        print(f"| {group} | not measured | | FAILED |", flush=True)
        print(f"{failure}\n{failure.stderr}", file=sys.stderr)
        return False
    return met


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        rig = Rig(arguments.binary.resolve(), arguments.shared.resolve(), Path(scratch))
        try:
            print("{adapter}, {backend}, {driver}\n".format_map(rig.adapter))
        except subprocess.CalledProcessError as failure:
            sys.exit(failure.stderr)
        print("| Figure | Measured | Bar | |\n|---|---|---|---|")
        met = [measure(rig, group) for group in arguments.groups or GROUPS]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
