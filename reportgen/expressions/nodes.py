"""The syntax tree, and the two ways to go through it."""

import math
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

T = TypeVar("T")

# Names that R predefines. A column of the same name hides one.
CONSTANTS: dict[str, float | bool] = {"pi": math.pi, "T": True, "F": False}


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class String:
    value: str


@dataclass(frozen=True)
class Logical:
    """TRUE, FALSE or, as None, NA."""

    value: bool | None


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Unary:
    op: str
    operand: "Node"


@dataclass(frozen=True)
class Binary:
    op: str
    left: "Node"
    right: "Node"


@dataclass(frozen=True)
class Call:
    function: str
    args: tuple["Node", ...] = ()
    keywords: tuple[tuple[str, "Node"], ...] = ()


@dataclass(frozen=True)
class Group:
    """Parentheses, which R keeps in column names."""

    inner: "Node"


Node: TypeAlias = Number | String | Logical | Name | Unary | Binary | Call | Group


def children(node: Node) -> Sequence[Node]:
    match node:
        case Unary(_, inner) | Group(inner):
            return [inner]
        case Binary(_, left, right):
            return [left, right]
        case Call(_, args, keywords):
            return [*args, *(value for _, value in keywords)]
    return []


def with_children(node: Node, parts: Sequence[Node]) -> Node:
    match node:
        case Unary(op, _):
            return Unary(op, *parts)
        case Group():
            return Group(*parts)
        case Binary(op, _, _):
            return Binary(op, *parts)
        case Call(function, args, keywords):
            named = zip((name for name, _ in keywords), parts[len(args) :], strict=True)
            return Call(function, tuple(parts[: len(args)]), tuple(named))
    return node


def ungrouped(node: Node) -> Node:
    while isinstance(node, Group):
        node = node.inner
    return node


def walk(node: Node, below: Callable[[Node], Sequence[Node]] = children) -> Iterator[Node]:
    """Every node, left to right, each after those below it.

    It does not recurse, since a sum of a thousand terms is a tree a thousand deep.
    """
    pending, order = [node], []
    while pending:
        order.append(pending.pop())
        pending += below(order[-1])
    return reversed(order)


def fold(
    node: Node, visit: Callable[[Node, list[T]], T], below: Callable[[Node], Sequence[Node]] = children
) -> T:
    """The result of `visit(node, results of the nodes below it)`, from the leaves up."""
    results: list[T] = []
    for each in walk(node, below):
        start = len(results) - len(below(each))
        results[start:] = [visit(each, results[start:])]
    return results[0]


def columns_in(node: Node, columns: Container[str] = ()) -> tuple[str, ...]:
    """The names that `node` reads. `pi`, `T` and `F` count only if they are among `columns`."""
    names = (each.name for each in walk(node) if isinstance(each, Name))
    return tuple(dict.fromkeys(name for name in names if name in columns or name not in CONSTANTS))
