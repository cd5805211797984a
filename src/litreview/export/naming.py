"""What a review is called on its title page and in its navigation."""

from litreview.analysis.trends import venue_series
from litreview.show.html import plural
from litreview.show.prose import plain_text
from litreview.workspace.review import Review


def review_title(review: Review) -> str:
    """Such as "38 papers of ICML 2025"."""
    papers = review.papers
    title, venues = plural(len(papers), "paper"), sorted(set(venue_series(papers)))
    years = papers["year"]
    dated = len(years) > 0 and years.notna().all()
    span = "–".join(map(str, sorted({years.min(), years.max()}))) if dated else ""
    names = plain_text(" and ".join(filter(None, [", ".join(venues[:-1]), *venues[-1:]])))
    if all(venues) and len(venues) <= 3 and len(names) <= 60:
        return f"{title} of {names} {span}".strip()
    return f"{title}, {span}" if span else title
