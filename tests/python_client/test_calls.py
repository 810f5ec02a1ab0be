import inspect
import os
import subprocess
import sys
import textwrap
import typing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cli.running import running
from harness import DEADLINE, TITLED, assistant, user
from titled.protocol.methods import TO_SERVER
from titled_client import (
    AsyncClient,
    Client,
    HostTitle,
    InvalidParams,
    Message,
    RequestFailed,
    RpcError,
)
from titled_client.calls import Call, Calls

ROOT = Path(__file__).parents[2]
CALLS = {call.method: call for call in vars(Calls).values() if isinstance(call, Call)}


def test_every_method_has_a_call():
    assert {*CALLS, "sessionTitle/register"} == set(TO_SERVER)


@pytest.mark.parametrize("method", CALLS)
def test_a_call_has_the_params_and_result_of_the_table(method):
    call, (params, result) = CALLS[method], TO_SERVER[method]
    names = [name for name in inspect.signature(call.params).parameters if name != "parameters"]
    assert names == list(params.__struct_fields__)
    assert typing.get_args(call.gives.__orig_class__) == (result or type(None),)


def test_a_type_checker_sees_arguments_and_results(tmp_path):
    api = pytest.importorskip("mypy.api")
    program = """
        from typing import assert_type
        from titled_client import AsyncClient, Client, Snapshot

        async def use(blocking: Client, client: AsyncClient) -> None:
            assert_type(blocking.get("s"), Snapshot | None)
            assert_type(await client.rename("s", title="Name"), Snapshot)
            blocking.append("s", [{"role": "user", "content": "Hello"}])
            blocking.register(lambda request: request.messages[0].text)
            blocking.rename("s", 5)  # type: ignore[arg-type]
            await client.refresh("s", force=True)  # type: ignore[call-arg]
    """
    config = f"--config-file={ROOT / 'pyproject.toml'}"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        out, err, status = api.run(
            [config, f"--cache-dir={tmp_path}", "-c", textwrap.dedent(program)]
        )
    assert status == 0, out + err


def test_the_client_loads_only_the_protocol_of_the_server():
    program = "import sys, titled_client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    ours = [name for name in loaded if name.startswith("titled.")]
    assert ours and all(name.startswith("titled.protocol") for name in ours)
    assert not {"pygls", "lsprotocol", "langchain", "anyio"} & set(loaded)


def test_a_session_from_first_prompt_to_deletion(client):
    assert client.get("s") is None
    first = client.append("s", [Message("user", "Fix the login test"), assistant("Done")]).title
    assert (first.source.kind, client.get("s")) == ("fallback", first)
    assert client.suggest([user("Fix the login test"), assistant("Done")]).title == first.title
    assert client.rename("s", "Mine").source.kind == "user"
    assert client.refresh("s", if_unpinned=True).title == "Mine"
    assert [r.title for r in client.history("s").revisions] == [first.title, "Mine"]
    assert client.open_session("fork", parent_session_id="s").title == "Mine"
    assert client.undo("s").title == first.title
    client.import_session("old", app="other", title=HostTitle("From the host"))
    assert client.list_sessions(app="other").sessions[0].title.title == "From the host"
    assert client.restore_session("copy", client.events("s").events).title.title == first.title
    assert client.usage().sessions == client.rebuild().sessions == 4
    client.delete_session("s")
    assert client.get("s") is None


def test_errors_are_typed_and_leave_the_client_usable(client):
    with pytest.raises(RequestFailed) as failure:
        client.rename("nobody", "Name")
    assert failure.value.reason == "session_not_found"
    with pytest.raises(InvalidParams, match="limit"):
        client.list_sessions(limit=0)
    for bad_id in ("", "x" * 513, "\ud800"):
        with pytest.raises(InvalidParams, match="sessionId"):
            client.get(bad_id)
    with pytest.raises(RpcError, match="unknown method"):
        client.request("no/such")
    with pytest.raises(RequestFailed) as failure:
        client.append("s", [user("x" * 2**26)])
    assert failure.value.reason == "too_large"
    assert client.get("s") is None


def test_any_text_survives_the_trip(client):
    client.append("s", [user("Fix the \ud83d login test")])
    assert "login" in client.get("s").title.lower()
    assert client.rename("s", "Cut\udc00 \ud83d\ude00").title == "Cut 😀"

    @settings(max_examples=50)
    @given(st.text(st.characters() | st.characters(categories=["Cs"])))
    def check(text):
        assert client.rename("s", f"A{text}") == client.get("s")

    check()


def test_threads_each_get_their_own_answer(client):
    def work(n):
        client.append(f"s{n}", [user("Fix the login test " + "and more " * 500 * n)])
        client.rename(f"s{n}", f"Name {n}")
        return {client.get(f"s{n}").title for _ in range(20)}

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(work, range(48))) == [{f"Name {n}"} for n in range(48)]


def test_listeners_hear_in_order_and_may_call_the_client(client, daemon, caplog):
    heard = SimpleQueue()
    client.on_change(lambda change: 1 / 0)
    stop = client.on_change(lambda change: heard.put((change, client.status())))
    client.append("s", [user("Fix the login test")])
    assert heard.get(timeout=DEADLINE)[0].title.source.kind == "fallback"
    daemon.rename("s", "From another process")
    assert heard.get(timeout=DEADLINE)[0].title.title == "From another process"
    assert "ZeroDivisionError" in caplog.text
    stop()
    client.rename("s", "Unheard")
    client.close()
    assert heard.empty()


def test_the_async_client_runs_on_uvloop(store):
    async def main():
        async with AsyncClient(store=store) as client:
            return (await client.append("s", [user("Fix the login test")])).title

    assert pytest.importorskip("uvloop").run(main()).source.kind == "fallback"


@pytest.mark.anyio
async def test_the_async_client_delivers_every_change_before_it_closes(store):
    heard = []
    async with AsyncClient(store=store) as client:
        client.on_change(lambda change: heard.append(change.title and change.title.title))
        first = (await client.append("s", [user("Fix the login test")])).title
        await client.rename("s", "Mine")
        await client.delete_session("s")
    assert heard == [first.title, "Mine", None]


def test_clients_share_the_resident_daemon_through_titled_connect(home, store):
    with running(home, store) as titled:
        options = {"command": [TITLED, "connect"], "env": titled.environ}
        with Client(**options, settings={"maxWords": 2}) as first:
            title = first.append("s", [user("Migrate the billing database to Postgres")]).title
            assert len(title.title.split()) <= 2
            pid = first.status().pid
        with Client(**options) as second:
            assert (second.get("s"), second.status().pid) == (title, pid)


def test_the_demo_ignores_the_users_settings_and_store(home):
    config = home / ".config/titled/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text("not toml")
    env = os.environ | {"TITLED_DISABLE": "1", "TITLED_STORE": str(home / "mine.db")}
    demo = [sys.executable, ROOT / "clients/python/examples/demo.py"]
    lines = subprocess.check_output(demo, env=env, text=True).splitlines()
    kinds = [line.split()[-1] for line in lines if line.startswith("event")]
    assert kinds == ["[fallback]", "[fallback]", "[user]", "[fallback]"]
    assert [path.name for path in home.iterdir()] == [".config"]
