"""Sets the garbage collector of the processes that we own: a build, its kernels and its workers."""

import atexit
import gc


def collect_rarely() -> None:
    """They make millions of small objects, and keep their tables and models to the end.

    Young garbage is still collected while the processor's cache holds it.
    """
    gc.set_threshold(8000, 50, 100)
    atexit.register(gc.freeze)  # or Python looks through all of it once more as it exits
