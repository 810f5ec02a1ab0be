"""Lends the configured model's prompt and reply reader to a provider that lives in a client."""

import msgspec
from msgspec import structs

from titled.protocol.params import ModelPrompt, PromptParams, ReadReplyParams, Suggestion
from titled.protocol.settings import ModelSettings, Settings
from titled.providers.model import check
from titled.providers.model.dialect import Dialect
from titled.providers.model.endpoints import GENERIC
from titled.providers.model.excerpt import excerpt_of_latest
from titled.providers.model.prompt import Prompt, build_prompt
from titled.providers.model.reply import read_title
from titled.providers.model.responses import Completion, read_response
from titled.text.titles import fit

# The client's model may think, and only the client can tell it not to.
MAX_TOKENS = 2048


def prompt(params: PromptParams, settings: Settings) -> ModelPrompt:
    built = _build(params, settings)
    system, messages, _ = Dialect.first(GENERIC, "", ModelSettings()).compose(built)
    return ModelPrompt(system, messages, built.seqs, MAX_TOKENS)


def read_reply(params: ReadReplyParams, settings: Settings) -> Suggestion:
    choice = {"message": params.message, "finish_reason": params.finish_reason}
    completion = read_response(200, {}, msgspec.json.encode({"choices": [choice]}))
    assert isinstance(completion, Completion)
    return Suggestion(fit(read_title(completion, _build(params, settings), MAX_TOKENS), settings))


def _build(params: PromptParams, settings: Settings) -> Prompt:
    model = ModelSettings(prompt_template=params.template or settings.model.prompt_template)
    check(model)
    lines = excerpt_of_latest(params.messages, params.replies)
    return build_prompt(lines, structs.replace(settings, model=model))
