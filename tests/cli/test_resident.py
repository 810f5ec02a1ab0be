def test_a_command_starts_the_daemon_and_stop_ends_it(titled):
    assert titled.json("daemon", "status", status=1) == [{"running": False}]
    titled.client().append("s", "Fix the login bug")
    assert titled("get", "s").stdout == "Fix the login bug\n"
    assert titled.json("daemon", "status")[0]["resident"]
    assert titled("daemon", "stop").stdout == "Stopped.\n"
    assert titled.sockets() == []
    assert titled("daemon", "stop").stdout == "Not running.\n"
    titled("get", "s", "--store", ":memory:", status=1)
