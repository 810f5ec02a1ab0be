"""Whatever happens, in whatever order, the title is the fold of the log and a pin holds."""

import itertools
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from harness import RpcFailure, assistant, user

CADENCES = ["first-prompt", "first-reply", "all-prompts", "on-drift"]
MESSAGES = [
    user("hello"),
    user("Add pagination to the orders endpoint"),
    user("Write a recipe for vegan sourdough bread with rye flour"),
    assistant("Here it is."),
]
sides = st.sampled_from([0, 1])


def replay(log):
    titles = [event for event in log if event["type"] == "session/title"]
    if not titles:
        return None
    return titles[-1]["data"] | {"eventSeq": titles[-1]["seq"], "updatedAt": titles[-1]["time"]}


def test_two_daemons_under_random_use(start):
    daemons = [start(), start()]
    numbers = itertools.count()

    class Machine(RuleBasedStateMachine):
        @initialize(cadences=st.lists(st.sampled_from([None, *CADENCES]), min_size=2, max_size=2))
        def begin(self, cadences):
            self.session = f"s{next(numbers)}"
            self.cadences = cadences
            self.calls = []
            self.pin = None
            self.refreshes = []  # those sent since the pin: only they may lift it
            self.restarted = False
            for side in (0, 1):
                self.register(side)
            daemons[0].call("session/open", sessionId=self.session)

        def register(self, side):
            if self.cadences[side]:
                daemons[side].register(self.cadences[side])

        def teardown(self):
            for daemon in daemons:
                unregister = daemon.send("sessionTitle/unregister", id="test")
                self.collect_calls()
                while self.calls:
                    self.calls.pop().fail()
                unregister.result()
                daemon.inbox.clear()

        def collect_calls(self):
            for daemon in daemons:
                self.calls += [daemon.generate() for _ in daemon.received("sessionTitle/generate")]

        @rule(side=sides, messages=st.lists(st.sampled_from(MESSAGES), min_size=1, max_size=2))
        def append(self, side, messages):
            daemons[side].append(self.session, *messages)

        @rule(side=sides)
        def rename(self, side):
            self.pin = daemons[side].rename(self.session, f"Mine {next(numbers)}")
            self.refreshes = []

        @rule(side=sides)
        def refresh(self, side):
            self.refreshes.append(daemons[side].refresh(self.session))

        # No preconditions: these depend on timing, and Hypothesis fails when its choices do.
        @rule(index=st.integers(0, 5), fails=st.booleans())
        def answer(self, index, fails):
            if not self.calls:
                return
            call = self.calls.pop(index % len(self.calls))
            call.fail() if fails else call.answer(f"Answer {next(numbers)}")

        @rule(side=sides)
        def crash(self, side):
            if self.restarted or not self.pin:
                return
            self.restarted = True
            self.calls = [call for call in self.calls if call.daemon is not daemons[side]]
            self.refreshes = [sent for sent in self.refreshes if sent.daemon is not daemons[side]]
            daemons[side].kill()
            daemons[side] = start()
            self.register(side)

        @invariant()
        def the_log_explains_the_title(self):
            self.collect_calls()
            for daemon in daemons:
                daemon.get(self.session)  # waits for an answer that is being committed
            self.collect_calls()
            log = daemons[0].events(self.session)
            assert [event["seq"] for event in log] == list(range(len(log)))
            assert daemons[0].get(self.session) == daemons[1].get(self.session) == replay(log)

            for refresh in [sent for sent in self.refreshes if not sent.is_waiting()]:
                self.refreshes.remove(refresh)
                with suppress(RpcFailure):
                    if refresh.result():
                        self.pin = None
            assert self.pin in (None, replay(log))

    run_state_machine_as_test(Machine, settings=settings(max_examples=20, stateful_step_count=40))
    assert daemons[0].call("store/rebuild")["repaired"] == 0
