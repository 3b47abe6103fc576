"""Make random numbers repeat: Python's, numpy's global ones, and those of an unseeded `default_rng()`."""

import pickle
import random
import traceback
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from reportgen.kernels.python.imports import is_a, replaced

_SCRIPT_LINES = {
    "random": "random.seed({})",
    "numpy": "np.random.seed({})",
    "default_rng": """import traceback
_new_rng, _rng = np.random.default_rng, np.random.default_rng({})
def _default_rng(seed=None):  # one stream for every unseeded call, except those of scipy.stats as it loads
    callers = [frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None)]
    return _rng if seed is None and "scipy.stats" not in callers else _new_rng(seed)
np.random.default_rng = _default_rng""",
}
_RESTART_LINES = _SCRIPT_LINES | {
    "default_rng": "_rng.bit_generator.state = _new_rng({}).bit_generator.state"
}


class Seeds:
    def __init__(self, seed: int, cleanup: ExitStack) -> None:
        self._seed = seed % 2**32
        self._cleanup = cleanup
        self._sources: dict[str, Any] = {}
        self._fresh: dict[str, Any] = {}  # the state of each just after seeding
        self._drawn: set[str] = set()
        self._has_ended = False
        cleanup.callback(setattr, self, "_has_ended", True)
        self._seed_module("random", random)

    def seed_numpy(self, module: Any) -> None:
        # Every unseeded default_rng() is one and the same generator.
        new = module.default_rng
        shared = new(self._seed)

        def default_rng(seed: Any = None) -> Any:
            if self._has_ended:  # a library imported this function, and serves a later document now
                return module.default_rng(seed)
            return shared if seed is None and not _scipy_is_loading() else new(seed)

        self._cleanup.enter_context(replaced(module, "default_rng", default_rng))
        self._seed_module("numpy", module)
        self._watch("default_rng", shared)

    @contextmanager
    def kept(self, variables: Iterable[object]) -> Iterator[None]:
        """Put back the global states, and those of the generators among `variables`."""
        states = {name: _state(source) for name, source in self._sources.items()}
        own = [(item, _state(item)) for item in _with_contents(variables) if _is_generator(item)]
        try:
            yield
        finally:
            self._note_draws()
            for name, source in self._sources.items():  # numpy may have loaded inside the block
                _restore(source, states.get(name, self._fresh[name]))
            for generator, state in own:
                _restore(generator, state)

    def restart(self, seed: int, forget: bool) -> list[str]:
        """Go on from another seed. Returns the lines that do so in a script.

        With `forget`, a script needs none: it starts from here, and has no trace of the draws so far.
        """
        self._note_draws()
        for name, source in self._sources.items():
            if name == "default_rng":
                _restore(source, type(source.bit_generator)(seed).state)
            else:
                source.seed(seed)
            self._watch(name, source)
        if forget:
            self._seed, self._drawn = seed, set()
            return []
        self._drawn.update(self._sources)
        return [line.format(seed) for name, line in _RESTART_LINES.items() if name in self._sources]

    def script_lines(self) -> list[str]:
        """Seeds for just the sources that were drawn from. They need `random` and `np` imported."""
        self._note_draws()
        return [line.format(self._seed) for name, line in _SCRIPT_LINES.items() if name in self._drawn]

    def _seed_module(self, name: str, module: Any) -> None:
        self._cleanup.callback(_restore, module, _state(module))
        module.seed(self._seed)
        self._watch(name, module)

    def _watch(self, name: str, source: Any) -> None:
        self._sources[name], self._fresh[name] = source, _state(source)

    def _note_draws(self) -> None:
        for name, source in self._sources.items():
            has_children = name == "default_rng" and source.bit_generator.seed_seq.n_children_spawned
            if has_children or pickle.dumps(_state(source)) != pickle.dumps(self._fresh[name]):
                self._drawn.add(name)


def _scipy_is_loading() -> bool:
    """Whether scipy.stats is being imported.

    It draws random numbers then, which must not shift the author's.
    """
    return any(frame.f_globals.get("__name__") == "scipy.stats" for frame, _ in traceback.walk_stack(None))


def _is_generator(item: object) -> bool:
    return type(item) is random.Random or is_a(item, "numpy.random", "Generator", "RandomState")


def _state(source: Any) -> Any:
    if hasattr(source, "getstate"):
        return source.getstate()
    return source.get_state(legacy=False) if hasattr(source, "get_state") else source.bit_generator.state


def _restore(source: Any, state: Any) -> None:
    if hasattr(source, "setstate"):
        source.setstate(state)
    elif hasattr(source, "set_state"):
        source.set_state(state)
    else:
        source.bit_generator.state = state


def _with_contents(variables: Iterable[Any]) -> Iterator[Any]:
    """Each variable, and the items of a short list or dict, such as `rng.spawn(4)` gives."""
    for variable in variables:
        yield variable
        if type(variable) in (list, tuple, dict) and len(variable) <= 100:
            yield from variable.values() if isinstance(variable, dict) else variable
