"""Runs a build's notebooks, unless they are unchanged, and names the cell that fails."""

import json
from collections.abc import Sequence
from concurrent.futures import Future, as_completed
from pathlib import Path

from nbclient.exceptions import DeadKernelError
from papermill import PapermillExecutionError
from tqdm import tqdm

from litreview.build.kernels import Kernels
from litreview.build.plan import Job
from litreview.export.chapters import Chapter, read_chapter
from litreview.export.draft import Draft
from litreview.schema import InputError

# The comparison writes every paper's row in four formats, so it starts first.
LONGEST = "compare"


def _failure(job: Job, error: PapermillExecutionError, executed: Path, out: Path) -> InputError:
    """Names the notebook and cell, and keeps the failed run where the user can open it."""
    kept = executed.replace(out / "cache" / "failed.ipynb")
    cells = json.loads(job.notebook.read_text(encoding="utf-8"))["cells"]
    sources = ["".join(cell["source"]) for cell in cells]
    number = sources.index(error.source) + 1 if error.source in sources else error.cell_index + 1
    first_line = error.source.strip().partition("\n")[0]
    area = f' for area "{job.parameters["area"]}"' if job.parameters.get("area") else ""
    return InputError(
        f"{job.notebook}, cell {number} ({first_line}){area}",
        error.evalue if error.ename == "InputError" else f"{error.ename}: {error.evalue}",
        f"The failed run is in {kept}. The previous outputs are unchanged.",
    )


class Runs:
    """The notebooks of one build, which run while the caller does other work."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._running: dict[str, tuple[Job, Future[None]]] = {}

    def _path(self, job: Job) -> Path:
        return self._draft.folder / job.output

    def start(self, jobs: Sequence[Job], kernels: Kernels, progress: tqdm) -> None:
        for job in sorted(jobs, key=lambda job: job.name != LONGEST):
            if (key := job.key()) and self._draft.take_over([job.output, *job.tables], key):
                progress.update()
            else:
                future = kernels.submit(job.notebook, self._path(job), job.parameters)
                future.add_done_callback(lambda done: done.cancelled() or progress.update())
                self._running[job.name] = job, future

    def wait(self, but: str = "") -> None:
        """Until they have run. The first that fails ends the build."""
        jobs = {future: job for job, future in self._running.values() if job.name != but}
        for future in as_completed(jobs):
            self._finish(jobs[future])

    def is_running(self, name: str) -> bool:
        return not self._running[name][1].done()

    def _finish(self, job: Job) -> None:
        try:
            self._running[job.name][1].result()
        except PapermillExecutionError as error:
            raise _failure(job, error, self._path(job), self._draft.published) from error
        except DeadKernelError as error:
            remedy = "It may have run out of memory. The previous outputs are unchanged."
            raise InputError(str(job.notebook), "its kernel died", remedy) from error

    def chapter(self, job: Job) -> Chapter:
        """Waits for the notebook."""
        if job.name in self._running:
            self._finish(job)
        name = "index" if job.name == "overview" else job.name
        return read_chapter(name, self._path(job), job.notebook.parent)
