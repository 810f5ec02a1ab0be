"""Drives `titled pick` in tmux."""

from harness import assistant


def selected(screen):
    return next(line for line in screen.splitlines() if "▌" in line)


def test_type_to_search_and_enter_to_resume(add, agents, terminal, home):
    (home / "shop").mkdir()
    add("wanted", "Réparer le panier", app="codex", cwd=str(home / "shop"))
    add("other", name="Something else", app="codex")
    terminal.start("titled pick").wait("Something else", "shop")
    terminal.type("zzz")
    terminal.wait("No session matches")
    # Typed ahead, with no pause for the screen.
    terminal.press("Enter", "C-u", *"epx", "BSpace", "Home", "r", "End", *"ar", "Enter", "C-u")
    terminal.wait("codex resume wanted in shop", "exit 7")


def test_rename_in_place_cancel_and_undo(client, add, terminal):
    add("s", name="Old name")
    add("first", name="Bystander")
    terminal.start("titled pick").wait("Old name")
    terminal.press("Down", "C-r")
    terminal.wait("Esc cancel")
    terminal.press("BSpace", "Enter")
    terminal.wait("visible")
    terminal.type("[red]New[/] 名前")
    terminal.press("Up")
    assert "New[/] 名前" in selected(terminal.wait("名前"))
    terminal.press("Enter")
    terminal.wait("Esc quit", "▌ [red]New[/] 名前")
    assert (client.title("s"), client.title("first")) == ("[red]New[/] 名前", "Bystander")

    terminal.press("F2")
    terminal.wait("Esc cancel")
    terminal.press("x", "Escape")
    terminal.wait("Esc quit", "▌ [red]New")
    terminal.press("C-z")
    terminal.wait("▌ Old name")
    terminal.press("Escape")
    terminal.wait("exit 0")


def test_sessions_can_be_told_apart(client, add, terminal):
    automatic = add("automatic", "Plot weekly churn")["title"]
    add("01234567-aaaa", name="Twin")
    add("01234567-bbbb", name="Twin")
    client.call("session/open", sessionId="blank")
    add("fork", "Try it by cohort", name="Variant", parentSessionId="automatic")
    client.append("fork", assistant("Here is the cohort plot"))
    terminal.start("titled pick", size=(80, 30)).wait(
        "Twin 01234567-a",
        "Twin 01234567-b",
        "New conversation",
        "↳ Variant",
        f"fork of {automatic}",
        "First prompt: Plot weekly churn",
        "Latest prompt: Try it by cohort",
        "Latest reply: Here is the cohort plot",
    )
    lines = terminal.screen(colours=True).splitlines()
    assert any(f"\x1b[2m{automatic}" in line for line in lines)
    assert all("\x1b[2m" not in line.partition("Twin")[0] for line in lines if "Twin" in line)


def test_it_follows_other_clients_and_outlives_the_daemon(titled, client, add, terminal):
    terminal.start("titled pick").wait("No sessions yet")
    add("s", name="Before")
    terminal.wait("▌ Before")
    client.rename("s", "After")
    add("newer", name="Newer")
    terminal.wait("▌ After", "Newer")
    titled("daemon", "stop")
    terminal.press("Enter")
    terminal.wait("names no app")
    terminal.press("Up")
    terminal.wait("▌ Newer")


def test_it_scrolls_past_the_first_page_and_prints_the_choice(client, terminal):
    for number in range(130):
        client.call("session/open", sessionId=f"s{number:03}")
    terminal.start('id=$(titled pick --print); echo "chose $id"', size=(40, 16)).wait("100+")
    terminal.press(*["PageDown"] * 30, "Up")
    terminal.wait("▌ New conversation s001")
    terminal.press("Enter")
    terminal.wait("chose s001")


def test_without_a_terminal_it_points_to_ls(titled):
    assert "titled ls" in titled("pick", status=1).stderr
