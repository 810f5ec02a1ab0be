import re
from pathlib import Path

import langchain.chat_models
import pytest

from harness import DEADLINE
from python_client.chat_models import agent_model
from titled_client.calls import Call, Calls
from titled_client.langchain import TitleMiddleware, link

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["python.md", "langchain.md"])
def test_the_examples_run_and_print_what_they_say(page, monkeypatch, capsys):
    monkeypatch.setattr(langchain.chat_models, "init_chat_model", lambda _: agent_model())
    monkeypatch.setattr(link, "_links", {})
    monkeypatch.setitem(TitleMiddleware.__init__.__kwdefaults__, "wait", DEADLINE)
    examples = re.findall(r"(?s)```python\n(.*?)```", (DOCS / page).read_text())
    names = {}
    try:
        for example in examples:
            exec(example, names)
    finally:
        for daemon in link._links.values():
            daemon.close()
    promised = re.findall(r"print\(.*\)  # (.*)", "".join(examples))
    assert promised and set(promised) <= set(capsys.readouterr().out.splitlines())


def test_the_page_lists_every_call():
    page = (DOCS / "python.md").read_text()
    calls = [name for name, call in vars(Calls).items() if isinstance(call, Call)]
    assert [name for name in calls if f"`{name}`" not in page] == []
