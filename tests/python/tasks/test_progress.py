from crlmrad.tasks import progress


def test_brief_work_shows_no_bar(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_SHOWN_AFTER_S", 3600)
    with progress.progress_bar("Fitting", 2) as bar:
        bar.update(2)
    assert capsys.readouterr().err == ""


def test_a_log_gets_a_few_whole_lines(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_SHOWN_AFTER_S", 0)
    monkeypatch.setattr(progress, "_LOG_INTERVAL_S", 3600)
    with progress.progress_bar("Fitting", 100) as bar:
        for _ in range(100):
            bar.update(1)
            bar.refresh()
    lines = capsys.readouterr().err.split("\n")
    assert [line.split(",")[0] for line in lines] == ["Fitting:   0%", "Fitting: 100%", ""]
