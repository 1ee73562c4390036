"""Bayesian and Markov networks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _data, _executor, _native, _summary
from ._arguments import DataLike, FilePath, Names, names, path
from ._errors import DataError, UsageError, distrust
from ._lazy import np, pd
from ._node import Node, network_of, nodes_of
from ._progress import Bar
from ._report import Report, images, paragraph
from ._results import Answer, Independence, Result

if TYPE_CHECKING:
    from concurrent.futures import Executor

States: TypeAlias = Mapping[Any, Any] | None
"""A state for each of some variables. None and NaN are no finding."""
Likelihoods: TypeAlias = Mapping[Any, Iterable[float]] | None

_ESTIMATE_DRAWS = 100_000


class Network:
    """A network of discrete variables. It keeps what it compiles, and threads may share it.

    Args:
        nodes: The nodes of a Bayesian network, in any order.
    """

    def __init__(self, nodes: Iterable[Node]) -> None:
        if isinstance(nodes, str):
            raise UsageError("Network takes nodes; for a file, use Network.read")
        self._native = network_of(nodes)

    @classmethod
    def _of(cls, native: _native.Network) -> Network:
        network = cls.__new__(cls)
        network._native = native
        return network

    @classmethod
    def read(cls, file: FilePath) -> Network:
        """Read BIF, XMLBIF, NET, XDSL, DNE or UAI; any other file is a BUGS model."""
        file = path(file)
        if _native.Network.is_network_file(file):
            return cls._of(_native.Network.read(file))
        return cls._of(_native.Model.read(file).network())

    @classmethod
    def parse(cls, text: str, format: str) -> Network:
        """Read text in the format with this extension, such as `bif`."""
        return cls._of(_native.Network.parse(text, format))

    @classmethod
    def from_structure(cls, structure: str, data: DataLike) -> Network:
        """Uniform tables to `learn` from: arcs such as `[a][b|a][c|a:b]`, states from `data`."""
        return cls._of(_native.Network.of_structure(structure, _data.table(data)))

    def write(self, file: FilePath) -> None:
        """Write `.bif`, `.net`, `.xdsl`, `.uai`, `.bug` or `.dot`."""
        self._native.write(path(file))

    def to_text(self, format: str = "bif") -> str:
        """What `write` puts in a file with this extension."""
        return self._native.to_text(format)

    def with_max_memory(self, size: float) -> Network:
        """The same network, refusing exact answers that take more bytes. The default is 2e9."""
        if not size > 0:
            raise UsageError(f"the memory limit is {size}, but must be above 0")
        return self._of(self._native.with_memory_limit(size))

    @property
    def states(self) -> dict[str, list[str]]:
        """Each variable's states."""
        return dict(self._native.states())

    @property
    def nodes(self) -> dict[str, Node]:
        """A copy of each node of a Bayesian network."""
        return nodes_of(self._native)

    def table(self, variable: str) -> pd.DataFrame:
        """A conditional table: a row for each state of the parents, a column for each state."""
        nodes = self.nodes
        node = nodes[variable]
        levels = [nodes[parent].states for parent in node.parents]
        index = pd.MultiIndex.from_product(levels, names=[*node.parents]) if levels else None
        rows = np.reshape(node.table, (-1, len(node.states)))
        return pd.DataFrame(rows, index, pd.Index(node.states, name=variable))

    def explain(self) -> Result:
        """The network's size, graph and cost of exact inference."""
        return Result(self._native.explain())

    def read_evidence(self, file: FilePath) -> dict[str, str]:
        """The findings of a UAI evidence file."""
        return dict(self._native.read_evidence(path(file)))

    def query(
        self,
        evidence: States = None,
        *,
        target: Names = None,
        likelihood: Likelihoods = None,
        do: States = None,
        joint: Names = None,
        given: Names = None,
        event: str | None = None,
        mpe: bool = False,
        map: Names = None,
        prior: bool = False,
        approximate: bool = False,
        draws: int = _ESTIMATE_DRAWS,
        seed: int | None = None,
    ) -> Answer:
        """Find what is probable, given the evidence.

        Args:
            evidence: Findings, such as `{"smoke": "yes"}`.
            target: The variables whose marginals are wanted. Without it, `joint`, `event` or
                `map`, all of them.
            likelihood: Soft evidence: how likely what was seen is under each state.
            do: Interventions, which cut a variable from its parents and set it.
            joint: The variables of a joint table.
            given: The variables on which that table is conditional.
            event: An event whose probability is wanted, such as `a == yes || b != no`.
            mpe: Whether to find the most probable states of all the variables together.
            map: Variables whose most probable states are wanted, with the others summed out.
            prior: Whether to give the marginals without the evidence too.
            approximate: Estimates marginals and events by importance sampling.
            draws: The weighted draws of an estimate.
            seed: Repeats an estimate.

        Raises:
            DataError: A name is unknown, the evidence is impossible, or the memory is too little.
        """
        request = {
            "evidence": _evidence(evidence, do, likelihood),
            "targets": names(target),
            "joint": names(joint),
            "given": names(given),
            "event": event,
            "mpe": mpe,
            "map": names(map),
            "prior": prior,
            "approximate": draws if approximate else None,
            "seed": seed,
        }
        answer = self._native.query(request)
        if doubt := answer.doubt():
            distrust(doubt)
        return Answer(self._native, answer)

    def query_rows(
        self,
        rows: DataLike,
        *,
        target: Names = None,
        evidence: States = None,
        do: States = None,
        ignore: Names = None,
        threads: int | None = None,
        executor: Executor | None = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """The marginals for each row of findings: `.log_evidence`, then `VARIABLE=STATE`.

        An impossible row gets minus infinity and NaN, with a warning.

        Args:
            rows: A frame, a dict of columns, a list of dicts or a file. Empty cells and absent
                columns are unobserved.
            target: The variables whose marginals are wanted; by default all.
            evidence: Findings that hold for every row.
            do: Interventions that hold for every row.
            ignore: Columns that are not variables.
            threads: The most threads; by default one for each core, or one in each task.
            executor: Runs shares of the rows as tasks, with the same results as here.
            progress: Whether to show how many of those are done.
        """
        table, parts = _data.table(rows), None
        request = {
            "evidence": _evidence(evidence, do),
            "targets": names(target),
            "ignore": names(ignore),
            "threads": threads,
        }
        if executor is not None:
            with Bar("tasks", progress) as bar:
                parts = _executor.rows(executor, self._native, table, request, bar)
        columns, values = self._native.query_rows(table, request, parts)
        cells = values.reshape(-1, len(columns))
        return pd.DataFrame(cells, _data.index_of(rows), pd.Index(columns), copy=False)

    def sample(
        self,
        draws: int = 1000,
        *,
        evidence: States = None,
        likelihood: Likelihoods = None,
        do: States = None,
        target: Names = None,
        seed: int | None = None,
    ) -> pd.DataFrame:
        """Independent cases given the evidence, as categories. `attrs["seed"]` repeats them."""
        known = _evidence(evidence, do, likelihood)
        request = {"draws": draws, "evidence": known, "targets": names(target), "seed": seed}
        columns, seed = self._native.sample(request)
        cases = pd.DataFrame(
            {
                name: pd.Categorical.from_codes(codes.astype(np.int64), pd.Index(states))
                for name, states, codes in columns
            }
        )
        cases.attrs["seed"] = seed
        return cases

    def learn(
        self,
        data: DataLike,
        *,
        prior_count: float | None = None,
        prior_sample_size: float | None = None,
        ignore: Names = None,
    ) -> Network:
        """A network with these arcs, and tables learnt from cases, which may have gaps.

        Args:
            data: The cases, in any form that `query_rows` takes.
            prior_count: Imagined cases in each cell; 1 by default, and 0 for maximum likelihood.
            prior_sample_size: Imagined cases in all, spread evenly over each table (BDeu).
            ignore: Columns that are not variables.
        """
        table = _data.table(data)
        return self._of(self._native.learn(table, names(ignore), prior_count, prior_sample_size))

    def independent(
        self, x: Names, y: Names, given: Names = None, *, numeric: bool = False
    ) -> Independence:
        """Whether `x` is independent of `y`: by the graph, or with `numeric` by the tables."""
        sets = names(x), names(y), names(given)
        if numeric:
            return Independence(self._native.numerically_independent(*sets))
        return Independence(self._native.graph().independent(*sets))

    def blanket(self, variable: str) -> list[str]:
        """A variable's Markov blanket."""
        return self._native.graph().markov_blanket(variable)

    def report(self) -> Report:
        """The graph with its marginals. See `Answer.report` for those given evidence."""
        return self.query().report()

    def __repr__(self) -> str:
        return f"<gibbous.Network of {len(self.states)} variables>"

    def _repr_html_(self) -> str:
        try:
            answer = self.query()
        except DataError as refusal:
            return paragraph(f"{self!r}\n{refusal}")
        marginals = answer.marginals.items()
        cells = {(name, state): p for name, own in marginals for state, p in own.items()}
        table = pd.Series(cells, name="probability").to_frame()
        return images(answer.report().plots.values()) + _summary.html(table)


def _pairs(states: States) -> list[tuple[str, str]]:
    if states is None:
        return []
    if not hasattr(states, "items"):
        raise UsageError(f"findings must be a dict of variables and states, not {states!r}")
    return [(str(name), str(state)) for name, state in states.items() if not _is_missing(state)]


def _is_missing(state: Any) -> bool:
    """A row of a frame has NaN or NA in its empty cells."""
    if state is None or isinstance(state, str | int):
        return state is None
    return pd.isna(state) is True


def _evidence(evidence: States, do: States, likelihood: Likelihoods = None) -> dict[str, Any]:
    request: dict[str, Any] = {"states": _pairs(evidence), "interventions": _pairs(do)}
    if likelihood is not None:
        if any(isinstance(weights, Mapping) for weights in likelihood.values()):
            raise UsageError("a likelihood is a list of numbers, in the order of the states")
        request["likelihoods"] = [(str(x), [*map(float, own)]) for x, own in likelihood.items()]
    return request
