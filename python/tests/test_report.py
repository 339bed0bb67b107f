"""A report as an object, and the package inside a busy interpreter."""

import doctest
import io
import json
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, assert_same

import mdl_fdr

FIGURES = ["evidence", "volcano", "forest", "histogram", "information"]


def draw(size, **options):
    return mdl_fdr.stats(z=np.random.default_rng(1).normal(scale=1.5, size=size), **options)


def test_it_survives_pickling_with_its_figures():
    estimate = pd.Series([0.1, np.nan, 9.0, -0.3, 1e-9], index=list("abcde"))
    report = mdl_fdr.stats(estimate=estimate, se=[1, 1, 0.1, 2, 1], fdr=0.2)
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(report))))
    assert_same(copy, report)
    assert (copy.summary, repr(copy)) == (report.summary, repr(report))
    assert [copy.figure(name) for name in FIGURES] == [report.figure(name) for name in FIGURES]


def test_a_pickle_of_format_1_opens_whole():
    stored = (ROOT / "tests" / "reference" / "stored" / "report_4e51e6f.pickle").read_bytes()

    class StateRecorder:
        def __setstate__(self, state):
            self.state = state

    class StateUnpickler(pickle.Unpickler):
        def find_class(self, module, name):
            return StateRecorder

    report, state = pickle.loads(stored), StateUnpickler(io.BytesIO(stored)).load().state
    text, labels, _ = state["report"]
    rows = json.loads(text)["rows"]
    assert not any(report.contrast)
    for name in rows[0].keys() - {"feature"}:
        found = getattr(report, name)
        np.testing.assert_array_equal(found, np.array([row[name] for row in rows], found.dtype))
    assert report.summary.theta == json.loads(text)["summary"]["theta"]
    assert report.figure("histogram") == state["drawn"]["histogram"]
    assert labels[2] in report.figure("volcano")


def test_a_pickle_of_a_later_format_is_refused():
    report = draw(20)
    state = report.__getstate__()
    with pytest.raises(ValueError, match="format version 3"):
        report.__setstate__(state | {"version": state["version"] + 1})


def test_labels_stay_text_and_keep_their_rows():
    labels = pd.Index(["<script>", 7157, "a&b"], name="feature")
    report = mdl_fdr.stats(p=pd.Series([0.5, 1e-9, 0.2], index=labels))
    assert repr(report).splitlines()[1].startswith("7157 ")
    assert "<script>" not in report._repr_html_() + report.figure()
    assert report.to_pandas(ranked=True).sort_values("feature").index[0] == 7157
    with pytest.raises(ValueError, match="read-only"):
        report.lfdr.sort()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_works_after_a_fork():
    before = draw(100_000)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for report in pool.map_async(draw, [100_000] * 2).get(timeout=120):
            np.testing.assert_array_equal(report.lfdr, before.lfdr)


def test_a_long_fit_frees_the_interpreter_and_stops_on_ctrl_c(request):
    # A shell starts a job in the background with Ctrl-C ignored, and Python leaves it so.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    x = np.random.default_rng(1).integers(0, 400, (4, 2_000_000))
    calling = threading.main_thread().ident

    def interrupt():
        # This thread sees the native call, and can act, only while that has let go of the GIL.
        while sys._current_frames()[calling].f_code.co_name != "counts":
            pass
        threading.Event().wait(0.3)
        signal.raise_signal(signal.SIGINT)

    finished = []
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        finished.append(mdl_fdr.counts(x[0], 400 + x[1], x[2], 400 + x[3], code="exact-mixture"))
    assert not finished and caught.traceback[-1].name == "counts"
    assert len(draw(20)) == 20


def test_numpy_is_all_that_it_needs():
    job = "print(mdl_fdr.compare([[1, 2, 4]], 'a a b'.split(), case='a', control='b'))"
    script = f"import sys; sys.modules['pandas'] = None; import mdl_fdr; {job}"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert b"1 tested" in run.stdout


def test_the_examples_run(monkeypatch, tmp_path):
    modules = [module for name, module in sys.modules.items() if name.startswith("mdl_fdr")]
    results = [doctest.testmod(module) for module in modules]
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    blocks = [block.split("```")[0] for block in page.split("```python")[1:]]
    exec("\n".join(blocks), {})  # noqa: S102
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 10 and len(blocks) == 2
