"""A rename in one process against a provider's answer in another."""

import random
import time
from collections import Counter
from contextlib import suppress

from harness import RpcFailure


def race(daemons, times, spread_seconds):
    """Gives how often the provider's title got in before the rename, and how often not at all."""
    chance, outcomes = random.Random(8), Counter()
    for daemon in daemons:
        daemon.register()
    for number in range(times):
        session, (titling, renaming) = f"s{number}", chance.sample(daemons, 2)
        titling.append(session, "fix the login page")
        call, refresh = titling.generate(), None
        if number % 2:  # a refresh may unpin, so it is the harder case
            refresh = titling.refresh(session)
            call = titling.generate()

        lead = chance.uniform(-spread_seconds, spread_seconds)
        if number < 2:  # one of each order for certain, however busy the machine is
            lead = (spread_seconds, 0)[number]
        if lead > 0:
            call.answer("Late title")
            time.sleep(lead)
        if number == 0:
            titling.changed(session, "Late title")
        rename = renaming.send("sessionTitle/rename", sessionId=session, title="Typed name")
        renamed = rename.result() if number == 1 else None
        if lead <= 0:
            time.sleep(-lead)
            call.answer("Late title")
        assert renamed or rename.result()
        with suppress(RpcFailure):
            refresh and refresh.result()
        for daemon in daemons:
            daemon.inbox.clear()

    for daemon in daemons[1:]:
        assert daemon.stop() == 0  # so that nothing is still on its way
    for number in range(times):
        revisions = daemons[0].call("sessionTitle/history", sessionId=f"s{number}")["revisions"]
        titles = [revision["title"] for revision in revisions]
        assert titles[-1] == daemons[0].title(f"s{number}") == "Typed name"
        outcomes["title first" if "Late title" in titles else "title dropped"] += 1
    return outcomes
