"""How long work tells its caller where it is."""

from collections.abc import Callable

# The stage's name, the items done, and the share of the stage done if that is known.
Progress = Callable[[str, int, float | None], None]


def silent(stage: str, done: int, share: float | None) -> None:
    """The progress of a caller that does not care."""
