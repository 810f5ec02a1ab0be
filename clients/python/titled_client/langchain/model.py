"""A LangChain chat model as the provider. The daemon writes the prompt and reads the reply."""

import time
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.runnables import Runnable
from msgspec import to_builtins

from titled.protocol.data import GenerateResult, Route
from titled.protocol.errors import RequestFailed
from titled.protocol.params import TokenUsage
from titled_client.blocking import Client
from titled_client.provider import TitleRequest

ChatModel = Runnable[LanguageModelInput, AIMessage]

# What the OpenAI and Gemini, Anthropic, Bedrock and Ollama integrations call it.
FINISH_REASONS = ("finish_reason", "stop_reason", "stopReason", "done_reason")


def ask(client: Client, model: ChatModel, request: TitleRequest) -> GenerateResult:
    """Runs on a thread that has none of the agent's context, so nothing reaches its stream.

    It uses `invoke`, since a model's async HTTP client belongs to the agent's event loop.
    """
    prompt = client.prompt(messages=request.messages, replies=request.replies)
    audit = Audit(client, request, prompt.message_seqs)
    outcome, reply = "model_error", None
    try:
        reply = model.invoke(
            [{"role": "system", "content": prompt.system}, *prompt.messages],
            {"callbacks": [audit], "run_name": "title", "tags": ["middleware:title"]},
        )
        title = _read(client, request, reply)
        outcome = "ok"
        return GenerateResult(title, prompt.message_seqs, audit.route)
    except RequestFailed as error:
        outcome = error.reason
        raise
    except Exception as error:
        raise RequestFailed("model_error", f"{type(error).__name__}: {error}") from error
    finally:
        audit.finish("cancelled" if request.cancelled.is_set() else outcome, reply)


def _read(client: Client, request: TitleRequest, reply: AIMessage) -> str:
    message = {
        "content": reply.content,
        "refusal": reply.additional_kwargs.get("refusal"),
        "tool_calls": convert_to_openai_messages(reply).get("tool_calls"),
    }
    finish = next(filter(None, map(reply.response_metadata.get, FINISH_REASONS)), None)
    read = client.read_reply(
        messages=request.messages,
        replies=request.replies,
        message=message,
        finish_reason=finish and str(finish),
    )
    return read.title or ""


class Audit(BaseCallbackHandler):
    """Logs each call before it leaves, so also those of `with_retry` and `with_fallbacks`."""

    raise_error = True  # a call that could not be logged is not made

    def __init__(self, client: Client, request: TitleRequest, message_seqs: list[int]) -> None:
        self._client = client
        self._request = request
        self._message_seqs = message_seqs
        self._open: tuple[int, float] | None = None
        self.route: Route | None = None

    def on_chat_model_start(
        self, serialized: dict[str, Any], messages: list[list[BaseMessage]], **details: Any
    ) -> None:
        self.finish("model_error")  # an earlier attempt, if there was one
        if self._request.cancelled.is_set():
            raise RequestFailed("superseded", "the title is no longer wanted")
        about = details.get("metadata") or {}
        self.route = Route(
            about.get("ls_provider") or "langchain",
            about.get("ls_model_name") or serialized.get("name") or "unknown",
        )
        sent = convert_to_openai_messages(messages[0])
        system = sent.pop(0)["content"] if sent[0]["role"] == "system" else None
        recorded = self._client.record_request(
            self._request.session_id,
            self._request.provider,
            sent,
            self._message_seqs,
            self.route,
            system,
            about.get("ls_max_tokens"),
            # An object's own text could hold a key, so only its type is logged.
            to_builtins(details.get("invocation_params"), enc_hook=lambda it: type(it).__name__),
        )
        self._open = recorded.seq, time.monotonic()

    def finish(self, outcome: str, reply: AIMessage | None = None) -> None:
        if self._open is None:
            return
        (seq, began), self._open = self._open, None
        used = reply.usage_metadata if isinstance(reply, AIMessage) else None
        self._client.record_result(
            self._request.session_id,
            seq,
            outcome,
            round((time.monotonic() - began) * 1000),
            TokenUsage(used["input_tokens"], used["output_tokens"]) if used else None,
        )
