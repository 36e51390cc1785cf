import os
import pickle
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.tasks.digests import Digests


@dataclass
class Sample:
    x: object


def digest(value):
    return Digests().of(value)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=8,
)


@given(VALUES, VALUES)
def test_values_have_one_digest_exactly_if_they_are_the_same(a, b):
    assert digest(a) == digest(pickle.loads(pickle.dumps(a)))
    assert (digest(a) == digest(b)) == (repr(a) == repr(b))


def test_storage_does_not_count():
    x = np.arange(12.0).reshape(3, 4)
    whole = pd.DataFrame(x, index=["007", "8", "9"], columns=list("abcd"))
    pieced = pd.concat([whole[name] for name in whole], axis=1)
    assert digest(whole) == digest(pieced) == digest(pickle.loads(pickle.dumps(pieced)))
    assert digest(x) == digest(np.asfortranarray(x)) == digest(np.repeat(x, 2, axis=1)[:, ::2])
    assert digest(np.array([np.nan])) == digest(-np.array([np.nan]))
    assert digest([x, x]) == digest([x, x.copy()])


def test_every_part_of_a_frame_counts():
    frame = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]}, index=["p", "q"])
    variants = [
        frame,
        frame.rename(index={"p": "r"}),
        frame.rename(columns={"a": "c"}),
        frame.assign(a=[1.0, np.nextafter(2, 3)]),
        frame.astype(int),
        frame.assign(b=["3", "4"]),
        frame.assign(b=["3", "5"]),
        frame[::-1],
    ]
    assert len({digest(Sample(variant)) for variant in variants}) == len(variants)


def test_a_path_stands_for_its_content(tmp_path):
    for name, content in {"a": "x", "b": "x", "c": "y"}.items():
        (tmp_path / name).write_text(content)
    assert digest(tmp_path / "a") == digest(tmp_path / "b") != digest(tmp_path / "c")


def test_another_process_finds_the_same_digest():
    code = "from crlmrad.tasks.digests import *; print(Digests().of([set('abcdef'), len]))"
    environment = os.environ | {"PYTHONHASHSEED": "5"}
    other = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert other.strip() == digest([set("abcdef"), len])


def test_a_function_whose_name_says_nothing_is_refused():
    with pytest.raises(TypeError, match="define it in a module"):
        digest(lambda: 1)
