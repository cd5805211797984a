"""A related-work outline by area and topic. Apart from labels, its words are the papers' own."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from litreview.analysis.comparison import compare
from litreview.export.citations import citation_keys
from litreview.export.latex import latex_file, latex_text
from litreview.export.latex_bibliography import bibliography
from litreview.export.manuscript import write_text
from litreview.export.manuscript_tables import capitalized
from litreview.export.markdown import markdown_file, markdown_text

_NAME = "related-work"
_LABELS = {"problem": "Problem", "approach": "Approach", "finding": "Claimed finding"}
_AREA_NOTES = {"predicted": "area predicted", "reviewer": "area set by the reviewer"}
_NOTE = (
    "An outline to write from. A program grouped the papers and picked the sentences; "
    "whatever stands in quotation marks is quoted from an abstract, and results are claims."
)


class _Entry(NamedTuple):
    title: str
    key: str
    remark: str
    evidence: list[tuple[str, str]]


class _Section(NamedTuple):
    level: int
    heading: str
    entries: list[_Entry]


def write_outline(papers: pd.DataFrame, facts: pd.DataFrame, folder: Path) -> list[Path]:
    """Write related-work.md, related-work.tex and the references.bib that both cite."""
    sections = list(_sections(papers, _entries(papers, facts)))
    entries = bibliography(papers)
    return [
        write_text(folder / f"{_NAME}.md", markdown_file(_markdown(sections), "references")),
        write_text(
            folder / f"{_NAME}.tex", latex_file(_NAME, _latex(sections), "references", entries)
        ),
        write_text(folder / "references.bib", entries),
    ]


def _entries(papers: pd.DataFrame, facts: pd.DataFrame) -> dict[str, _Entry]:
    comparison = compare(papers, facts, list(_LABELS))
    origins = papers.get("area_source", [""] * len(papers))
    about = zip(
        papers["paper_id"], comparison.titles(), citation_keys(papers), origins, strict=True
    )
    entries = {
        paper_id: _Entry(title, key, _AREA_NOTES.get(origin, ""), [])
        for paper_id, title, key, origin in about
    }
    cells = comparison.cells[["paper_id", "column", "value", "reviewer"]]
    for paper_id, column, value, reviewer in cells.to_numpy().tolist():
        # A correction is in the reviewer's words, so it gets no quotation marks.
        text = f"{value} [corrected by {reviewer}]" if reviewer else f"“{value}”"
        entries[paper_id].evidence.append((_LABELS[column], text))
    return entries


def _sections(papers: pd.DataFrame, entries: dict[str, _Entry]) -> Iterator[_Section]:
    """Large areas and topics first; within a topic by year, then the most typical paper first."""
    papers = papers.assign(topic=papers.get("topic", ""), centrality=papers.get("centrality", 0))
    papers = papers.sort_values(["year", "centrality", "paper_id"], ascending=[True, False, True])
    for area, in_area in _largest_first(papers, "area"):
        topics = _largest_first(in_area, "topic")
        listed = [[entries[key] for key in members["paper_id"]] for _, members in topics]
        if [topic for topic, _ in topics] in ([area], [""]):
            yield _Section(2, area or "Without an area", listed[0])
            continue
        yield _Section(2, area or "Without an area", [])
        for (topic, _), members in zip(topics, listed, strict=True):
            yield _Section(3, topic or "Without a topic", members)


def _largest_first(papers: pd.DataFrame, column: str) -> list[tuple[str, pd.DataFrame]]:
    groups = [(str(name), group) for name, group in papers.groupby(papers[column].fillna(""))]
    return sorted(groups, key=lambda item: (not item[0], -len(item[1]), item[0]))


def _markdown(sections: list[_Section]) -> str:
    lines = ["# Related work", "", _NOTE]
    for level, heading, entries in sections:
        lines += ["", f"{'#' * level} {markdown_text(capitalized(heading))}", *[""] * bool(entries)]
        for title, key, remark, evidence in entries:
            lines.append(f"- [@{key}] {markdown_text(title)}" + f" ({remark})" * bool(remark))
            lines += [f"    - *{label}:* {markdown_text(text)}" for label, text in evidence]
    return "\n".join(lines) + "\n"


def _latex(sections: list[_Section]) -> str:
    lines = [r"\section{Related work}", _NOTE]
    for level, heading, entries in sections:
        lines += ["", f"\\{'sub' * (level - 1)}section{{{latex_text(capitalized(heading))}}}"]
        if not entries:
            continue
        lines.append(r"\begin{itemize}\sloppy")
        for title, key, remark, evidence in entries:
            cited = rf"\item \textbf{{{latex_text(title)}}}~\cite{{{key}}}"
            lines.append(cited + f" ({remark})" * bool(remark))
            lines += [
                rf"  \newline\emph{{{label}:}} {latex_text(text)}" for label, text in evidence
            ]
        lines.append(r"\end{itemize}")
    return "\n".join(lines)
