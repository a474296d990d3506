"""The tests need a running `debtwatch serve`, which test/clients/python.test.ts starts."""

import json
import os
import re
import socket
import time
import uuid
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from debtwatch import Debtwatch


def until(check):
    deadline = time.monotonic() + 60
    while not (result := check()):
        assert time.monotonic() < deadline, "waited a minute in vain"
        time.sleep(0.05)
    return result


def run_example(word, **given):
    """Runs the first example of docs/python.md that holds the word."""
    page = (Path(__file__).parents[3] / "docs/python.md").read_text()
    exec(next(it for it in re.findall(r"```python\n(.*?)```", page, re.S) if word in it), given)


def as_human(path, body=None):
    headers = {"authorization": f"Bearer {os.environ['HUMAN_TOKEN']}"}
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(os.environ["DEBTWATCH_URL"] + path, data, headers)) as reply:
        return json.load(reply)


def report_of(session):
    """The report, once all that the session has sent is folded."""
    mark = session.record("end of the test")

    def is_folded():
        return session.report() and events_of(session)[-1]["id"] == mark

    until(is_folded)
    return session.report()


def events_of(session):
    return [it["event"] for it in as_human(f"/v1/sessions/{session.id}/timeline")["timeline"]]


def retract(session, text):
    """A person rejects an admitted memory."""
    memories = report_of(session)["memories"]
    [stored] = {it["stored"] for it in memories if it["text"] == text}
    assert as_human(f"/v1/memories/{stored}/reject", {})["verdict"] == "retracted"


@pytest.fixture
def client():
    return Debtwatch("concierge")


@pytest.fixture
def session(client):
    return client.session(user=str(uuid.uuid4()))


@pytest.fixture
def closed_port():
    """A port of this machine that refuses connections for as long as the test runs."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def unreachable(closed_port):
    return Debtwatch("concierge", url=f"http://127.0.0.1:{closed_port}").session()
