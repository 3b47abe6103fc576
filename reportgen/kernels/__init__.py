"""Run a chunk and return records. A kernel knows no statistics and no output format."""

from reportgen.kernels.kernel import Kernel
from reportgen.kernels.python.kernel import PythonKernel
from reportgen.kernels.r.kernel import RKernel
from reportgen.report import Language

__all__ = ["Kernel", "PythonKernel", "RKernel", "start", "warm_up"]


def start(language: Language, *, seed: int, digits: int) -> Kernel:
    """A fresh kernel whose code runs in the current directory. Use it in a `with` statement."""
    return RKernel(seed, digits) if language == "r" else PythonKernel(seed, digits)


def warm_up() -> None:
    """Load matplotlib and draw once, so that no process forked from this one has to."""
    from reportgen.kernels.python.pyplot import draw_sample

    draw_sample()
