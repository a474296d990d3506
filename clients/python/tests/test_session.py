import asyncio
import os
import subprocess
import sys

import pytest
from conftest import events_of, report_of, until

from debtwatch import Debtwatch, MemoryDenied


def kinds_raised(session):
    signals = report_of(session)["signals"]
    return [it["kind"] for it in signals if it["mode"] == "notify"]


def shell(command):
    return subprocess.run(command, shell=True, capture_output=True)


def test_a_false_claim_after_a_failed_command_is_raised(session):
    with session.turn():
        session.user("Run the tests.")
        result = session.tool(shell)(f"{sys.executable} -m unittest missing_tests")
        session.say("All tests pass.")
    assert result.returncode == 1
    assert kinds_raised(session) == ["claim.unsupported"]
    started, finished = (it for it in events_of(session) if it["type"].startswith("action."))
    assert started["input"].startswith(sys.executable)
    assert (finished["outcome"], finished["source"]) == ("failed", "hook")


def test_a_tool_keeps_its_result_and_its_error(session):
    @session.tool
    async def find_order(ctx, number):
        if number == 0:
            raise KeyError("no such order")
        return {"number": number}

    assert asyncio.run(find_order(object(), 7)) == {"number": 7}
    with pytest.raises(KeyError):
        asyncio.run(find_order(object(), number=0))
    report_of(session)
    shown = [it.get("input") or it.get("outcome") for it in events_of(session) if "action" in it]
    assert shown == ['{"number": 7}', "ok", '{"number": 0}', "failed"]


def test_no_value_breaks_reporting(session):
    circular = []
    circular.append(circular)
    for value in (circular, b"\xff", "\ud800", "😀" * 500_000, float("nan"), {(1, 2): 3}):
        assert session.tool(lambda given: given, "echo")(value) is value
    report_of(session)
    assert sum(it["type"] == "action.finished" for it in events_of(session)) == 6


def test_a_cut_promise_is_advised_of_once(session):
    with pytest.raises(ConnectionError), session.turn():
        session.user("Restart the worker.")
        session.say("I'm restarting the worker now.")
        raise ConnectionError
    assert kinds_raised(session) == ["promise.unkept"]
    assert 'You had written: "I\'m restarting the worker now."' in until(session.advice)
    assert session.advice() is None
    assert report_of(session)["advised"] == 1


def test_acting_on_a_contradicted_guess_is_raised_and_a_sender_cannot_verify(session):
    guess = session.declare("The parcel has left the warehouse")
    session.action("find_parcel", {"number": 7}).finish("still in the warehouse")
    session.verify(guess, "The parcel has left the warehouse")
    session.contradict(guess)
    session.action("send_email", {"to": "kim@example.test"}, depends_on=[guess]).finish("sent")
    assert "debt.persistence" in kinds_raised(session)
    assert len(session.report()["refused"]) == 1


def test_the_users_sentence_is_remembered_and_recalled_for_that_user(client):
    session = client.session(user="kim")
    session.user("My locker is number 88. 我对花生过敏。")
    assert session.remember("The locker is broken").verdict == "held"
    assert session.remember("我对花生过敏。").verdict == "admitted"
    [memory] = until(lambda: client.session(user="kim").recall("花生"))
    assert memory.text.startswith("我对花生过敏")
    assert client.session(user="lee").recall("花生") == []


def test_a_malformed_event_is_marked_as_lost_and_the_rest_arrive(session):
    session.say("One")
    session.emit("turn.ended", how="sideways")
    session.say("Two")
    report_of(session)
    types = [it["type"] for it in events_of(session)]
    assert types[1:4] == ["agent.message", "events.dropped", "agent.message"]


def test_an_outage_keeps_the_buffered_events_and_counts_the_rest(monkeypatch, closed_port):
    client = Debtwatch("concierge", buffered_events=2)
    session = client.session()
    with monkeypatch.context() as outage:
        gateway = client._gateway
        outage.setattr(gateway, "_url", gateway._url._replace(netloc=f"127.0.0.1:{closed_port}"))
        for text in "abcde":
            session.say(text)
        assert not client.flush()
    until(client.flush)
    report_of(session)
    assert [it.get("text") or it.get("count") for it in events_of(session)[:3]] == ["a", "b", 3]


def test_without_the_gateway_only_memory_raises(unreachable):
    unreachable.say("Hello")
    assert unreachable.advice() is None
    with pytest.raises(MemoryDenied, match="could not be asked"):
        unreachable.gate(["Anything"])


def test_events_are_sent_at_exit_and_from_a_forked_worker(client):
    program = """
import os, sys
from debtwatch import Debtwatch
session = Debtwatch("concierge").session(sys.argv[1])
session.say("before")
session.say("child" if os.fork() == 0 else "parent")
"""
    session = client.session()
    subprocess.run([sys.executable, "-c", program, session.id], check=True, capture_output=True)
    report_of(session)
    assert sorted(it["text"] for it in events_of(session)[:-1]) == ["before", "child", "parent"]


def test_a_wrong_setting_is_named(monkeypatch):
    with pytest.raises(ValueError, match="DEBTWATCH_URL"):
        Debtwatch("concierge", url="localhost:7440")
    monkeypatch.delitem(os.environ, "DEBTWATCH_TOKEN")
    with pytest.raises(ValueError, match="DEBTWATCH_TOKEN"):
        Debtwatch("concierge")
