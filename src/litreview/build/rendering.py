"""Turns the executed notebooks into the site and the PDF, side by side."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from litreview.export.chapters import Chapter
from litreview.export.draft import Draft
from litreview.export.pdf.document import write_pdf
from litreview.export.site.catalogue import write_catalogue
from litreview.export.site.pages import write_pages
from litreview.workspace.review import Review


def render(
    review: Review, chapters: Sequence[Chapter], formats: Sequence[str], draft: Draft
) -> None:
    printed = [chapter for chapter in chapters if not chapter.name.startswith("replication-")]
    with ThreadPoolExecutor(1) as beside:
        pdf = beside.submit(write_pdf, review, printed, draft) if "pdf" in formats else None
        if "html" in formats:
            write_catalogue(review, draft)
            write_pages(review, chapters, draft.folder, with_pdf=pdf is not None)
        if pdf:
            pdf.result()
