"""Titles from any OpenAI-compatible endpoint. `openai` itself loads with the first call."""

from titled.providers.model.checks import check
from titled.providers.model.provider import Models

__all__ = ["Models", "check"]
