"""An editor made of the official Python ACP client."""

import asyncio
from contextlib import asynccontextmanager

import acp
import acp.schema

from harness import DEADLINE, TITLED


def text_block(text):
    return acp.schema.TextContentBlock(type="text", text=text)


class Editor:
    def __init__(self):
        self.titles = asyncio.Queue()

    async def session_update(self, session_id, update, **_):
        if update.session_update == "session_info_update":
            self.titles.put_nowait(update.title)

    async def ext_method(self, method, params):
        return {}

    async def ext_notification(self, method, params):
        pass

    async def next_title(self):
        return await asyncio.wait_for(self.titles.get(), DEADLINE)


@asynccontextmanager
async def editing(environ, cwd, *command):
    """Gives the editor, its connection through `titled acp`, and the agent's capabilities."""
    editor, options = Editor(), {"limit": 2**26, "stderr": None}
    async with acp.spawn_agent_process(
        editor, TITLED, "acp", "--", *command, env=environ, cwd=cwd, transport_kwargs=options
    ) as (agent, _):
        hello = await agent.initialize(protocol_version=1)
        yield editor, agent, hello.agent_capabilities.session_capabilities
