import json
import subprocess
import sys

import pandas as pd
import pytest

from litreview import Desk, InputError, load, open_review
from litreview.cli import main
from litreview.workspace import opening, stages
from litreview.workspace.folders import DEFAULT_CORPUS, shipped


def test_init_gives_editable_notebooks_without_another_piles_outputs(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    assert len(open_review(tmp_path).papers) == 38
    for name in ("overview", "area", "compare", "claims", "replication", "read", "screen"):
        cells = json.loads((tmp_path / "notebooks" / f"{name}.ipynb").read_text())["cells"]
        assert cells
        assert not any(cell.get("outputs") for cell in cells)


def test_init_refuses_a_workspace_and_an_unreadable_file(pile, tmp_path):
    assert main(["init", str(pile.root)]) == 2
    assert main(["init", str(tmp_path / "new"), str(tmp_path / "absent.bib")]) == 2
    assert not (tmp_path / "new").exists()


def test_the_analysis_is_cached_and_a_damaged_entry_is_rebuilt(pile, monkeypatch, capsys):
    first, analyse, calls = open_review(), stages.analyse, []
    monkeypatch.setattr(stages, "analyse", lambda *given: calls.append(1) or analyse(*given))

    def reopened():
        opening._latest.clear()
        pd.testing.assert_frame_equal(open_review().papers, first.papers)
        return len(calls)

    assert reopened() == 0
    (entry,) = (pile.out / "cache").glob("analysis.*.json")
    entry.write_bytes(entry.read_bytes().replace(b"bandits", b"bandats"))
    assert [reopened(), reopened()] == [1, 1]
    assert "damaged" in capsys.readouterr().err


def test_a_change_to_one_reviews_table_does_not_reach_the_next(pile):
    facts = open_review().facts
    facts.loc[:, "value"] = "changed"
    assert "changed" not in set(open_review().facts["value"])


def test_papers_are_selected_by_area_query_and_name(pile):
    review = open_review()

    def titles(**conditions):
        return review.select(**conditions).papers["title"].tolist()

    assert titles(area="theory", query="bandits") == ["On contextual bandits"]
    assert titles(papers=["diffusion", "graph"]) == [
        "On diffusion models",
        "On graph neural networks",
    ]
    with pytest.raises(InputError, match="fits 3 papers"):
        titles(papers=["On"])


def test_a_copy_for_others_holds_no_note_anywhere(pile):
    extra = {"title": "On kernels", "abstract": "We study kernels.", "asreview_note": "whisper"}
    (pile.root / "data" / "papers" / "more.jsonl").write_text(json.dumps(extra))
    review = open_review()
    Desk(review, "A").note(review.papers["paper_id"].iloc[0], "murmur")

    def found():
        everything = b"".join(p.read_bytes() for p in pile.out.rglob("*") if p.is_file())
        return [word in everything for word in (b"whisper", b"murmur")]

    pile.write("area", "import litreview as l; print(*l.open_review(**options).papers['notes'])")
    assert main(["build"]) == 0
    assert found() == [True, True]
    assert main(["build", "--no-notes"]) == 0
    assert found() == [False, False]


def test_import_and_help_load_nothing_heavy():
    script = """
import contextlib, sys, litreview.cli
with contextlib.suppress(SystemExit):
    litreview.cli.main(["--help"])
sys.exit(" ".join({"pandas", "numpy", "matplotlib", "sklearn", "torch"} & set(sys.modules)) or 0)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""


def test_facts_are_the_same_on_several_cores(monkeypatch):
    records = load(shipped(DEFAULT_CORPUS))
    alone = stages.analyse(records, [], [], None, None)
    monkeypatch.setattr(stages, "_PAPERS_PER_TASK", 3)
    monkeypatch.setattr(stages, "_WORTH_A_PROCESS", 0)
    assert stages.analyse(records, [], [], None, None) == alone
