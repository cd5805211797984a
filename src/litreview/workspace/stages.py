"""The two slow steps, reading and analysing, as plain values that the cache can keep."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from litreview.schema import InputWarning
from litreview.workspace.garbage import collect_rarely

# The columns that analysis and notes add. A file's own column of such a name is renamed.
_ADDED = """area_confidence area_doubtful area_source centrality decision display_title duplicate_of
    is_new merged_ids nearest notes reason score second_area starred tags topic x y""".split()  # noqa: SIM905
_PAPERS_PER_TASK = 30
_WORTH_A_PROCESS = 400


def kept_name(column: str) -> str:
    return f"{column} (file)" if column in _ADDED else column


def _packed(column: pd.Series) -> list[Any]:
    if column.dtype == "str":  # each text once: the facts repeat their ids and names
        codes, texts = pd.factorize(column)
        return ["str", texts.tolist(), codes.tolist()]
    return [str(column.dtype), column.astype(object).where(column.notna(), None).tolist()]


def _unpacked(kind: str, cells: list[Any], codes: list[int] | None = None) -> pd.Series:
    values = pd.Series(cells, dtype=kind)
    return values if codes is None else pd.Series(values.array.take(codes, allow_fill=True))


def pack(table: pd.DataFrame) -> dict[str, Any]:
    """A table as JSON values, with its column types."""
    return {name: _packed(column) for name, column in table.items()}


def unpack(packed: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame({name: _unpacked(*column) for name, column in packed.items()})


def read(sources: Sequence[Path]) -> dict[str, Any]:
    from litreview.readers import read_papers

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InputWarning)
        records = read_papers(list(sources))
    problems = [item.message.args for item in caught if isinstance(item.message, InputWarning)]
    return {"records": pack(records), "warnings": problems}


def _facts_and_landscape(papers: pd.DataFrame, **options: Path | None) -> tuple[pd.DataFrame, Any]:
    """On a large pile the facts are extracted on other cores while this one finds the topics."""
    from joblib import cpu_count
    from joblib.externals.loky import ProcessPoolExecutor
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    from litreview.analysis.facts.rows import fact_rows
    from litreview.analysis.facts.table import extract_facts, fact_table, texts_of
    from litreview.analysis.landscape import survey

    if len(papers) <= _WORTH_A_PROCESS:
        return extract_facts(papers), survey(papers, **options)
    texts = texts_of(papers)
    workers = min(max(cpu_count() - 1, 1), 4)
    pool = ProcessPoolExecutor(workers, initializer=collect_rarely, env={"OMP_NUM_THREADS": "1"})
    try:
        parts = [texts[at : at + _PAPERS_PER_TASK] for at in range(0, len(texts), _PAPERS_PER_TASK)]
        tasks = [pool.submit(fact_rows, part) for part in parts]
        with tqdm(total=len(tasks) + 1, desc="Analysing", unit="step", delay=2) as progress:
            for task in tasks:
                task.add_done_callback(lambda _: progress.update())
            with threadpool_limits(max(cpu_count() - workers, 1)):
                landscape = survey(papers, **options)
            progress.update()
            # This core then takes over the tasks that have not begun, from the far end.
            facts = [
                fact_rows(part) if task.cancel() else task.result()
                for part, task in zip(parts[::-1], tasks[::-1], strict=True)
            ]
            return fact_table([row for rows in facts[::-1] for row in rows]), landscape
    finally:
        pool.shutdown(kill_workers=True)


def analyse(
    records: pd.DataFrame,
    same: Sequence[tuple[str, str]],
    distinct: Sequence[tuple[str, str]],
    area_file: Path | None,
    semantic_cache: Path | None,
) -> dict[str, Any]:
    from litreview.analysis.duplicates import find_duplicates, merge_duplicates
    from litreview.analysis.titles import stand_in_titles

    records = records.rename(columns=kept_name)
    marked, uncertain = find_duplicates(records, same=same, distinct=distinct)
    papers = merge_duplicates(marked).drop(columns="duplicate_of", errors="ignore")
    papers = papers.reset_index(drop=True)
    facts, landscape = _facts_and_landscape(
        papers, area_file=area_file, semantic_cache=semantic_cache
    )
    return {
        "papers": pack(landscape.papers.assign(display_title=stand_in_titles(papers, facts))),
        "facts": pack(facts),
        "uncertain": pack(uncertain),
        "scheme": landscape.scheme,
        "topic_terms": landscape.topic_terms,
        "area_terms": landscape.area_terms,
    }
