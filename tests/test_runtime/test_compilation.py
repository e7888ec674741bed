def test_only_the_first_run_says_why_it_waits(run_xitek, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    command = ("weather", "generate", "chartres", "--years", 1, "--lang", "fr")
    first, second = run_xitek(*command), run_xitek(*command)
    assert first.stdout == second.stdout != ""
    assert [run.stderr.count("Premier lancement") for run in (first, second)] == [1, 0]
