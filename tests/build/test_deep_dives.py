"""A rebuild skips the deep dives that an edit did not touch, and only those."""

import json

import pytest

from litreview import Desk, open_review
from litreview.analysis.reading import visitors
from litreview.build.deep_dives import KNOWN_CODE, DeepDives, code_in
from litreview.cli import main
from litreview.workspace.folders import shipped

NOTEBOOK = shipped("notebooks/area.ipynb")
EDITS_WITHIN_AN_AREA = {
    "note": lambda desk, paper: desk.note(paper, "Read again."),
    "tag": lambda desk, paper: desk.tag(paper, "core"),
    "method": lambda desk, paper: desk.set_cell(paper, "method", "Kite"),
    "finding": lambda desk, paper: desk.set_cell(paper, "finding", "It flies."),
    "data sets": lambda desk, paper: desk.set_cell(paper, "datasets", ["Wind"]),
    "technique": lambda desk, paper: desk.set_cell(paper, "techniques", ["gliding"]),
    "kind": lambda desk, paper: desk.set_cell(paper, "kind", "position"),
}
EDITS_SEEN_ELSEWHERE = {
    "star": lambda desk, paper: desk.star(paper),
    "exclusion": lambda desk, paper: desk.exclude(paper),
    "area": lambda desk, paper: desk.set_area(paper, "Kites", new=True),
    "topic": lambda desk, paper: desk.rename_topic(desk.review.paper(paper)["topic"], "kites"),
}


def area_keys(review, notebook):
    return {area: DeepDives(review, notebook).key(area) for area in review.areas}


def deep_learning(desk):
    return desk.review.in_area("Deep Learning").papers["paper_id"].tolist()


def test_the_dependencies_were_checked_against_the_notebook_as_it_is():
    assert code_in(NOTEBOOK) == KNOWN_CODE


@pytest.mark.parametrize("edit", EDITS_WITHIN_AN_AREA | EDITS_SEEN_ELSEWHERE)
def test_an_edit_changes_the_keys_of_the_areas_that_can_show_it(pile, edit):
    desk = Desk(open_review(), "ada")
    before = area_keys(desk.review, NOTEBOOK)
    (EDITS_WITHIN_AN_AREA | EDITS_SEEN_ELSEWHERE)[edit](desk, deep_learning(desk)[0])
    after = area_keys(open_review(), NOTEBOOK)
    assert after.get("Deep Learning") != before["Deep Learning"]
    assert (after["Theory"] == before["Theory"]) == (edit in EDITS_WITHIN_AN_AREA)


def test_a_notebook_with_other_code_always_runs(pile):
    assert DeepDives(open_review(), pile.root / "notebooks" / "area.ipynb").key("Theory") is None


def test_a_rebuild_gives_the_pages_and_tables_of_a_forced_build(tmp_path, monkeypatch):
    assert main(["init", str(tmp_path)]) == 0
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("litreview.replications.catalog.recorded", lambda folders: {})
    monkeypatch.setattr("litreview.build.rendering._WORTH_A_CORE", 1)
    out = tmp_path / "outputs"

    def build(*options):
        assert main(["build", "--format", "html", *options]) == 0
        files = [*out.glob("*.html"), *out.glob("tables/*"), *out.glob("data/*")]
        ran = {
            path.stem: json.loads(path.read_bytes())["metadata"]["papermill"]["start_time"]
            for path in out.glob("notebooks/area-*.ipynb")
        }
        return {path.name: path.read_bytes() for path in files}, ran

    _, first_ran = build()
    desk = Desk(open_review(), "ada")
    for paper in deep_learning(desk):
        for edit in EDITS_WITHIN_AN_AREA.values():
            edit(desk, paper)
    rebuilt, ran = build()
    assert ran["area-deep-learning"] != first_ran["area-deep-learning"]
    assert ran.items() & first_ran.items()
    assert rebuilt == build("--force")[0]

    visitor = visitors(desk.review.papers, "Deep Learning").iloc[0]
    others = set(desk.review.areas) - {"Deep Learning", visitor["area"]}
    desk.set_area(visitor["paper_id"], min(others))
    assert build()[0] == build("--force")[0]
