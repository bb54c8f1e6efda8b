"""Long work: cutting it into batches, and telling its caller how far it is."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


# The stage's name, the items done, and the share of the stage done if that is known.
Progress = Callable[[str, int, float | None], None]


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def silent(stage: str, done: int, share: float | None) -> None:
    """The progress of a caller that does not care."""
