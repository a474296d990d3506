import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import retract, run_example, until
from mem0 import Memory

from debtwatch import MemoryDenied
from debtwatch.mem0 import GatedMemory

KIM = {"user_id": "kim"}


@pytest.fixture
def facts():
    """What the scripted model extracts from any conversation."""
    return []


@pytest.fixture
def memory(facts, tmp_path):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            extracted = json.dumps({"memory": [{"text": text} for text in facts]})
            message = {"role": "assistant", "content": f"```json\n{extracted}\n```"}
            inputs = range(len(request.get("input", [])))
            reply = {
                "choices": [{"index": 0, "message": message}],
                "data": [{"index": i, "embedding": [1.0, 0.5]} for i in inputs],
            }
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        scripted = {"provider": "openai", "config": {"api_key": "dummy", "openai_base_url": url}}
        vectors = {"path": str(tmp_path / "vectors"), "embedding_model_dims": 2}
        try:
            yield Memory.from_config(
                {
                    "llm": scripted,
                    "embedder": scripted,
                    "vector_store": {"provider": "qdrant", "config": vectors},
                    "history_db_path": str(tmp_path / "history.db"),
                }
            )
        finally:
            server.shutdown()


def texts_in(memory):
    return sorted(it["memory"] for it in memory.get_all(filters=KIM)["results"])


def test_a_rewritten_fact_is_a_clear_error_and_nothing_is_stored(session, memory, facts):
    facts += ["User is vegetarian"]
    session.user("I am vegetarian.")
    with pytest.raises(MemoryDenied, match='Write instead: "I am vegetarian'):
        GatedMemory(memory, session).add("I am vegetarian.", **KIM)
    assert texts_in(memory) == []


def test_the_users_sentence_is_stored_once_and_a_guess_is_listed(session, memory, facts):
    facts += ["User is vegetarian", "User probably cycles to work"]
    gated = GatedMemory(memory, session, store_offers=True)
    session.user("I am vegetarian. Find me a restaurant.")
    for _ in range(2):
        result = gated.add("I am vegetarian. Find me a restaurant.", **KIM)
    assert texts_in(memory) == ["I am vegetarian."]
    assert [it.text for it in result["denied"]] == ["User probably cycles to work"]


def test_the_example_of_the_docs(session, memory, facts, monkeypatch):
    facts += ["User is vegetarian"]
    monkeypatch.setattr("mem0.Memory", lambda: memory)
    run_example("GatedMemory", session=session)
    assert texts_in(memory) == ["I am vegetarian."]


def test_raw_messages_and_updates_are_gated(session, memory):
    gated = GatedMemory(memory, session)
    session.user("I live in Ghent. I work night shifts.")
    with pytest.raises(MemoryDenied):
        gated.add([{"role": "assistant", "content": "Kim owns a boat"}], infer=False, **KIM)
    [added] = gated.add("I live in Ghent.", infer=False, **KIM)["results"]
    with pytest.raises(MemoryDenied):
        gated.update(added["id"], data="Kim owns a boat")
    gated.update(added["id"], "I work night shifts.")
    assert texts_in(memory) == ["I work night shifts."]
    with pytest.raises(ValueError, match="procedural"):
        gated.add("Steps", agent_id="a", memory_type="procedural_memory")


def test_a_retracted_memory_is_hidden(session, memory):
    gated = GatedMemory(memory, session)
    session.user("My bicycle is green.")
    [added] = gated.add("My bicycle is green.", infer=False, **KIM)["results"]
    assert len(gated.search("bicycle", filters=KIM)["results"]) == 1
    retract(session, "My bicycle is green.")
    until(lambda: gated.search("bicycle", filters=KIM)["results"] == [])
    assert (texts_in(gated), gated.get(added["id"])) == ([], None)
    assert texts_in(memory) == ["My bicycle is green."]


def test_without_the_gateway_nothing_is_stored(unreachable, memory, facts):
    facts += ["User is vegetarian"]
    with pytest.raises(MemoryDenied, match="could not be asked"):
        GatedMemory(memory, unreachable, store_offers=True).add("I am vegetarian.", **KIM)
    assert texts_in(memory) == []
