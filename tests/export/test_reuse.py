"""A rebuild takes over what has not changed, and writes what a first build would."""

import json

import pytest

from litreview import Desk, open_review
from litreview.cli import main
from litreview.export.draft import Draft
from litreview.export.site import catalogue
from litreview.show.cards import Cards


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reuse") / "default"
    assert main(["init", str(folder)]) == 0
    return folder


@pytest.fixture
def desk(root, monkeypatch):
    monkeypatch.chdir(root)
    monkeypatch.setattr(catalogue, "CARDS_PER_SHARD", 7)
    yield Desk(open_review(), "ada")
    for file in [*root.glob("data/notes/*.jsonl"), *root.glob("data/replications/*.json")]:
        file.unlink()


def written(folder, after=None, **options):
    folder.mkdir()
    draft = Draft(folder, after.folder, after.keys) if after else Draft(folder, folder, {})
    catalogue.write_catalogue(open_review(**options), draft)
    return draft


def files(draft):
    return {path.name: path.read_bytes() for path in (draft.folder / "data").iterdir()}


def much_named(desk):
    """The paper that most other cards name as their nearest."""
    return desk.review.papers["nearest"].str[0].mode()[0]


def rerun(desk, paper):
    record = desk.review.replications[paper]
    own, *_, shipped = (path / f"{record.slug}.json" for path in desk.review.workspace.replications)
    own.parent.mkdir(exist_ok=True)
    own.write_text(json.dumps(json.loads(shipped.read_text()) | {"claim": record.claim[:-5]}))


EDITS = {
    "note": lambda desk, paper: desk.note(paper, "Read again."),
    "tag": lambda desk, paper: desk.tag(paper, "core"),
    "star": lambda desk, paper: desk.star(paper),
    "exclusion": lambda desk, paper: desk.exclude(paper, "off topic"),
    "cell": lambda desk, paper: desk.set_cell(paper, "finding", "It works."),
    "evidence": lambda desk, paper: desk.set_cell(paper, "datasets", ["MNIST"]),
    "area": lambda desk, paper: desk.set_area(paper, "Kites", new=True),
    "topic": lambda desk, paper: desk.rename_topic(desk.review.paper(paper)["topic"], "kites"),
    "replication": rerun,
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_rebuild_equals_a_first_build(desk, tmp_path, edit):
    before = written(tmp_path / "before")
    EDITS[edit](desk, much_named(desk))
    rebuilt, fresh = written(tmp_path / "rebuilt", before), written(tmp_path / "fresh")
    assert files(rebuilt) == files(fresh) != files(before)


def test_a_copy_for_others_takes_over_no_note(desk, tmp_path):
    desk.note(much_named(desk), "For my eyes")
    private = written(tmp_path / "private")
    shared = written(tmp_path / "shared", private, notes=False)
    holds_it = [b"For my eyes" in b"".join(files(draft).values()) for draft in (private, shared)]
    assert holds_it == [True, False]


def test_cards_that_only_change_places_are_not_drawn_again(desk, tmp_path, monkeypatch):
    before, paper, drawn = written(tmp_path / "before"), much_named(desk), []
    desk.star(paper)
    card = Cards.card
    monkeypatch.setattr(Cards, "card", lambda self, key: drawn.append(key) or card(self, key))
    written(tmp_path / "rebuilt", before)
    papers = desk.review.papers
    naming = papers.loc[papers["nearest"].map(lambda ids: paper in ids), "paper_id"]
    assert sorted(drawn) == sorted([paper, *naming])
