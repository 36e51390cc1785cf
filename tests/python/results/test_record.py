import json

from crlmrad.results.record import write_record
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.stopwatch import Stopwatch


def test_no_folder_and_no_name_reaches_run_json_but_other_text_does(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/jdoe")
    places = [
        "/home/jdoe",
        "/home/jdoe/study/images.csv",
        "/Volumes/Ward 7/Meier_Anna.xlsx",
        "/scans/meier_anna",
        str(tmp_path),
        "Read from /home/jdoe/study.",
    ]
    kept = {"title": "Risk / benefit", "labels": ["/mL", "/", "ng/mL", "1/2/3"], "seed": 1}
    record = {"settings": {"cohorts": {"ours": {"files": tuple(places)}}, **kept}}
    write_record(record, tmp_path, Stopwatch(), Runner(tmp_path / "cache"))

    text = (tmp_path / "run.json").read_text()
    assert not [word for word in ("jdoe", "eier", "Ward", str(tmp_path.parent)) if word in text]
    assert "images.csv" in text
    assert json.loads(text)["settings"].items() >= kept.items()
