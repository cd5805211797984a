"""Times litreview, and on request its peers, one after the other. Use a quiet machine."""

import argparse
import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from generated import write_generated
from measuring import Cost, measure

import litreview

HERE = Path(__file__).resolve().parent
LITREVIEW = (sys.executable, "-m", "litreview")
PEERS = {
    "litstudy": ["litstudy==1.0.6", "bibtexparser<2"],
    "bertopic": ["torch==2.13.0", "bertopic==0.17.4"],
}
MAP = """import sys, litreview
from litreview.analysis.landscape import topics_and_map
topics_and_map(litreview.load(sys.argv[1]))"""
DESK = """import litreview
desk = litreview.Desk(litreview.open_review(), "benchmark")
paper = desk.review.papers["paper_id"].iloc[{turn}]
first = desk.review.typical_first().papers["paper_id"].iloc[0]
"""
EDITS = {
    "rebuild after a note": "desk.note(paper, 'A note.')",
    "rebuild after a correction": "desk.set_cell(paper, 'method', 'Corrected')",
    "rebuild after a correction that the PDF shows": "desk.set_cell(first, 'method', 'M{turn}')",
    "rebuild after correcting techniques": "desk.set_cell(paper, 'techniques', 'diffusion models')",
    "rebuild after moving a paper to another area": (
        "desk.set_area(paper, min(set(desk.areas) - {{desk.review.paper(paper)['area']}}))"
    ),
}
# It changes the size of the pile, and so every page.
EXCLUSION = {"rebuild after an exclusion": "desk.exclude(paper)"}
COLD = "cold build"
LARGE = "cold build of many conferences"
# How many times faster than litstudy each should be.
TARGETS = {
    "load, topics, map": 20,
    COLD: 4,
    **dict.fromkeys(EDITS, 12),
    "rebuild, nothing changed": 80,
    "cold build, default corpus": 8,
}


def peer_python(name: str) -> Path:
    folder = HERE / ".peers" / name
    python = folder / "bin" / "python"
    if not (folder / "installed").exists():
        print(f"Installing {name} in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[name]], check=True)
        (folder / "installed").touch()
    return python


def workspace(folder: Path, *papers: Path) -> Path:
    measure(*LITREVIEW, "init", folder, *papers, cwd=folder.parent)
    return folder


def one_round(papers: Path, turn: int, scratch: Path) -> Iterator[tuple[str, Cost]]:
    yield "load, topics, map", measure(sys.executable, "-c", MAP, papers, cwd=scratch)
    folder = workspace(scratch / "conference", papers)
    yield COLD, measure(*LITREVIEW, "build", cwd=folder)
    for name, edit in (EDITS | EXCLUSION).items():
        measure(sys.executable, "-c", (DESK + edit).format(turn=turn), cwd=folder)
        yield name, measure(*LITREVIEW, "build", cwd=folder)
    yield "rebuild, nothing changed", measure(*LITREVIEW, "build", cwd=folder)
    folder = workspace(scratch / "default")
    yield "cold build, default corpus", measure(*LITREVIEW, "build", cwd=folder)


def runs(options: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Cost]]:
    papers = litreview.load(options.papers)
    plain = scratch / "papers.csv"
    papers[["title", "abstract"]].to_csv(plain, index=False)
    print(f"{len(papers):,} papers; {os.cpu_count()} cores; Python {platform.python_version()}\n")
    for turn in range(options.rounds):
        for name in sorted(options.peers, reverse=True):
            script = HERE / "peers" / f"{name}_map.py"
            yield name, measure(peer_python(name), script, plain, len(papers), cwd=scratch)
        with TemporaryDirectory() as fresh:
            yield from one_round(options.papers, turn, Path(fresh))
    if options.large:
        name = f"{LARGE}, {len(litreview.load(options.large)):,} papers"
        yield name, measure(*LITREVIEW, "build", options.large, cwd=scratch)
    if options.generated:
        write_generated(papers, options.generated, scratch / "generated.jsonl")
        name = f"{COLD}, {options.generated:,} generated records"
        yield name, measure(*LITREVIEW, "build", "generated.jsonl", cwd=scratch)


def typical(costs: list[Cost]) -> Cost:
    """The median times, and the highest memory."""
    walls, cpus, gigabytes = zip(*costs, strict=True)
    return Cost(median(walls), median(cpus), max(gigabytes))


def _outcome(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else 'missed'}"


def against(name: str, cost: Cost, costs: dict[str, Cost]) -> tuple[str, str]:
    """The ratio to litstudy or to the cold build, and how it and the memory meet their targets."""
    compared, outcomes = "", []
    if name.startswith(LARGE) or name.endswith("generated records"):
        ratio = cost.wall / costs[COLD].wall
        compared = f"{ratio:.1f} times the {COLD}"
        if name.startswith(LARGE):
            outcomes = [_outcome("11", ratio <= 11), _outcome("3 GB", cost.gigabytes < 3)]
    elif "litstudy" in costs and name != "litstudy":
        ratio = costs["litstudy"].wall / cost.wall
        compared = f"{ratio:.2f} times faster than litstudy"
        if name in TARGETS:
            outcomes = [_outcome(str(TARGETS[name]), ratio >= TARGETS[name])]
    if name == COLD:
        outcomes.append(_outcome("1 GB", cost.gigabytes < 1))
    return compared, "; ".join(outcomes)


def report(measured: dict[str, list[Cost]]) -> None:
    costs = {name: typical(rounds) for name, rounds in measured.items()}
    print("| work | wall, s | range, s | CPU, s | memory, GB | ratio | target |")
    print("|---|--:|--:|--:|--:|---|---|")
    for name, cost in costs.items():
        walls = [one.wall for one in measured[name]]
        spread = f"{min(walls):.1f}–{max(walls):.1f}" if len(walls) > 1 else ""
        figures = f"{cost.wall:.1f} | {spread} | {cost.cpu:.1f} | {cost.gigabytes:.2f}"
        print(f"| {name} | {figures} | {' | '.join(against(name, cost, costs))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    conference = HERE.parents[1] / "shared/data/conferences/icml2025.jsonl.gz"
    add = parser.add_argument
    add("--papers", type=lambda text: Path(text).resolve(), default=conference, help="a conference")
    add("--peers", nargs="*", choices=PEERS, default=[], help="installed on first use")
    add("--rounds", type=int, default=3, help="how often to time the conference and the peers")
    add("--large", type=lambda text: Path(text).resolve(), help="about ten conferences")
    add("--generated", type=int, metavar="COUNT", help="also build this many generated records")
    options = parser.parse_args()
    if not options.papers.exists():
        parser.error("give --papers FILE; `litreview fetch pmlr 267` saves ICML 2025")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    measured: dict[str, list[Cost]] = {}
    with TemporaryDirectory() as scratch:
        for name, cost in runs(options, Path(scratch)):
            print(f"{name}: {cost.wall:.1f} s", file=sys.stderr)
            measured.setdefault(name, []).append(cost)
    report(measured)


if __name__ == "__main__":
    main()
