import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from crlmrad import rbridge
from crlmrad.errors import InputError

ODD_NAMES = ["wavelet-HHH_glcm_Idn", "größe (µm)", "a`b", 'stop("run")', "1", "NA"]


def test_a_frame_comes_back_as_it_went():
    frame = pd.DataFrame(
        {
            "text": ["NA", None, "é"],
            "flag": [True, False, True],
            "maybe": pd.array([True, None, False]),
            "number": [0.1 + 0.2, np.nan, -np.inf],
        }
    )
    pd.testing.assert_frame_equal(rbridge.call("identity", x=frame), frame, check_exact=True)
    assert rbridge.call("identity", x=frame[:0]).shape == (0, 4)


def test_a_numeric_table_keeps_its_names_and_layout():
    frame = pd.DataFrame(np.arange(18.0).reshape(3, 6), columns=ODD_NAMES)
    pd.testing.assert_frame_equal(rbridge.call("identity", x=frame), frame)


def test_bad_input_is_an_input_error_and_r_says_nothing(capfd, caplog):
    with pytest.raises(InputError, match="must hold numbers in `site`"):
        rbridge.call("prune_features", data=pd.DataFrame({"site": ["a", "b"]}))
    with pytest.raises(RuntimeError, match="no_such_function"):
        rbridge.call("no_such_function")
    rbridge.call("print", x=1.0)
    rbridge.call("message", text="chatter")
    rbridge.call("sqrt", x=-1.0)
    assert capfd.readouterr() == ("", "")
    assert not caplog.records


def test_threads_and_spawned_workers_get_their_own_answers():
    with ThreadPoolExecutor(4) as threads:
        answers = [threads.submit(rbridge.call, "sqrt", x=n**2) for n in range(20)]
    assert [answer.result().iloc[0, 0] for answer in answers] == list(range(20))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as workers:
        answers = [workers.submit(rbridge.call, "sqrt", x=n**2) for n in range(4)]
    assert [answer.result().iloc[0, 0] for answer in answers] == list(range(4))


def test_ctrl_c_during_a_call_is_not_lost(tmp_path):
    script = tmp_path / "interrupt.R"
    script.write_text("tools::pskill(Sys.getpid(), tools::SIGINT); cat('x', file = stderr()); 1")
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            rbridge.call("source", file=str(script))
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, previous)
    assert rbridge.call("sqrt", x=4).iloc[0, 0] == 2


def test_versions_name_r_and_its_packages():
    versions = rbridge.r_versions()
    assert all(versions[name][0].isdigit() for name in ("R", "survival", "survminer", "pROC"))
