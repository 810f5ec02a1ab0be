"""Lends the built-in provider's prompt and reply reader to a provider that lives in a client."""

from typing import TYPE_CHECKING

import msgspec
from msgspec import structs

from titled.engine.caller import Caller
from titled.engine.engine import Engine
from titled.protocol.params import ModelPrompt, PromptParams, ReadReplyParams, Suggestion
from titled.protocol.settings import ModelSettings
from titled.text.titles import fit

if TYPE_CHECKING:
    from titled.providers.model.prompt import Prompt

# The client's model may think, and only the client can tell it not to.
MAX_TOKENS = 2048


def prompt(engine: Engine, caller: Caller, params: PromptParams) -> ModelPrompt:
    built = _build(caller, params)
    seqs = [line.seq for line in built.lines if line.role == "User"]
    return ModelPrompt(built.system, [{"role": "user", "content": built.user}], seqs, MAX_TOKENS)


def read_reply(engine: Engine, caller: Caller, params: ReadReplyParams) -> Suggestion:
    from titled.providers.model.reply import read_title
    from titled.providers.model.responses import Completion, read_response

    choice = {"message": params.message, "finish_reason": params.finish_reason}
    completion = read_response(200, {}, msgspec.json.encode({"choices": [choice]}))
    assert isinstance(completion, Completion)
    title = read_title(completion, _build(caller, params), MAX_TOKENS)
    return Suggestion(fit(title, caller.settings))


def _build(caller: Caller, params: PromptParams) -> "Prompt":
    from titled.providers.model import check
    from titled.providers.model.excerpt import excerpt
    from titled.providers.model.prompt import build_prompt

    model = ModelSettings(prompt_template=params.template or caller.settings.model.prompt_template)
    check(model)
    from titled.protocol.data import GenerateParams
    from titled.providers.base import Call

    request = GenerateParams("", "", params.messages, params.replies)
    lines = excerpt(Call(request, "refresh", None, 0))  # type: ignore[arg-type]
    return build_prompt(lines, structs.replace(caller.settings, model=model))
