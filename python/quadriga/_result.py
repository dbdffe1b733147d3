from collections.abc import Callable
from typing import Any


class QuadrigaWarning(RuntimeWarning):
    """A call has missed its goal, where the program would exit 1, or has found something that the program warns of."""


class Result:
    """What a program would write and print: its attributes are the datasets, and then the keys of the summary.

    `status` names the outcome, and `notes` lists what was assumed or chosen. Where a dataset has the name of a key, as
    `triangles` has, the key is in `summary`.
    """

    def __init__(self, datasets: dict[str, Any], summary: dict[str, Any] | Callable[[], dict[str, Any]]) -> None:
        self.datasets = datasets
        self._summary = summary

    @property
    def summary(self) -> dict[str, Any]:
        """As the program's --json gives it, but with NaN and infinity in place of null."""
        if callable(self._summary):
            self._summary = self._summary()
        return self._summary

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name != "datasets":
            if name in self.datasets:
                return self.datasets[name]
            if name in self.summary:
                return self.summary[name]
        raise AttributeError(f"the result has no {name!r}")

    def __dir__(self) -> list[str]:
        return sorted({"datasets", "summary", *self.datasets, *self.summary})

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self.datasets, self.summary)

    def __repr__(self) -> str:
        return "\n".join(f"{name:<21} {_brief(value)}" for name, value in {**self.summary, **self.datasets}.items())


def _brief(value: Any) -> str:
    text = f"{type(value).__name__} of shape {tuple(value.shape)}" if getattr(value, "ndim", 0) else str(value)
    return text if len(text) <= 98 else text[:95] + "..."
