"""`on-drift` follows a new subject, and stays put through the rest."""

import pytest

from harness import assistant

OPENING = [
    "Add pagination to the orders endpoint",
    assistant("I added limit and offset parameters to the orders endpoint and updated the tests."),
]
FOLLOW_UPS = [
    "continue",
    "make it use cursors instead",
    "now add tests for it",
    "that didn't work, still getting a 500",
    "TypeError: Cannot read properties of undefined (reading 'length')\n    at list (a.js:1:2)",
    "```\nnpm ERR! code ELIFECYCLE\nnpm ERR! Failed at the shop@1.0.0 build script.\n```",
    "Also return the total count in a header",
    "Can you explain why you chose that approach?",
    "Please add docstrings and type hints",
    "Run the linter and fix any warnings",
    "looks good, commit and push",
    "继续",
]
NEW_SUBJECTS = {
    "How do I bake sourdough bread?": "sourdough",
    "Add a dark theme toggle to the settings page": "dark theme",
    "New topic: the orders page needs a print stylesheet": "print stylesheet",
    "帮我写一封辞职信": "辞职信",
}


@pytest.fixture
def daemon(start):
    return start(automatic="on-drift")


def test_follow_ups_keep_the_title(daemon):
    for session, prompt in [*enumerate(FOLLOW_UPS), *[("all", prompt) for prompt in FOLLOW_UPS]]:
        if daemon.get(str(session)) is None:
            daemon.append(str(session), *OPENING)
        title = daemon.append(str(session), prompt)["title"]["title"]
        assert title == "Add pagination to orders endpoint", prompt


def test_a_new_subject_gets_its_own_title(daemon):
    for prompt, subject in NEW_SUBJECTS.items():
        daemon.append(prompt, *OPENING, "continue")
        assert subject in daemon.append(prompt, prompt)["title"]["title"]
        assert subject in daemon.append(prompt, "yes please")["title"]["title"]
