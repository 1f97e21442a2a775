"""Settings for a process that is wholly ours: a command, or one of its children."""

import gc
import os

THREAD_VARIABLES = (
    "OMP_THREAD_LIMIT",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def tune_process() -> None:
    """Call it before NumPy, OpenCV or Tesseract is imported."""
    # There is a process a core already, and a library's idle threads spin.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    # Pages are many small objects without cycles, which the collector would search over and over.
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
