"""Results that hold the command line's text and the keys of its JSON."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from . import _native
from ._lazy import pd
from ._report import Report


class _Source(Protocol):
    def text(self) -> str: ...
    def fields(self) -> dict[str, Any]: ...


class _Copy:
    """What is left of a result after pickling."""

    def __init__(self, source: _Source) -> None:
        self._text, self._fields = source.text(), source.fields()

    def text(self) -> str:
        return self._text

    def fields(self) -> dict[str, Any]:
        return self._fields


class Result:
    """A result. It prints as on the command line, and the keys of its JSON are attributes."""

    def __init__(self, source: _Source) -> None:
        self._source = source

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self._source.fields()

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return dict(self._fields)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or name not in self._fields:
                raise AttributeError(f"this {type(self).__name__} has no `{name}`")
            return self._fields[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return self._source.text().rstrip("\n")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (_Copy(self._source),)


class Mode(Result):
    """The posterior mode: `mode` holds the values by name."""

    mode: dict[str, float]
    log_density: float

    def __init__(self, source: _Source, labels: list[str]) -> None:
        super().__init__(source)
        self._labels = labels

    def summary(self) -> pd.Series[float]:
        """The values by label, such as `a[oak]`."""
        return pd.Series(list(self.mode.values()), self._labels, name="mode")

    def __reduce__(self) -> tuple[Any, ...]:
        return Mode, (_Copy(self._source), self._labels)


class Independence(Result):
    """Whether two sets of variables are independent. It is true if they are."""

    independent: bool

    def __bool__(self) -> bool:
        return self.independent


class Answer(Result):
    """The answer to a query. The attributes after `marginals` exist if they were asked for."""

    log_evidence: float
    marginals: dict[str, dict[str, float]]
    prior: dict[str, dict[str, float]]
    probability: float
    joint: dict[str, Any]
    mpe: dict[str, Any]
    map: dict[str, Any]
    approximate: dict[str, Any]

    def __init__(self, network: _native.Network, answer: _native.Answer) -> None:
        self._source = self._answer = answer
        self._network = network
        self._fields = answer.fields()

    def report(self) -> Report:
        """The graph with these marginals, and their table."""
        return Report(*self._network.report(self._answer))

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (_Copy(self._source),)
