"""Fills a draft folder with notebooks, tables, site and PDF, in an order that keeps two cores busy.

More busy processes than cores run slower in all, so the site and the PDF wait for the kernels.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

from tqdm import tqdm

from litreview.build.kernels import Kernels
from litreview.build.notebooks import LONGEST, Runs
from litreview.build.plan import declared_parameters, plan
from litreview.build.request import Request
from litreview.export.draft import Draft
from litreview.export.pdf.document import write_pdf
from litreview.export.review_tables import write_review_tables
from litreview.export.site.catalogue import write_catalogue
from litreview.export.site.pages import write_pages
from litreview.schema import InputError
from litreview.workspace.opening import open_workspace
from litreview.workspace.review import Review

# With fewer papers the site is no work to speak of, and the PDF would be left to run alone.
_WORTH_A_CORE = 1000


def _write_data(review: Review, request: Request, draft: Draft) -> None:
    write_review_tables(review, draft.folder / "tables")
    if "html" in request.formats:
        write_catalogue(review, draft)


def render(request: Request, draft: Draft, kernels: Kernels) -> Review:
    declared = declared_parameters(request)
    review = open_workspace(request.workspace, request.out, request.semantic, request.notes)
    if review.papers.empty:
        remedy = "Include at least one in notebooks/read.ipynb."
        raise InputError(str(request.workspace.notes), "every paper is excluded", remedy)
    jobs, runs = plan(request, review, declared), Runs(draft)
    write_data = cache(lambda: _write_data(review, request, draft))  # at the first free core
    with ThreadPoolExecutor(1) as beside:
        with tqdm(total=len(jobs), desc="Notebooks", unit="notebook") as progress:
            runs.start(jobs, kernels, progress)
            if len(review.everything) >= _WORTH_A_CORE:
                runs.wait(but=LONGEST)
                kernels.release_finished()
                if runs.is_running(LONGEST):
                    write_data()
                runs.wait()
                kernels.close()
            printed = [runs.chapter(job) for job in jobs if "slug" not in job.parameters]
            pdf = "pdf" in request.formats and beside.submit(write_pdf, review, printed, draft)
            replications = [runs.chapter(job) for job in jobs if "slug" in job.parameters]
        kernels.close()
        write_data()
        if "html" in request.formats:
            write_pages(review, printed + replications, draft.folder, with_pdf=bool(pdf))
        if pdf:
            pdf.result()
    return review
