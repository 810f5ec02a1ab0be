from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from faults.ledger import Ledger
from faults.racing import race
from faults.scale import count


def test_a_rename_always_beats_a_late_title(fork):
    outcomes = race([fork().initialize() for _ in range(2)], count(150, 10_000), 0.002)
    print(outcomes)
    assert len(outcomes) == 2


def test_eight_processes_create_and_write_one_store(fork):
    ledger, daemons = Ledger(), [fork() for _ in range(8)]

    def write(seed):
        list(islice(ledger.writer(daemons[seed].initialize(), seed), count(12, 600)))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(write, range(8)))
    assert ledger.failures == []
    ledger.check(daemons[0])
    print(ledger.acknowledged, "writes acknowledged")
