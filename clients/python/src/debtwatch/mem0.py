"""The memory gate in front of mem0."""

import copy
import json
from typing import Any

from mem0 import Memory

from ._gateway import Json
from ._memory import Judgement, MemoryDenied, denial_of
from ._session import Session


class _GatedExtraction:
    """Stands in for mem0's model during one `add`, and passes on only the admitted facts."""

    def __init__(self, model: Any, session: Session, store_offers: bool) -> None:
        self._model, self._session, self._store_offers = model, session, store_offers
        self.denied: list[Judgement] = []
        self.failure: MemoryDenied | None = None

    def generate_response(self, *args: Any, **named: Any) -> Any:
        answer = self._model.generate_response(*args, **named)
        if "response_format" not in named:  # It is describing an image.
            return answer
        facts = _facts_in(answer or "")
        try:
            texts = [fact["text"] for fact in facts]
            words, self.denied = self._session.judge(texts, store_offers=self._store_offers)
            if self.denied and not self._store_offers:
                raise denial_of(self.denied)
        except MemoryDenied as failure:
            # mem0 would report it as an error of the model.
            self.failure, words = failure, {}
        kept = [{**fact, "text": words[fact["text"]]} for fact in facts if fact["text"] in words]
        return json.dumps({"memory": kept})


def _facts_in(answer: str) -> list[Json]:
    """As in mem0, an answer that cannot be read holds none."""
    answer = answer.rpartition("</think>")[2]
    try:
        facts = json.loads(answer[answer.find("{") : answer.rfind("}") + 1], strict=False)["memory"]
        return [
            fact for fact in facts if isinstance(fact.get("text"), str) and fact["text"].strip()
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        return []


def _texts_in(found: Json) -> list[str]:
    return [found["memory"]] if found.get("memory") else []


class GatedMemory:
    """A mem0 `Memory` that takes only admitted text and never returns retracted text.

    It speaks for one session. A denied write raises `MemoryDenied`. With `store_offers`, a denied
    text gives way to the admitted words that Debtwatch offers for it.
    """

    def __init__(self, memory: Memory, session: Session, *, store_offers: bool = False) -> None:
        if not isinstance(memory, Memory):
            raise TypeError("Only mem0.Memory can be gated, and not AsyncMemory or MemoryClient")
        self._memory, self._session, self._store_offers = memory, session, store_offers

    def add(self, messages: str | Json | list[Json], *, infer: bool = True, **options: Any) -> Json:
        """With `store_offers`, extracted facts that have no offer are listed under `denied`."""
        if options.get("memory_type"):
            raise ValueError(
                "A procedural memory is the model's own summary, which is never admitted"
            )
        if not infer:
            return dict(self._memory.add(self._gated(messages), infer=False, **options))
        extraction = _GatedExtraction(self._memory.llm, self._session, self._store_offers)
        # A copy shares the stores, and leaves other threads their own model.
        memory = copy.copy(self._memory)
        memory.llm = extraction
        result = memory.add(messages, **options)
        if extraction.failure:
            raise extraction.failure
        return {**result, "denied": extraction.denied}

    def _gated(self, given: str | Json | list[Json]) -> list[Json]:
        if isinstance(given, str):
            given = {"role": "user", "content": given}
        messages = given if isinstance(given, list) else [given]
        stored = [it for it in messages if it.get("role") != "system" and it.get("content")]
        if not all(isinstance(it["content"], str) for it in stored):
            raise TypeError("With infer=False, each message's content has to be a string")
        words = self._gate([it["content"] for it in stored])
        return [{**it, "content": text} for it, text in zip(stored, words, strict=True)]

    def _gate(self, texts: list[str]) -> list[str]:
        return self._session.gate(texts, store_offers=self._store_offers)

    def update(self, memory_id: str, text: str | None = None, **options: Any) -> Json:
        older_spelling = options.pop("data", None)
        text = older_spelling if text is None else text
        words = None if text is None else self._gate([text])[0]
        return dict(self._memory.update(memory_id, words, **options))

    def get(self, memory_id: str) -> Json | None:
        found: Json | None = self._memory.get(memory_id)
        return found if found and self._session.screen([found], _texts_in) else None

    def get_all(self, **options: Any) -> Json:
        return self._screened(self._memory.get_all(**options))

    def search(self, query: str, **options: Any) -> Json:
        return self._screened(self._memory.search(query, **options))

    def _screened(self, reply: Json) -> Json:
        return {**reply, "results": self._session.screen(reply["results"], _texts_in)}

    def delete(self, memory_id: str) -> Json:
        return dict(self._memory.delete(memory_id))

    def delete_all(self, **options: Any) -> Json:
        return dict(self._memory.delete_all(**options))
