"""Titles for LangChain agents. Needs the extra `titled[langchain]`."""

from titled_client.langchain.middleware import TitleMiddleware
from titled_client.langchain.state import UNTITLED, TitleState

__all__ = ["UNTITLED", "TitleMiddleware", "TitleState"]
