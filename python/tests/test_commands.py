"""Each method against the command that it stands for."""

import pickle
import subprocess
import sys

import gibbous
import numpy as np
import pandas as pd
import pytest


def test_fit_is_the_commands(fit, files, command, same_json):
    arguments = ["fit", *files, "--seed", "1", "--draws", "1500"]
    assert same_json(fit, *arguments)
    assert str(fit) == command(*arguments).stdout.rstrip("\n")


def test_the_summary_has_the_figures_of_the_json(fit):
    row, figures = fit.summary(hpd=True).loc["a[oak]"], fit.to_dict()["summary"]["a[2]"]
    for name in ["mean", "sd", "median", "mcse_mean", "ess_bulk", "ess_tail", "rhat"]:
        assert row[name] == figures[name]
    assert [row.lower, row.upper] == list(figures["interval"])
    assert row.hpd == [tuple(piece) for piece in figures["hpd"]]
    assert fit.summary(prob=0.5).loc["a[oak]", "lower"] > row.lower
    assert fit.summary(derive={"up": "b > 0"}).loc["up", "mean"] == 1


def test_draws_have_the_nodes_shape():
    text = "model { for (i in 1:2) { for (j in 1:3) { B[i,j] ~ dnorm(10 * i + j, 1e6) } } }"
    draws = gibbous.Model(text).fit(seed=1, chains=3, draws=2000).draws
    assert draws["B"].shape == (3, 2000, 2, 3)
    np.testing.assert_allclose(draws["B"][2, 7], [[11, 12, 13], [21, 22, 23]], atol=0.01)
    assert np.array_equal(draws["B[2,1]"], draws["B"][:, :, 1, 0])
    assert draws.to_frame().loc[(3, 8), "B[1,3]"] == draws["B"][2, 7, 0, 2]
    with pytest.raises(KeyError, match="the draws hold B"):
        draws["C"]


def test_explain_and_mode(model, files, same_json):
    assert same_json(model.explain(), "explain", *files)
    mode = model.mode()
    assert same_json(mode, "mode", *files)
    assert mode.summary()["a[oak]"] == mode.mode["a[2]"]


def test_predict(model, fit, files, same_json):
    prediction = fit.predict(stat={"top": "max(y)"})
    options = ["--seed", "1", "--draws", "1500", "--stat", "top=max(y)"]
    with_regions = model.predict(stat="top=max(y)", seed=1, draws=1500, hpd=True)
    assert same_json(with_regions, "predict", *files, *options)
    assert prediction.draws == with_regions.draws
    new = fit.predict(new=pd.DataFrame({"species": ["pine"], "x": [10.0]}))
    assert new.summary()["mean"].item() == pytest.approx(23, abs=1)
    assert fit.predict(prior=True).summary()["sd"].min() > 5


def test_compare(model, fit, trees):
    flat = gibbous.Model(model.text.replace("b * x[i]", "0 * b * x[i]"), trees, set={"N": 24})
    of_models = gibbous.compare({"slope": model, "flat": flat}, seed=1, draws=1500).summary()
    of_both = gibbous.compare({"slope": fit, "flat": flat}, seed=1, draws=1500)
    pd.testing.assert_frame_equal(of_models, pickle.loads(pickle.dumps(of_both)).summary())
    assert of_models.loc["slope", "probability"] > 0.999


@pytest.mark.filterwarnings("ignore:without a --truth")
def test_study_and_its_parts(model, files, same_json, tmp_path):
    options = {"truth": {"b": 2}, "estimator": {"average": "mean(y)"}, "replicates": 8, "seed": 3}
    study = model.study(**options)
    words = ["--truth", "b=2", "--estimator", "average=mean(y)", "--replicates", "8", "--seed", "3"]
    assert same_json(study, "study", *files, *words)
    assert list(study.summary().index) == ["b", "average"]
    model.study(**options, part=range(3)).save(tmp_path / "first")
    parts = [model.study(**options, part=range(3, 8)), tmp_path / "first"]
    assert gibbous.Study.merge(parts).to_dict() == study.to_dict()


def test_extend_merge_and_files(model, fit, tmp_path):
    with pytest.warns(gibbous.ConvergenceWarning):
        short = model.fit(seed=1, draws=20)
    assert short.extend(draws=1500).draws == fit.draws
    assert short.extend(min_ess=500).converged
    parts = [model.fit(seed=1, draws=1500, chain=chain) for chain in (4, 2, 1, 3)]
    assert gibbous.Fit.merge(parts).draws == fit.draws
    fit.save(tmp_path / "run.fit")
    assert gibbous.Fit.load(tmp_path / "run.fit").to_dict() == fit.to_dict()
    fit.draws.write(tmp_path / "draws.csv")
    read = gibbous.Draws.read(tmp_path / "draws.csv")
    assert np.array_equal(read.summary(), fit.summary())


def test_inits_and_checkpoints(model, tmp_path):
    options = {"seed": 1, "draws": 1500, "chains": 2, "checkpoint": tmp_path / "run.fit"}
    first = model.fit(inits=[{"b": 0}, {"b": 5}], **options)
    assert gibbous.Fit.load(tmp_path / "run.fit").draws == first.draws
    with pytest.raises(gibbous.DataError, match="differs from this one in --inits"):
        model.fit(inits={"b": 0}, **options)


def test_a_models_graph(model):
    assert model.independent("b", "tau")
    assert not model.independent("b", "tau", given="y")
    assert "tau" in model.blanket("b")


def test_pickles(model, fit):
    assert pickle.loads(pickle.dumps(model)).fit(seed=1, draws=1500).draws == fit.draws
    assert pickle.loads(pickle.dumps(fit)).to_dict() == fit.to_dict()
    assert pickle.loads(pickle.dumps(model.mode())).summary().equals(model.mode().summary())


def test_notebooks_and_reports_keep_labels_as_text(model, trees, tmp_path):
    odd = trees.replace({"oak": "<script>oak"})
    fit = gibbous.Model(model.text, odd, set={"N": 24}).fit(seed=1)
    shown = fit._repr_html_()
    assert "a[&lt;script&gt;oak]" in shown and "<img" in shown and "<script" not in shown
    report = fit.report(plot="b")
    assert report.plots["trace:b"]._repr_svg_().startswith("<svg")
    report.save(tmp_path / "fit.html")
    assert (tmp_path / "fit.html").read_text(encoding="utf-8") == report.html


def test_importing_loads_no_large_package():
    code = "import sys, gibbous; print({'numpy', 'pandas', 'polars', 'arviz'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_commands_exit_status(command):
    assert command("--version").stdout.split() == ["gibbous", gibbous.__version__]
    assert [command("fit").returncode, command("fit", "absent.bug").returncode] == [2, 1]
