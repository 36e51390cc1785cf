import pytest

from crlmrad import InputError
from crlmrad.extraction import case_tasks
from crlmrad.tasks.runner import Runner
from tasks.small_tasks import Case, read


@pytest.mark.parametrize("tick_ns", [0, 10**12], ids=["old files", "new files"])
@pytest.mark.parametrize("patient", ["A", "B"], ids=["while it is read", "before its turn"])
def test_a_mask_that_changes_is_not_cached_under_its_old_digest(
    tmp_path, monkeypatch, patient, tick_ns
):
    monkeypatch.setattr(case_tasks, "CLOCK_TICK_NS", tick_ns)
    cases, edit = [Case(name, (tmp_path / name,)) for name in "AB"], tmp_path / "edit"
    for case in cases:
        case.files[0].write_text("as drawn")
    edit.write_text(str(tmp_path / patient))
    with Runner(tmp_path / "cache", jobs=1) as runner:
        with pytest.raises(InputError, match=f"{patient}: a scan or mask changed during the run"):
            case_tasks.map_cases(runner, "", read, cases, str(edit))
        edit.unlink()
        (tmp_path / patient).write_text("as drawn")
        assert case_tasks.map_cases(runner, "", read, cases, str(edit)) == ["as drawn"] * 2
