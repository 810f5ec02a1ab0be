"""The VSIX in a real workbench. Starting one is slow, so each test is a short story."""

import os

import pytest
from playwright.sync_api import expect

from e2e.editors.hosts import SCREENSHOTS, appears, write_json
from harness import DEADLINE, TITLED, Daemon, eventually, user

pytestmark = pytest.mark.timeout(300)  # a busy machine starts a workbench slowly

DOCS_PICTURE = {"x": 0, "y": 0, "width": 960, "height": 300}  # for docs/images
DIM = "rgb(140, 140, 140)"
HOLD_IMPORT = '[ "$2" != --json ] || until [ -e ~/go ]; do sleep 0.1; done'
MARKUP = "$(bug) [run](command:workbench.action.quit) <img src=x> **b**"


def colour(vscode, title):
    """Empty if the row was redrawn meanwhile."""
    label = vscode.row(title).locator(".label-name")
    return label.evaluate("label => getComputedStyle(label).color")


def seen(locator):
    return locator.inner_text().replace("\u200b", "")


def test_browse_rename_regenerate_and_search(daemon, open_vscode):
    automatic, cart, certs, trip = map(daemon.title, ("login", "cart", "certs", "trip"))
    vscode = open_vscode()
    order = ["shop", automatic, "Checkout rewrite", cart, "infra", "Nightly backups", certs]
    expect(vscode.row("")).to_contain_text([*order, "No folder", trip])
    eventually(lambda: colour(vscode, automatic) == DIM)
    named = eventually(lambda: colour(vscode, "Checkout rewrite"))
    assert named == eventually(lambda: colour(vscode, "No folder")) != DIM

    vscode.run("titled: Search Sessions")
    expect(vscode.option(trip)).to_be_visible()
    vscode.page.screenshot(path=SCREENSHOTS / "vscode.png", clip=DOCS_PICTURE)
    vscode.page.keyboard.press("Escape")

    vscode.key(automatic, "F2", vscode.asks_for_a_name)
    vscode.enter("Rename Session", "Touch targets")
    expect(vscode.row("Touch targets")).to_be_visible()
    assert daemon.get("login")["source"] == {"kind": "user"}

    vscode.menu("Touch targets", "Regenerate Title", vscode.row(automatic).count)

    vscode.menu(automatic, "Show Title History", vscode.option("Named by you").count)
    expect(vscode.option("")).to_contain_text([automatic, "Named by you", "Named offline"])
    vscode.option("Touch targets").click()
    expect(vscode.row("Touch targets")).to_be_visible()

    vscode.run("titled: Search Sessions")
    vscode.fill("Search Sessions", "payment")  # only in the first prompt and a former title
    expect(vscode.option("")).to_contain_text(["Checkout rewrite"])
    expect(vscode.option("")).to_have_count(1)
    vscode.picker.get_by_role("button", name="Rename Session").click()
    vscode.enter("Rename Session", "x" * 2000)
    expect(vscode.notification("1024")).to_be_visible()

    vscode.run("titled: Rename Session")
    vscode.enter("Rename Session", "lisbon")  # Enter at once, ahead of the results
    expect(vscode.input).to_have_value(trip)
    vscode.page.keyboard.press("Escape")

    vscode.run("Consumer Chat")
    expect(vscode.page.locator(".statusbar")).to_contain_text("Chat: Named elsewhere entirely")
    expect(vscode.row("Named elsewhere entirely")).to_be_visible()
    assert daemon.title("chat") == "Named elsewhere entirely"

    for n in range(30):
        daemon.call("session/import", sessionId=f"filler-{n}", title={"title": f"Filler {n}"})
    taller = {"width": 1280, "height": 1100}  # rows out of sight are not drawn
    vscode.page.set_viewport_size(taller)
    expect(vscode.row("Filler 29")).to_be_visible()
    expect(vscode.row("Filler")).to_have_count(25)

    def shows_more():  # a click is lost if a redraw replaces the row under it
        vscode.row("Show more").click()
        return appears(vscode.row(trip), seconds=10)

    eventually(shows_more)


def test_a_workspace_and_its_sessions_are_not_trusted(daemon, home, agent, open_vscode):
    planted = home / "code/shop/titled"
    planted.write_text(f"#!/bin/sh\ntouch {home}/ran\n")
    planted.chmod(0o755)
    variables = {"PATH": str(planted.parent), "TITLED_MODEL_BASE_URL": "http://127.0.0.1:1"}
    write_json(
        home / "code/shop/.vscode/settings.json",
        {
            "titled.path": str(planted),
            "terminal.integrated.env.linux": variables,
            "terminal.integrated.env.osx": variables,
        },
    )
    folder = home / "$(bug) 'a'\nb"
    folder.mkdir()
    hostile_id = "[id](command:x) $(touch ran)"
    for id, app in ((hostile_id, MARKUP), ("resumable", "claude-code")):
        daemon.call(
            "session/import", sessionId=id, app=app, cwd=str(folder), messages=[user("x y")]
        )
    daemon.rename(hostile_id, MARKUP)
    daemon.rename("resumable", "Resume me")
    daemon.append("${env:HOME}", "x y")
    daemon.rename("${env:HOME}", "Expands")
    vscode = open_vscode()
    page = vscode.page

    assert MARKUP in seen(vscode.row("<img"))
    assert "$(bug) 'a' b" in seen(vscode.row("'a'"))

    def tooltip():  # a redraw closes it, so it may take a second try
        page.mouse.move(0, 0)
        vscode.row("<img").locator(".label-name").hover(position={"x": 5, "y": 5})
        hover = page.locator(".monaco-hover", has_text="Named by you")
        return appears(hover, seconds=5) and hover.all_inner_texts()

    assert MARKUP in eventually(tooltip)[0].replace("\u200b", "")

    vscode.run("titled: Search Sessions")
    vscode.fill("Search Sessions", "workbench")
    expect(vscode.option("")).to_have_count(1)
    assert seen(vscode.option("")).count(MARKUP) == 2
    page.keyboard.press("Enter")  # no agent has that name, and the terminal stays to say so
    expect(page.locator(".xterm-rows")).to_contain_text("Press Enter to close")

    vscode.menu("Expands", "Resume in Terminal", vscode.notification("cannot be resumed").count)

    vscode.menu("<img", "Rename Session", vscode.asks_for_a_name)
    expect(vscode.input).to_have_value(MARKUP)
    daemon.call("session/delete", sessionId=hostile_id)
    page.keyboard.press("Enter")
    assert hostile_id in seen(vscode.notification("[id]"))
    expect(page.locator(".notification-list-item-message a")).to_have_count(0)
    expect(vscode.row("<img")).to_have_count(0)

    vscode.menu("Resume me", "Resume in Terminal", agent)
    run = agent()
    assert (run["args"][-1], run["cwd"]) == ("resumable", str(folder))
    assert "TITLED_MODEL_BASE_URL" not in run["env"]
    expect(page.locator(".codicon-bug")).to_have_count(0)
    assert not (home / "ran").exists()


def test_first_use_from_a_missing_daemon_to_imported_sessions(
    home, environ, transcript, open_vscode, request
):
    for n in range(1500):  # enough for the import to report progress
        transcript(f"s{n}", "Upgrade the image resizer")
    vscode = open_vscode(PATH=os.defpath)
    expect(vscode.notification("pipx install .")).to_be_visible()
    expect(vscode.sidebar).to_contain_text("The titled command was not found")

    held = home / "held-titled"  # keeps an import's progress on screen until `go` exists
    held.write_text(f'#!/bin/sh\n{TITLED} "$@"\n{HOLD_IMPORT}\n')
    held.chmod(0o755)
    button = vscode.sidebar.locator(".welcome-view").get_by_role("button", name="Import Sessions")
    vscode.set_machine_settings({"titled.path": "~/held-titled"}, effect=button)
    button.click()
    expect(vscode.notification("Importing sessions")).to_contain_text("%")
    (home / "go").touch()
    expect(vscode.notification("Imported 1,500 sessions.")).to_be_visible()
    expect(vscode.row("shop")).to_contain_text("1,500")

    (home / "code/shop/broken.json").write_text("{")
    vscode.run("titled: Import Sessions from Files")
    vscode.choose_file("broken.json")
    expect(vscode.notification("Could not read 1 file.")).to_be_visible()

    transcript("later", "Written after the import")
    store = Daemon(environ).initialize()
    request.addfinalizer(store.kill)

    def caught_up():  # showing the view catches up, but only every ten seconds
        for tab in ("Explorer", "titled"):
            vscode.page.get_by_role("tab", name=tab).click()
            expect(vscode.sidebar.get_by_role("heading", level=2)).to_contain_text(tab)
        return store.get("later")

    eventually(caught_up, step=0.5, seconds=10 + DEADLINE)
    expect(vscode.row("shop")).to_contain_text("1,501")
    expect(vscode.notification("was not found")).to_have_count(0)
