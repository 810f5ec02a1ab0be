"""What the engine relies on, asked of every store."""

import asyncio
import random

import pytest

from harness import DEADLINE
from titled.core import events
from titled.core.change import Change
from titled.core.session import Session
from titled.protocol.errors import InvalidParams
from titled.protocol.params import ListParams, Project
from titled.store import open_store
from titled.store.base import Conflict, Span

pytestmark = pytest.mark.anyio

WHOLE_LOG = Span(0, 2**53, 10_000)
ODD_IDS = [
    "a",
    "A",
    "a b",
    "a\0",
    "a\0b",
    "a%",
    "a_",
    "a'\"\\",
    "ä",
    "z",
    "日本",
    "\U0010ffff" * 128,
]
# A collation that does not sort by bytes, in an encoding that lacks most of the world's letters.
FOREIGN = "TEMPLATE template0 ENCODING LATIN1 LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'sv'"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(params=["memory", "file", "postgres"])
def location(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database(FOREIGN)
    return ":memory:" if request.param == "memory" else str(tmp_path / "titled.db")


@pytest.fixture
async def store(location):
    opened = await open_store(location)
    yield opened
    await opened.close()


@pytest.fixture
async def other(location, store):
    """The same store, as another process has it."""
    if location == ":memory:":
        pytest.skip("memory is not shared")
    opened = await open_store(location)
    yield opened
    await opened.close()


async def draft(store, id, *prompts, title=None, now=1000, **meta):
    change = Change(id, await store.load(id), now)
    change.create()
    change.log_meta(events.MetaData(**meta))
    for prompt in prompts:
        change.log(events.PROMPT, prompt if isinstance(prompt, dict) else {"text": prompt})
    if title:
        change.pin(title)
    return change


async def write(store, id, *prompts, **fields):
    change = await draft(store, id, *prompts, **fields)
    await store.commit(change)
    return change


async def erase(store, id):
    change = Change(id, await store.load(id), 1000)
    change.erase()
    await store.commit(change)


async def title_of(store, id):
    found = store.title(id)
    found = await found if asyncio.iscoroutine(found) else found
    return found and found.title


async def listed(store, **params):
    """Every page."""
    ids, cursor = [], None
    while True:
        page = await store.sessions(ListParams(**params, cursor=cursor))
        assert len(page.sessions) <= params.get("limit", 100)
        assert page.sessions or cursor is None
        ids += [id for id, _ in page.sessions]
        if not (cursor := page.next_cursor):
            return ids


async def test_an_unknown_session_is_blank(store):
    assert await store.load("s") == Session()
    assert await title_of(store, "s") is None
    assert await store.events("s", WHOLE_LOG) == []
    assert await store.known_ids("s", ["m"]) == set()
    assert await listed(store) == await store.heads("", 10) == []


async def test_any_id_and_text_come_back_as_they_went_in(store):
    for id in ODD_IDS:
        change = await write(store, id, {"text": f"fix {id}", "id": id}, title=f"T {id}", cwd=id)
        assert await store.load(id) == change.after
        assert await store.events(id, WHOLE_LOG) == change.events
    for id in ODD_IDS:
        assert await title_of(store, id) == f"T {id}"
        assert await store.known_ids(id, ODD_IDS) == {id}
        assert await listed(store, session_id=id) == await listed(store, cwd=id) == [id]
        expected = {each for each in ODD_IDS if each.startswith(id)}
        assert set(await listed(store, id_prefix=id)) == expected


async def test_the_longest_values_fit(store):
    pick = random.Random(1).choices
    id, name, cwd = (
        "".join(map(chr, pick(range(0x20000, 0x2A000), k=k))) for k in (128, 512, 4096)
    )
    change = await draft(store, id, {"text": "x" * 9000, "id": name}, title=cwd, app=name, cwd=cwd)
    change.log(name, {})
    await store.commit(change)
    assert await listed(store, app=name, cwd=cwd, query=cwd[100:110] + " " + "x" * 900) == [id]
    assert await store.known_ids(id, [name]) == {name}
    assert await store.events(id, WHOLE_LOG._replace(type=name)) == change.events[-1:]


async def test_a_stale_change_writes_nothing(store):
    for existing in range(2):
        stale = await draft(store, "s", "lost one", "lost two", title="Lost")
        won = await write(store, "s", "kept")
        with pytest.raises(Conflict):
            await store.commit(stale)
        assert await store.load("s") == won.after
        assert len(await store.events("s", WHOLE_LOG)) == existing + 1
        assert await listed(store, query="lost") == []


async def test_of_equal_changes_that_race_exactly_one_wins(store, other):
    drafts = [(each, await draft(each, "s", "same")) for each in (store, other) * 4]
    commits = [each.commit(change) for each, change in drafts] + [write(store, "bystander", "hi")]
    *outcomes, bystander = await asyncio.gather(*commits, return_exceptions=True)
    assert sorted(type(outcome).__name__ for outcome in outcomes) == ["Conflict"] * 7 + ["NoneType"]
    assert await store.load("bystander") == bystander.after
    assert len(await store.events("s", WHOLE_LOG)) == 1


async def test_erasing_leaves_a_tombstone_that_late_work_cannot_pass(store):
    await write(store, "s", {"text": "secret", "id": "m"}, title="Secret", app="x")
    late = await draft(store, "s", title="Late")
    await erase(store, "s")
    assert (await store.load("s")).deleted
    assert await title_of(store, "s") is None
    assert await store.events("s", WHOLE_LOG) == await store.heads("", 10) == []
    assert await store.known_ids("s", ["m"]) == set()
    assert await listed(store) == await listed(store, app="x") == []

    again = await write(store, "s", "one", "two", "three")
    assert again.after.next_seq == late.before.next_seq
    with pytest.raises(Conflict):
        await store.commit(late)
    assert await listed(store, query="secret") == []


async def test_spans_agree_with_slicing(store):
    change, chance = await draft(store, "s"), random.Random(2)
    for _ in range(600):
        change.log(chance.choice("ab"), {})
    await store.commit(change)
    await write(store, "neighbour", "not this")
    spans = [
        Span(chance.randrange(400), chance.randrange(700), limit, type, newest_first)
        for limit in (0, 1, 7, 1000) * 4
        for type in (None, "a", "c")
        for newest_first in (False, True)
    ]
    found = await asyncio.gather(*(store.events("s", span) for span in spans))
    for span, page in zip(spans, found, strict=True):
        within = [e for e in change.events[span.start : span.stop] if span.type in (None, e.type)]
        assert page == (within[::-1] if span.newest_first else within)[: span.limit]


async def test_heads_page_in_byte_order(store):
    for id in ODD_IDS:
        await write(store, id, "hello", now=7)
    ids = []
    while heads := await store.heads(ids[-1] if ids else "", 2):
        assert [head for _, head in heads] == [Session(True, 0, 1, 7)] * len(heads)
        ids += [id for id, _ in heads]
    assert ids == sorted(ODD_IDS, key=str.encode)


async def test_lists_are_ordered_filtered_and_paged(store):
    chance, rows = random.Random(3), {}
    for step in range(120):
        id, now = f"s{chance.randrange(50)}", chance.randrange(5)
        place = {field: chance.choice("xy") for field in ("app", "cwd", "parent_session_id")}
        change = await write(store, id, "a prompt", now=now, **place)
        rows[id] = {"order": (change.after.active_at, step), **place}
    await write(store, min(rows), title="A rename moves nothing", now=9)
    order = sorted(rows, key=lambda id: rows[id]["order"], reverse=True)
    for filters in ({}, {"app": "x"}, {"app": "y", "cwd": "x"}, {"parent_session_id": "y"}):
        expected = [id for id in order if filters.items() <= rows[id].items()]
        for limit in (1, 7, len(expected)):
            assert await listed(store, limit=limit, **filters) == expected
            assert await listed(store, limit=limit, query="prompt", **filters) == expected
    assert await listed(store, active_before=3) == [id for id in order if rows[id]["order"][0] < 3]
    with pytest.raises(InvalidParams, match="cursor"):
        await store.sessions(ListParams(cursor="1.2"))


async def test_projects_group_sessions_by_folder(store):
    for now, cwd in enumerate(["/a", None, "/b", "", "/a", "/gone"]):
        await write(store, f"s{now}", "a prompt", now=now, cwd=cwd)
    await erase(store, "s5")
    assert await store.projects(9) == [Project("/a", 2, 4), Project("", 2, 3), Project("/b", 1, 2)]
    assert await store.projects(1) == [Project("/a", 2, 4)]
    assert await listed(store, cwd="") == ["s3", "s1"]


async def test_a_store_has_one_id_for_all(store, other):
    assert store.id == other.id != ""


async def test_search_finds_word_starts_in_every_title_and_the_first_prompt(store):
    await write(store, "a", "Migrate the Zürich billing cluster", "later words", title="Old name")
    await write(store, "a", title="Internationalisation plan")
    await write(store, "b", "hi", title="Greeting")
    assert await listed(store, query="hi") == ["b"]
    await write(store, "b", "修复登录页面 100% of user_id", title="Billing & 'quotes'")
    queries = {
        "BILL": "ba",
        "zurich plan old": "a",
        "z": "a",
        "internationalisation": "a",
        "internationalisatiom": "",
        "illing": "",
        "later": "",
        "hi": "",
        "billing absent": "",
        "登录": "b",
        "录登": "",
        "user_id 100%": "b",
        "billing & 'quotes\0\":*": "b",
        "billing OR zurich": "",
        "%": "",
        " ": "ba",
    }
    assert {query: "".join(await listed(store, query=query)) for query in queries} == queries


async def test_a_search_with_thousands_of_matches_pages_in_order(store):
    def prompt(n):
        return f"common {'rare' if n % 10 == 0 else 'usual'} thing"

    await asyncio.gather(*(write(store, f"s{n}", prompt(n), now=n) for n in range(4600)))
    for word, wanted in (("usu", "usual"), ("rare", "rare")):
        expected = [f"s{n}" for n in reversed(range(4600)) if wanted in prompt(n)]
        assert await listed(store, query=f"common {word}", limit=1000) == expected


async def test_a_search_follows_new_words_however_many_sessions_change(store):
    """The counts fall on either side of those at which a store may index or change its plan."""
    for count in (3, 250, 4300):
        ids = [f"{count}-{n}" for n in range(count)]
        await asyncio.gather(*(write(store, id, "hello", title="T", cwd=str(count)) for id in ids))
        await asyncio.gather(*(write(store, id, "mend the roof") for id in ids[:230]))
        for query, expected in (("hel", ids[230:]), ("roof mend", ids[:230])):
            found = await listed(store, query=query, cwd=str(count), limit=1000)
            assert sorted(found) == sorted(expected)


async def test_every_title_of_a_much_renamed_session_is_found(store):
    await write(store, "s", "mend the roof")
    for n in range(120):  # long ones, to pass any size up to which a store extends the words
        await write(store, "s", title=f"name{n}x " + "filler " * 140)
    assert await listed(store, query="roof name0x name60x name119x") == ["s"]


async def test_a_walk_meets_each_session_once_while_others_write(store):
    await asyncio.gather(*(write(store, f"s{n}", "a prompt", now=n + 1) for n in range(1100)))
    await erase(store, "s7")
    met = []
    async for page in store.states():
        met += [session.created_at - 1 for session in page]
        for n in (0, 1050, 1099):
            await write(store, f"s{n}", "a later prompt", now=2000 + len(met))
    assert sorted(met) == [n for n in range(1100) if n != 7]


async def test_reindexing_keeps_a_session_in_its_place(store):
    for id in "ab":
        await write(store, id, "shared words", title=f"Title {id}")
    change = Change("a", await store.load("a"), 0)
    change.reindex = True
    await store.commit(change)
    assert await listed(store, query="shared title") == ["b", "a"]


async def test_changes_by_others_are_all_told(store, other):
    await write(store, "mine", title="Mine")
    await write(other, "gone", "some text")
    await erase(other, "gone")
    ids = {f"s{n}" for n in range(1300)}
    await asyncio.gather(*(write(other, id, title="Theirs") for id in ids))
    told, changes = set(), store.changes()
    async with asyncio.timeout(DEADLINE):
        while not told >= ids:
            told.update(await anext(changes))
    await changes.aclose()
    assert told == ids | {"gone"}
