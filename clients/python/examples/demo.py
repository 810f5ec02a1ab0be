"""A short conversation is titled, renamed and refreshed, on a throw-away store."""

import os
import tempfile

from titled_client import Client, Message, Snapshot

SESSION = "demo"


def show(step: str, title: Snapshot | None) -> None:
    assert title is not None
    print(f"{step:<12}{title.title}  [{title.source.kind}]")


def say(client: Client, role: str, text: str) -> Snapshot | None:
    print(f"{role + ':':<12}{text}")
    return client.append(SESSION, [Message(role, text)]).title


def converse(client: Client) -> None:
    show("title", say(client, "user", "Hi there!"))
    say(client, "assistant", "Hello! What are we working on?")
    prompt = "Can you help me fix the flaky login test? It fails about once in ten runs."
    show("title", say(client, "user", prompt))
    say(client, "assistant", "The login test reads the cookie before the redirect has set it.")

    print("\nA name of your own stays, whatever is said next.")
    show("rename", client.rename(SESSION, "Friday's login hunt"))
    show("title", say(client, "user", "Then make the login test wait for the redirect."))

    print("\nA refresh hands the title back to titled.")
    show("refresh", client.refresh(SESSION))

    print("\nThe history is read from the session's log.")
    for revision in client.history(SESSION).revisions:
        show(f"event {revision.event_seq}", revision)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        env = {name: value for name, value in os.environ.items() if not name.startswith("TITLED_")}
        env["TITLED_CONFIG"] = os.devnull  # none of your settings applies, so no model is called
        with Client(store=os.path.join(folder, "demo.db"), env=env) as client:
            converse(client)


if __name__ == "__main__":
    main()
