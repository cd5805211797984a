"""What went into the review: files, merged duplicates, and records skipped or repaired."""

import pandas as pd
from markupsafe import Markup

from litreview.analysis.facets import commonest_first, facet
from litreview.show.counts import percent, values_of
from litreview.show.html import Cell, Html, caption, joined, notice, plural, say, table
from litreview.show.links import papers_link, title_link
from litreview.workspace.review import Review


def _capped(header: list[str], rows: list[list[object]], widths: list[int], where: str) -> Html:
    def first(count: int) -> Markup:
        more = caption(f"The first {count} of {len(rows):,}. All are in {where}.")
        drawn = table(header, rows[:count], widths=widths)
        return (drawn + (more if len(rows) > count else None)).markup

    return Html(first(30), first(12))


def summary(review: Review) -> Html:
    """The size of the pile in a sentence."""
    papers, years = review.papers, review.papers["year"].dropna()
    topics = papers.loc[papers["topic"] != "", "topic"].nunique()
    parts: list[object] = ["This review covers ", _linked_size(review)]
    named = papers.loc[papers["venue"] != "", "venue"]
    if venues := named[~named.str.casefold().duplicated()].tolist():
        parts.append(f" from {venues[0] if len(venues) == 1 else plural(len(venues), 'venue')}")
        parts.append(_known_for(len(named), review))
    if len(years):
        first, last = years.min(), years.max()
        parts.append(f", published in {first}" if first == last else f", from {first} to {last}")
        parts.append(_known_for(len(years), review))
    parts.append(f", in {plural(len(review.areas), 'area')} and {plural(topics, 'topic')}.")
    if len(papers) > 2 and len(review.areas) > 1:
        area, size = next(iter(commonest_first(papers["area"]).items()))
        parts += [
            f" The largest area is {area}, with ",
            papers_link(size, **review.selection | {"area": area}),
            ".",
        ]
    if excluded := _excluded(review):
        link = papers_link(plural(excluded, "paper"), decision="exclude")
        parts += [" Not counted: ", link, " excluded in screening."]
    return say(*parts) + _caveats(review)


def _known_for(count: int, review: Review) -> str:
    """Keeps what only some records state from reading as true of all."""
    return f" (known for {plural(count, 'paper')} only)" if count < len(review.papers) else ""


def _excluded(review: Review) -> int:
    return int((review.everything["decision"] == "exclude").sum())


def _linked_size(review: Review) -> Markup:
    ids = {"papers": " ".join(review.papers["paper_id"])}
    conditions = ids if "query" in review.selection else review.selection
    return papers_link(plural(len(review.papers), "paper"), **conditions)


def _caveats(review: Review) -> Html | None:
    """Where the pile is unlike the papers that the models were measured on."""
    said = []
    if review.scheme == "topics":
        said.append(
            "These papers do not look like machine-learning papers, so their areas are topics "
            "discovered in the pile itself."
        )
    if (bare := review.papers["abstract"] == "").sum() > len(bare) / 4:
        said.append(
            f"The files give no abstract for {percent(bare.mean())} of the papers, and a title "
            "says little. If you can, export them again with abstracts."
        )
    doubt = "The accuracy figures in this review come from machine-learning abstracts; expect less."
    return notice(" ".join([*said, doubt])) if said else None


def sources(review: Review) -> Html:
    """Each file with its records, and what became of them."""
    intake, kept = review.intake, facet(review.everything, review.facts, "file").value_counts()
    rows: list[list[object]] = [
        [Markup.escape(name), count, Cell(papers_link(int(kept.get(name, 0)), file=name))]
        for name, count in intake.sources.items()
    ]
    flags = values_of(review, "flag").value_counts()
    merged, excluded = intake.records - len(review.everything), _excluded(review)
    parts: list[object] = ["No duplicates were found. "]
    if merged:
        survivors = int(review.everything["merged_ids"].map(bool).sum())
        into = papers_link(plural(survivors, "paper"), flag="merged")
        parts = ["Merged as duplicates of ", into, f": {plural(merged, 'further record')}. "]
    if excluded:
        parts += ["Excluded in screening: ", papers_link(excluded, decision="exclude"), ". "]
    for flag, words in (
        ("no title", "Without a title, and given a stand-in made from the abstract: "),
        ("no abstract", "Without an abstract, and placed by the title alone: "),
    ):
        if flag in flags:
            parts += [words, papers_link(int(flags[flag]), flag=flag), ". "]
    if not intake.warnings:
        parts.append("No record had to be skipped or repaired.")
    header = ["File", "Records read", "After merging"]
    return _capped(header, rows, [7, 2, 2], "the papers table") + say(*parts)


def problems(review: Review) -> Html | None:
    """The records that were skipped or repaired, and the pairs that may be duplicates."""
    shown, found = Html(""), review.intake.warnings
    if found:
        rows: list[list[object]] = [[*map(Markup.escape, problem.args)] for problem in found]
        shown += notice(f"Reading the files gave {plural(len(found), 'warning')}.")
        shown += _capped(["Where", "What", "Remedy"], rows, [3, 5, 4], "tables/warnings.csv")
    known = set(review.everything["paper_id"])
    pairs = review.intake.uncertain
    pairs = pairs[pairs["first"].isin(known) & pairs["second"].isin(known)]
    if len(pairs):
        rows = [
            [title_link(review.paper(first)), title_link(review.paper(second)), reason]
            for first, second, reason in pairs[["first", "second", "reason"]].to_numpy()
        ]
        shown += say(f"Kept apart, but possibly the same work: {plural(len(pairs), 'pair')}.")
        shown += _capped(
            ["Paper", "Other", "Why"], rows, [5, 5, 3], "tables/possible-duplicates.csv"
        )
    return shown if shown.markup else None


def authors(review: Review, most: int = 12) -> Html:
    """The names that appear on the most papers."""
    by_paper: pd.Series = review.papers.set_index("paper_id")["authors"].explode().dropna()
    if by_paper.empty:
        return say("The files name no authors.")
    by_paper = by_paper[~by_paper.reset_index().duplicated().to_numpy()]
    sizes = commonest_first(by_paper)
    lead = f"The author lists{_known_for(by_paper.index.nunique(), review)} hold "
    lead += plural(len(sizes), "name", "different names")
    if sizes.iloc[0] == 1:
        return say(lead, ", and none appears twice.")
    listed = [
        joined([name, papers_link(size, papers=" ".join(by_paper.index[by_paper == name]))], " ")
        for name, size in sizes[sizes > 1].head(most).items()
    ]
    return say(
        lead, ". The most frequent, with their papers: ", joined(listed, " · "), "."
    ) + caption("Names are counted as spelt: namesakes are one, and two spellings are two.")


def scope(review: Review) -> Html:
    """Which part of the pile a page is about, in a sentence."""
    size, total, chosen = len(review.papers), len(review.whole.papers), review.selection
    link = _linked_size(review)
    conditions = {"area": "in {}", "query": "matching “{}”", "papers": "chosen by name"}
    which = " and ".join(conditions[name].format(value) for name, value in chosen.items())
    if not which:
        return say("Covered here: the whole pile of ", link, ".")
    share = f", {percent(size / total)} of the {total:,} in the pile" if size < total else ""
    return say("Covered here: ", link, f" {which}{share}.")
