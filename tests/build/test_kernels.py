import nbformat
import psutil

from litreview.build.kernels import Kernels

WAITING = """import os, pathlib, time
pathlib.Path("{name}.pid").write_text(str(os.getpid()))
while not pathlib.Path("{until}").exists():
    time.sleep(0.02)"""


def test_a_finished_kernel_is_released_while_another_works_on(tmp_path):
    def submit(name, until):
        cell = nbformat.v4.new_code_cell(WAITING.format(name=name, until=until))
        nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / f"{name}.ipynb")
        return kernels.submit(tmp_path / f"{name}.ipynb", tmp_path / f"{name}.out.ipynb", {})

    with Kernels(2, tmp_path, {}) as kernels:
        long, short = submit("long", until="go"), submit("short", until="long.pid")
        short.result(timeout=60)
        kernels.release_finished()
        assert not psutil.pid_exists(int((tmp_path / "short.pid").read_text()))
        (tmp_path / "go").touch()
        long.result(timeout=60)
