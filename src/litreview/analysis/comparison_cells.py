"""Turns facts into the cells of a comparison table, and cells into plain text."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from litreview.schema import NOT_STATED

COLUMN_FIELDS = {
    "method": ("method",),
    "problem": ("problem",),
    "approach": ("approach",),
    "finding": ("finding",),
    "techniques": ("technique",),
    "evidence": ("dataset", "baseline", "number", "bound"),
    "code": ("code",),
    "datasets": ("dataset",),
    "baselines": ("baseline",),
    "numbers": ("number",),
    "bounds": ("bound",),
    "kind": ("kind",),
}
EVIDENCE_LABELS = {
    "dataset": "Data",
    "baseline": "Baselines",
    "number": "Claims",
    "bound": "Bounds",
}
CELL_COLUMNS = ("paper_id", "column", "field", "value", "part", "start", "end", "reviewer")

_FIELD_OF = {column: fields[0] for column, fields in COLUMN_FIELDS.items() if len(fields) == 1}
_LISTS = ("technique", "dataset", "baseline", "number", "bound")
_DETAILS = ("amount", "metric", "on", "relation", "reviewer")


def usable_facts(papers: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """These papers' facts, with each correction in the place of what it corrects."""
    facts = facts[facts["paper_id"].isin(set(papers["paper_id"]))].reset_index(drop=True)
    facts = facts.assign(
        **{name: facts[name].fillna("") if name in facts else "" for name in _DETAILS}
    )
    corrected = facts["reviewer"] != ""
    if not corrected.any():
        return facts
    corrections = facts[corrected]
    corrections = corrections.assign(field=corrections["field"].replace(_FIELD_OF))
    values = [
        [
            item.strip()
            for item in (value.split(";") if field in _LISTS else [value])
            if item.strip()
        ]
        or [NOT_STATED]
        for field, value in zip(corrections["field"], corrections["value"], strict=True)
    ]
    corrections = corrections.assign(value=values).explode("value")
    cell = ["paper_id", "field"]
    touched = facts[~corrected & facts["paper_id"].isin(corrections["paper_id"])]
    replaced = touched.index[touched.set_index(cell).index.isin(corrections.set_index(cell).index)]
    kept = _still_evidence(facts.drop(replaced.union(facts.index[corrected])), corrections)
    return pd.concat([kept, corrections], ignore_index=True)


def _still_evidence(facts: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    """What a reviewer struck from an evidence cell leaves the other columns and indexes too."""
    rewritten = corrections[corrections["field"] == "evidence"]
    texts = rewritten.groupby("paper_id")["value"].agg(" ".join).to_dict()
    doubted = facts[facts["paper_id"].isin(texts) & facts["field"].isin(EVIDENCE_LABELS)]
    struck = [
        row
        for row, paper_id, value in doubted[["paper_id", "value"]].itertuples(name=None)
        if not re.search(rf"(?<!\w){re.escape(value)}(?![^\W_x])", texts[paper_id], re.I)
    ]
    return facts.drop(index=struck)


def fact_cells(facts: pd.DataFrame, column: str) -> pd.DataFrame:
    """The items of one built-in column, from `usable_facts`."""
    found = pd.concat([facts[facts["field"] == field] for field in COLUMN_FIELDS[column]])
    if column == "evidence":
        whole = facts[facts["field"] == column]
        found = pd.concat([found[~found["paper_id"].isin(whole["paper_id"])], whole])
    if {"number", "bound"} & set(COLUMN_FIELDS[column]):
        rows = found[["value", "amount", "metric", "on"]].to_numpy().tolist()
        found = found.assign(value=pd.array([_claim(*row) for row in rows], dtype="str"))
    found = found.drop_duplicates(["paper_id", "field", "value"])
    if column == "method":
        found = found.groupby("paper_id", sort=False).head(2)
    return found.assign(column=column)


def unplaced_cells(column: str, values: Mapping[str, str]) -> pd.DataFrame:
    """Cells that come from outside the papers' text."""
    rows = [(key, column, "", value, "", 0, 0, "") for key, value in values.items()]
    return pd.DataFrame(rows, columns=list(CELL_COLUMNS))


def heading(column: str) -> str:
    """A column's name, which says so when it holds the authors' claims."""
    return f"claimed {column}" if column in ("finding", "numbers", "bounds") else column


def cell_text(column: str, items: Sequence[tuple[str, str, str]]) -> str:
    """One cell from its items' field, value and reviewer. A correction names its reviewer."""
    groups: dict[tuple[str, str], list[str]] = {}
    for field, value, reviewer in items:
        groups.setdefault((field, reviewer), []).append(value)
    lines = []
    for (field, reviewer), values in groups.items():
        if field == "method" and len(values) == 2:
            text = f"{values[0]} ({values[1]})"
        else:
            text = ("; " if field in (*_LISTS, "code") else " ").join(values)
        if column == "evidence" and field in EVIDENCE_LABELS:
            text = f"{EVIDENCE_LABELS[field]}: {text}"
        lines.append(f"{text} [corrected by {reviewer}]" if reviewer else text)
    return "\n".join(lines)


def _claim(value: str, amount: str, metric: str, on: str) -> str:
    """A figure with what its sentence says about it: "up to 61.1% accuracy on ImageNet"."""
    return " ".join(filter(None, [amount or value, metric, on and f"on {on}"]))
