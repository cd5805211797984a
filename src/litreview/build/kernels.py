"""Runs notebooks on a few kernels that are reused, and wiped in between.

Starting a kernel and importing pandas costs more than running most of our notebooks.
"""

import logging
import os
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Empty
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any, Self

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

_QUIET = logging.getLogger("litreview.kernels")
_QUIET.addHandler(logging.NullHandler())
_QUIET.propagate = False

# Besides variables, a notebook may change the folder and the settings of pandas and matplotlib.
_WIPE = """
import os, sys, warnings
os.chdir({folder!r})
with warnings.catch_warnings(action="ignore"):
    if "pandas" in sys.modules:
        sys.modules["pandas"].reset_option("^display")
    if "matplotlib" in sys.modules:
        import matplotlib
        original = matplotlib.rcParamsOrig
        matplotlib.rcParams.update({{k: original[k] for k in original if k != "backend"}})
get_ipython().reset(new_session=True)
__import__("gc").freeze()  # or every later reset walks through all the imported modules again
"""
_WARM_UP = """
__import__("litreview.workspace.garbage").workspace.garbage.collect_rarely()
__import__("litreview.workspace.opening")
"""


class _Kernel:
    def __init__(self, sockets: Path, folder: Path, environment: Mapping[str, str]) -> None:
        self.folder = folder
        # With no kernel folders, "python3" can only be this interpreter.
        self.manager = AsyncKernelManager(
            kernel_name="python3",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=f"{sockets}.json",
            log=_QUIET,
            **({"transport": "ipc", "ip": str(sockets)} if os.name == "posix" else {}),
        )
        run_sync(self.manager.start_kernel)(
            cwd=str(folder),
            env={**os.environ, **environment},
            extra_arguments=["--HistoryManager.enabled=False"],
            stdout=DEVNULL,
            stderr=DEVNULL,
        )
        self.client = self.manager.client()
        self.client.allow_stdin = False
        self.connected = self.used = self.finished = False

    def connect(self) -> None:
        if not self.connected:
            run_sync(self._connect)()
            self.connected = True

    def prepare(self) -> None:
        self.connect()
        if self.used:
            run_sync(self._wipe)()
        self.used = True

    async def _wipe(self) -> None:
        request = self.client.execute(_WIPE.format(folder=str(self.folder)), silent=True)
        reply = await self._reply_to(request)
        if reply["status"] != "ok":
            raise OSError(f"could not reset the kernel: {reply.get('evalue')}")

    async def _reply_to(self, request: str) -> dict[str, Any]:
        """The client's own wait does not notice a killed kernel, and would hold up Ctrl-C."""
        while await self.manager.is_alive():
            with suppress(Empty):
                message = await self.client.get_shell_msg(timeout=0.2)
                if message["parent_header"].get("msg_id") == request:
                    return message["content"]
        return {"status": "dead", "evalue": "it has died"}

    async def _connect(self) -> None:
        self.client.start_channels(hb=False)
        await self.client.wait_for_ready(timeout=120)
        self.client.execute(_WARM_UP, silent=True, stop_on_error=False)

    def kill(self) -> None:
        process = getattr(self.manager.provisioner, "process", None)
        if process is not None:
            process.kill()
            process.wait()


class Kernels:
    """A pool of kernels, each served by its own thread. Leaving the block kills them all."""

    def __init__(self, size: int, folder: Path, environment: Mapping[str, str]) -> None:
        self._size, self._folder = size, folder
        self._environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **environment}
        self._threads = ThreadPoolExecutor(size)
        self._kernels: dict[int, _Kernel] = {}
        self._starting = threading.Lock()
        self._closed = False
        self._sockets = TemporaryDirectory(prefix="lr")

    def __enter__(self) -> Self:
        """The kernels start at once, so that they are ready when the analysis is."""
        for _ in range(self._size):
            self._threads.submit(lambda: self._own_kernel().connect())
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def release_finished(self) -> None:
        """For when the last notebook has begun: every kernel holds its own copy of the review."""
        for kernel in list(self._kernels.values()):
            if kernel.finished:
                kernel.kill()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._closed = True
        for kernel in self._kernels.values():
            kernel.kill()
        self._threads.shutdown()
        for kernel in self._kernels.values():
            with suppress(RuntimeError):  # its thread's event loop may be closed by now
                kernel.client.stop_channels()
        self._kernels.clear()
        self._sockets.cleanup()

    def _own_kernel(self) -> _Kernel:
        thread = threading.get_ident()
        with self._starting:
            if self._closed:
                raise OSError("the build has stopped")
            if thread not in self._kernels:
                sockets = Path(self._sockets.name) / str(len(self._kernels))
                self._kernels[thread] = _Kernel(sockets, self._folder, self._environment)
        return self._kernels[thread]

    def _run(self, notebook: Path, output: Path, parameters: Mapping[str, Any]) -> None:
        from litreview.build.engine import execute  # the kernels need not wait for this import

        kernel = self._own_kernel()
        kernel.finished = False
        kernel.prepare()
        execute(kernel, notebook, output, parameters)
        kernel.finished = True

    def submit(self, notebook: Path, output: Path, parameters: Mapping[str, Any]) -> Future[None]:
        return self._threads.submit(self._run, notebook, output, parameters)
