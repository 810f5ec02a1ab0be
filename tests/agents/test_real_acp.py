import asyncio

import pytest
from acp.schema import ResourceContentBlock

from agent_hosts.acp_editor import editing, text_block
from agent_hosts.support import dialogue
from agents.mock_model import MODEL_TITLE, REPLY

PROMPT = "Add a dark mode toggle to the settings page."
AGENTS = {
    "qwen-code": ("qwen", "--acp"),
    "gemini-cli": ("gemini", "--acp"),
    "opencode": ("opencode", "acp"),
}


@pytest.mark.parametrize("app", AGENTS)
def test_a_real_agent_gets_titles_and_imports_without_duplicates(app, titled, box, with_model):
    cwd, client = str(box.project), titled.client()
    (box.project / "notes.txt").write_text("Follow the system theme.")
    link = ResourceContentBlock(name="notes.txt", uri=f"file://{cwd}/notes.txt")

    async def converse():
        async with editing(box.environ, cwd, *AGENTS[app]) as (editor, agent, capabilities):
            assert capabilities.title is not None
            session = (await agent.new_session(cwd=cwd, mcp_servers=[])).session_id
            await agent.prompt(session_id=session, prompt=[text_block(PROMPT)])
            assert "dark" in (await editor.next_title()).lower()
            assert await editor.next_title() == MODEL_TITLE
            blocks = [text_block("Check "), link, text_block(" first")]
            await agent.prompt(session_id=session, prompt=blocks)
            assert (await agent.set_session_title(session_id=session, title="Mine")).title == "Mine"
            if capabilities.list:
                assert [row.title for row in (await agent.list_sessions(cwd=cwd)).sessions] == [
                    "Mine"
                ]
        async with editing(box.environ, cwd, *AGENTS[app]) as (editor, agent, _):
            await agent.load_session(session_id=session, cwd=cwd, mcp_servers=[])
            assert await editor.next_title() == "Mine"
        return session

    session = asyncio.run(converse())
    assert titled.json("import")[0]["sessions"] == 1
    (row,) = client.call("session/list")["sessions"]
    assert (row["sessionId"], row["app"], row["title"]["title"]) == (session, app, "Mine")
    assert dialogue(client, session) == [PROMPT, REPLY, "Check\nfirst", REPLY]
