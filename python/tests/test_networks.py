import pickle

import gibbous
import numpy as np
import pandas as pd
import polars as pl
import pytest
from gibbous import Network, Node

ILL = Node("ill", [True, False], [0.01, 0.99])


@pytest.fixture
def folder(root):
    return root / "examples/networks"


def test_a_network_built_in_code():
    test = Node("test", ["+", "-", "?"], [[0.9, 0.1, 0], [0.05, 0.75, 0.2]], ["ill"])
    network = Network([test, ILL])
    assert network.query({"test": "+"}).marginals["ill"]["True"] == pytest.approx(2 / 13)
    assert network.query({"ill": False, "test": None}).marginals["test"]["?"] == pytest.approx(0.2)
    for empty in (np.nan, pd.NA):
        row = pd.Series({"ill": empty, "test": "+"})
        assert network.query(row).marginals == network.query({"test": "+"}).marginals
    assert network.table("test").loc[("False",), "-"] == 0.75
    with pytest.raises(gibbous.DataError, match=r"call for \(2, 3\)"):
        Network([ILL, test._replace(table=np.transpose(test.table))])
    with pytest.warns(gibbous.GibbousWarning, match="sums to 0.95"):
        Network([ILL, Node("test", ["+", "-"], [[0.9, 0.05], [0.1, 0.95]], ["ill"])])


def test_query_is_the_commands(bakery, folder, same_json):
    answer = bakery.query(
        {"loaf": "flat"},
        target="yeast",
        likelihood={"foam": np.array([0.8, 0.2])},
        do={"kitchen": "warm"},
        joint="oven",
        given="dough",
        event="crust == pale",
        mpe=True,
        map=["yeast", "oven"],
    )
    words = """-e loaf=flat -t yeast --likelihood foam=0.8,0.2 --do kitchen=warm --joint oven
        --given dough --event crust==pale --mpe --map yeast --map oven"""
    assert same_json(answer, "query", folder / "bakery.bif", *words.split())
    assert same_json(bakery.explain(), "explain", folder / "bakery.bif")


def test_estimates_and_refusals(bakery):
    exact = bakery.query().marginals["loaf"]["flat"]
    estimate = bakery.query(approximate=True, seed=1)
    error = estimate.approximate["marginals_mcse"]["loaf"]["flat"]
    assert estimate.marginals["loaf"]["flat"] == pytest.approx(exact, abs=5 * error)
    with pytest.warns(gibbous.ConvergenceWarning):
        bakery.query(approximate=True, draws=10)
    with pytest.raises(gibbous.DataError, match="cannot hold together"):
        bakery.query({"yeast": "stale", "foam": "yes"})
    with pytest.raises(gibbous.DataError, match="did you mean `loaf`"):
        bakery.query({"loag": "flat"})
    with pytest.raises(gibbous.DataError, match="memory"):
        bakery.with_max_memory(1).query()


def test_rows_in_every_form(bakery, folder):
    frame = pd.read_csv(folder / "batches.csv")
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    answers = bakery.query_rows(folder / "batches.csv")
    for rows in [frame, frame.astype("category"), records, pl.DataFrame(records)]:
        pd.testing.assert_frame_equal(bakery.query_rows(rows), answers)
    singly = [bakery.query(row).marginals["yeast"]["stale"] for row in records]
    np.testing.assert_allclose(answers["yeast=stale"], singly)
    assert list(bakery.query_rows([{}, {}])[".log_evidence"]) == pytest.approx([0, 0])
    assert list(bakery.query_rows(frame.iloc[[3, 1]]).index) == [3, 1]


def test_an_impossible_row_costs_no_other(bakery):
    with pytest.warns(gibbous.GibbousWarning, match="row 2 of the table is impossible"):
        answers = bakery.query_rows({"yeast": ["fresh", "stale"], "foam": ["yes", "yes"]})
    assert list(np.isfinite(answers[".log_evidence"])) == [True, False]


def test_learning_from_samples(bakery):
    cases = bakery.sample(4000)
    assert cases.equals(bakery.sample(4000, seed=cases.attrs["seed"]))
    start = Network.from_structure("[yeast][foam|yeast]", cases)
    learnt = start.learn(cases[["yeast", "foam"]], prior_count=0)
    share = (cases.foam[cases.yeast == "fresh"] == "yes").mean()
    assert learnt.table("foam").loc[("fresh",), "yes"] == pytest.approx(share)


def test_independence(bakery):
    assert bakery.independent("foam", "crust")
    assert bakery.independent("foam", "crust", numeric=True)
    assert bakery.independent("foam", "crust", given="loaf").path[0] == "foam"
    assert bakery.blanket("foam") == ["yeast"]


def test_copies_give_the_same_answers(bakery, folder, tmp_path):
    bakery.write(tmp_path / "copy.net")
    copies = [
        Network.read(tmp_path / "copy.net"),
        Network.parse(bakery.to_text("xdsl"), "xdsl"),
        Network(bakery.nodes.values()),
    ]
    for copy in copies:
        assert copy.query().marginals["loaf"] == pytest.approx(bakery.query().marginals["loaf"])
    doors = gibbous.Model(folder / "doors.bug", {"pick": 1, "opened": 3}).to_network()
    assert doors.query().marginals["prize"]["2"] == pytest.approx(2 / 3)
    markov = Network.parse("MARKOV 2 2 2 1 2 0 1 4 1 2 3 4", "uai")
    for network in [bakery, doors, markov]:
        assert pickle.loads(pickle.dumps(network)).query().to_dict() == network.query().to_dict()
    assert pickle.loads(pickle.dumps(doors.query())).marginals == doors.query().marginals


def test_a_notebook_shows_the_graph_and_the_marginals(bakery):
    assert "<img" in bakery._repr_html_() and "stale" in bakery._repr_html_()
    assert "graph" in bakery.query({"loaf": "flat"}).report().plots
