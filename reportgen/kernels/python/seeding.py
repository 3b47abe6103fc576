"""Make random numbers repeat: Python's, numpy's global ones, and those of an unseeded `default_rng()`."""

import pickle
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from reportgen.kernels.python.imports import replaced

# Seeding new generators from the global one leaves a single state to save and restore.
_SEED_GENERATORS = """np.random.default_rng = lambda seed=None, new=np.random.default_rng: new(
    np.random.randint(2**31) if seed is None else seed
)"""


class Seeds:
    def __init__(self, seed: int, cleanup: ExitStack) -> None:
        self._seed = seed % 2**32
        self._cleanup = cleanup
        self._fresh: dict[str, bytes] = {}  # each module's state just after seeding
        self._drawn: set[str] = set()
        cleanup.callback(random.setstate, random.getstate())
        random.seed(self._seed)
        self._fresh["random"] = _state("random")

    def seed_numpy(self, module: Any) -> None:
        new = module.default_rng

        def default_rng(seed: Any = None) -> Any:
            if seed is None:
                self._drawn.add("default_rng")
                seed = module.randint(2**31)
            return new(seed)

        self._cleanup.enter_context(replaced(module, "default_rng", default_rng))
        self._cleanup.callback(module.set_state, module.get_state())
        module.seed(self._seed)
        self._fresh["numpy.random"] = _state("numpy.random")

    @contextmanager
    def kept(self, variables: Iterable[object]) -> Iterator[None]:
        """Put back the global states, and those of the generators among `variables`."""
        numpy_random = sys.modules.get("numpy.random")
        with ExitStack() as restore:
            restore.callback(random.setstate, random.getstate())
            if numpy_random:
                restore.callback(numpy_random.set_state, numpy_random.get_state())
            for item in _with_contents(variables):
                if type(item) is random.Random:
                    restore.callback(item.setstate, item.getstate())
                elif numpy_random and isinstance(item, numpy_random.RandomState):
                    restore.callback(item.set_state, item.get_state(legacy=False))
                elif numpy_random and isinstance(item, numpy_random.Generator):
                    restore.callback(setattr, item.bit_generator, "state", item.bit_generator.state)
            yield
            self._note_draws()
        if not numpy_random and "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed(self._seed)

    def script_lines(self) -> list[str]:
        """Seeds for just the sources that were drawn from. They need `random` and `np` imported."""
        self._note_draws()
        lines = {
            "random": f"random.seed({self._seed})",
            "numpy.random": f"np.random.seed({self._seed})",
            "default_rng": _SEED_GENERATORS,
        }
        return [line for source, line in lines.items() if source in self._drawn]

    def _note_draws(self) -> None:
        self._drawn.update(name for name, fresh in self._fresh.items() if _state(name) != fresh)


def _state(name: str) -> bytes:
    return pickle.dumps(random.getstate() if name == "random" else sys.modules[name].get_state())


def _with_contents(variables: Iterable[Any]) -> Iterator[Any]:
    """Each variable, and the items of a short list or dict, such as `rng.spawn(4)` gives."""
    for variable in variables:
        yield variable
        if type(variable) in (list, tuple, dict) and len(variable) <= 100:
            yield from variable.values() if isinstance(variable, dict) else variable
