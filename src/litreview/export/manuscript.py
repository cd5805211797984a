"""Writes the comparison table and the indexes as files for a spreadsheet or a manuscript."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from litreview.analysis.comparison import Comparison
from litreview.analysis.comparison_cells import heading
from litreview.export.citations import citation_keys
from litreview.export.latex import latex_file
from litreview.export.latex_bibliography import bibliography
from litreview.export.latex_table import latex_table
from litreview.export.manuscript_tables import (
    Table,
    comparison_note,
    comparison_table,
    index_tables,
    marked_areas,
    plain_cell,
)
from litreview.export.markdown import markdown_file, markdown_table
from litreview.export.spreadsheet import write_csv, write_xlsx
from litreview.files import replacing
from litreview.schema import InputError, unknown_choice
from litreview.text import doi_address

FORMATS = ("csv", "xlsx", "md", "tex")


def write_comparison(
    comparison: Comparison, folder: Path, name: str, formats: Sequence[str] = FORMATS
) -> list[Path]:
    """Write `name` with each suffix in `formats`. Markdown and LaTeX bring their .bib."""
    _check(name, formats)
    written = []
    if {"csv", "xlsx"} & set(formats):
        sheet = _sheet(comparison)
        if "csv" in formats:
            written.append(folder / f"{name}.csv")
            write_csv(sheet, written[-1])
        if "xlsx" in formats:
            written.append(folder / f"{name}.xlsx")
            note = pd.DataFrame({"about this table": [comparison_note(comparison)]})
            sheets = {"Comparison": sheet, "Sources": _sources(comparison), "About": note}
            write_xlsx(sheets, written[-1])
    if {"md", "tex"} & set(formats):
        tables = {name: comparison_table(comparison)}
        written += _write_typeset(tables, comparison.papers, folder / f"{name}.bib", formats)
    return written


def write_indexes(papers: pd.DataFrame, facts: pd.DataFrame, folder: Path) -> list[Path]:
    """Write the technique matrix, data set index and claimed wins, each unless it is empty."""
    written, filled = [], {}
    for name, table in index_tables(papers, facts).items():
        if table.rows:
            filled[name] = table
            written.append(folder / f"{name}.csv")
            rows = [list(map(plain_cell, row)) for row in table.rows]
            write_csv(pd.DataFrame(rows, columns=table.header), written[-1])
        else:  # an earlier run's table would pass for this one's
            for suffix in ("csv", "md", "tex"):
                (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    if filled:
        written += _write_typeset(filled, papers, folder / "references.bib", FORMATS)
    return written


def write_text(path: Path, text: str) -> Path:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
    return path


def _check(name: str, formats: Sequence[str]) -> None:
    for suffix in formats:
        if suffix not in FORMATS:
            raise unknown_choice("formats", "format", suffix, FORMATS)
    if not name or not all(sign.isalnum() or sign in "-_" for sign in name):
        remedy = "Use only letters, digits, - and _."
        raise InputError("name", f'"{name}" cannot name a file for LaTeX', remedy)


def _write_typeset(
    tables: Mapping[str, Table], papers: pd.DataFrame, bib: Path, formats: Sequence[str]
) -> list[Path]:
    """Write the tables beside the bibliography that they cite."""
    written, entries = [], bibliography(papers)
    for name, table in tables.items():
        if "md" in formats:
            text = markdown_file(markdown_table(table), bib.stem)
            written.append(write_text(bib.with_name(f"{name}.md"), text))
            del text  # a large pile's would stay in memory beside its LaTeX
        if "tex" in formats:
            text = latex_file(name, latex_table(table, name), bib.stem, entries)
            written.append(write_text(bib.with_name(f"{name}.tex"), text))
    return [*written, write_text(bib, entries)]


def _sheet(comparison: Comparison) -> pd.DataFrame:
    papers, wide = comparison.papers, comparison.wide()
    return pd.DataFrame(
        {
            "citation key": citation_keys(papers).tolist(),
            "title": wide["title"].tolist(),
            "authors": papers["authors"].map("; ".join).tolist(),
            "year": papers["year"].array,
            "area": marked_areas(papers),
            **{heading(column): wide[column].tolist() for column in comparison.columns},
            "link": [
                url or doi_address(doi)
                for url, doi in zip(papers["url"], papers["doi"], strict=True)
            ],
            "paper_id": wide["paper_id"].tolist(),
        }
    )


def _sources(comparison: Comparison) -> pd.DataFrame:
    """Each sentence that items were taken from. A cell that is a whole sentence needs no source."""
    ids = pd.Index(comparison.papers["paper_id"])
    cells = comparison.sources()
    cells = cells[(cells["sentence"] != "") & (cells["sentence"] != cells["value"])]
    keys = citation_keys(comparison.papers).tolist()
    items: dict[tuple[int, str, str], list[str]] = {}
    places = zip(ids.get_indexer(cells["paper_id"]), cells["part"], cells["sentence"], strict=True)
    for place, field, value in zip(places, cells["field"], cells["value"], strict=True):
        items.setdefault(place, []).append(f"{field}: {value}")
    rows = [
        (keys[row], "\n".join(dict.fromkeys(found)), sentence, part)
        for (row, part, sentence), found in sorted(items.items(), key=lambda item: item[0][0])
    ]
    return pd.DataFrame(rows, columns=["citation key", "items", "source sentence", "found in"])
