import asyncio
import os
from typing import TypedDict

import pytest
from conftest import report_of, retract, run_example, until
from langgraph.config import get_store
from langgraph.graph import START, StateGraph
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel

from debtwatch import Debtwatch, MemoryDenied
from debtwatch.langgraph import GatedStore

NOTES = ("notes",)


class State(TypedDict):
    note: str


def graph_on(store):
    def save(state):
        get_store().put(NOTES, "diet", {"text": state["note"], "id": "n1"})
        return state

    return StateGraph(State).add_node(save).add_edge(START, "save").compile(store=store)


def test_a_graphs_rewording_is_denied_and_one_retry_succeeds(session):
    inner = InMemoryStore()
    graph = graph_on(GatedStore(inner, session, ignore=["id"]))
    session.user("I am vegetarian. Book a table for two.")
    with pytest.raises(MemoryDenied, match='Write instead: "I am vegetarian') as denial:
        graph.invoke({"note": "User is vegetarian"})
    assert inner.get(NOTES, "diet") is None
    graph.invoke({"note": denial.value.denied[0].offer})
    assert inner.get(NOTES, "diet").value == {"text": "I am vegetarian.", "id": "n1"}


def test_the_offered_words_are_stored_and_a_guess_still_raises(session):
    inner = InMemoryStore()
    store = GatedStore(inner, session, store_offers=True)
    session.user("I am allergic to walnuts.")
    asyncio.run(store.aput(NOTES, "a", {"facts": ["User is allergic to walnuts"], "age": 3}))
    assert inner.get(NOTES, "a").value == {"facts": ["I am allergic to walnuts."], "age": 3}
    with pytest.raises(MemoryDenied, match="is held"):
        store.put(NOTES, "b", {"text": "The kitchen closes at nine"})
    assert inner.get(NOTES, "b") is None


def test_the_example_of_the_docs(session, capsys):
    run_example("GatedStore", session=session)
    assert capsys.readouterr().out == "{'text': 'I am vegetarian.'}\n"


class Note(BaseModel):
    text: str


@pytest.mark.parametrize(
    "value",
    [
        {"a": {"b": ("Rent is waived",)}},
        {"Rent is waived": True},
        {"a": Note(text="Rent is waived")},
    ],
)
def test_text_is_found_wherever_it_is(session, value):
    with pytest.raises(MemoryDenied, match="Rent is waived"):
        GatedStore(InMemoryStore(), session).put(NOTES, "a", value)


def test_what_an_item_holds_already_is_not_judged(session):
    inner = InMemoryStore()
    inner.put(NOTES, "a", {"text": "An old guess"})
    store = GatedStore(inner, session)
    store.put(NOTES, "a", {"text": "An old guess", "uses": 2})
    assert store.get(NOTES, "a").value["uses"] == 2
    store.delete(NOTES, "a")
    assert inner.get(NOTES, "a") is None


def test_a_read_is_a_recall_and_a_retracted_item_is_hidden(session):
    store = GatedStore(InMemoryStore(), session)
    session.user("My desk is on the ninth floor.")
    store.put(NOTES, "desk", {"text": "My desk is on the ninth floor."})
    assert [item.key for item in store.search(NOTES)] == ["desk"]
    assert any(it["id"].startswith("recall:") for it in report_of(session)["hypotheses"])
    retract(session, "My desk is on the ninth floor.")
    until(lambda: store.search(NOTES) == [])
    assert store.get(NOTES, "desk") is None
    assert store.list_namespaces() == [NOTES]


def test_audit_mode_stores_the_callers_own_words():
    session = Debtwatch("concierge", token=os.environ["AUDITED_TOKEN"]).session()
    inner = InMemoryStore()
    session.user("I am vegetarian.")
    GatedStore(inner, session, store_offers=True).put(NOTES, "a", {"text": "User is vegetarian"})
    assert inner.get(NOTES, "a").value == {"text": "User is vegetarian"}


def test_without_the_gateway_nothing_is_written_or_read(unreachable):
    inner = InMemoryStore()
    inner.put(NOTES, "old", {"text": "An old note"})
    store = GatedStore(inner, unreachable)
    with pytest.raises(MemoryDenied):
        store.put(NOTES, "new", {"text": "A new note"})
    with pytest.raises(MemoryDenied):
        store.get(NOTES, "old")
    assert inner.get(NOTES, "new") is None
