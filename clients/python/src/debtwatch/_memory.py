import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from . import _limits
from ._gateway import Gateway, Json, encoded
from ._outbox import Sender


@dataclass(frozen=True)
class Judgement:
    text: str
    verdict: Literal["admitted", "held", "rejected", "retracted"]
    reason: str
    #: With a denial: the admitted words that come nearest, to save instead.
    offer: str | None = None
    #: The stored memory.
    id: str | None = None


@dataclass(frozen=True)
class Memory:
    id: str
    text: str
    #: The candidate that recalling it has declared in the session.
    hypothesis: str


class MemoryDenied(Exception):
    """The gate stopped a write, or could not be asked. The message is written for the agent."""

    def __init__(self, message: str, denied: Sequence[Judgement] = ()) -> None:
        super().__init__(message)
        self.denied = list(denied)


def quoted(text: str) -> str:
    """Text from a trace as one line, so that it cannot pass for the words around it."""
    return json.dumps(text, ensure_ascii=False)


def denial_of(denied: Sequence[Judgement]) -> MemoryDenied:
    lines = ["Debtwatch did not admit this to memory, so nothing was saved:"]
    for it in sorted(denied, key=lambda it: not it.offer)[: _limits.DENIED_TEXTS]:
        way_out = f"Write instead: {quoted(it.offer)}" if it.offer else it.reason
        lines.append(f"- {quoted(it.text)} is {it.verdict}. {way_out}")
    if len(denied) > _limits.DENIED_TEXTS:
        lines.append(f"- and {len(denied) - _limits.DENIED_TEXTS} more")
    return MemoryDenied("\n".join(lines), denied)


def judgement_of(text: str, result: Json) -> Judgement:
    return Judgement(
        text, result["verdict"], result["reason"], result.get("offer"), result.get("id")
    )


def _ask(
    gateway: Gateway, route: str, fields: Json, given: Sequence[str]
) -> Iterator[tuple[str, Json, Json]]:
    """Each distinct text, with its result and the reply that held it."""
    texts = list(dict.fromkeys(given))
    for start in range(0, len(texts), _limits.REQUEST_TEXTS):
        some = texts[start : start + _limits.REQUEST_TEXTS]
        # Of a text that is too long, the gateway gets just enough to find that out.
        cut = [text[: _limits.STATEMENT_CHARS + 1] for text in some]
        reply = gateway.request(f"/v1/memories/{route}", encoded({**fields, "texts": cut}))
        for text, result in zip(some, reply["results"], strict=True):
            yield text, result, reply


def denied_among(gateway: Gateway, sender: Sender, texts: Sequence[str]) -> list[Judgement]:
    """The texts of one write that must not be stored. In audit mode there are none."""
    fields = {**sender._asdict(), "write": str(uuid.uuid4())}
    return [
        judgement_of(text, result)
        for text, result, reply in _ask(gateway, "gate", fields, texts)
        if reply["allowed"] is not True and result["verdict"] != "admitted"
    ]


def look_up(gateway: Gateway, reader: Json, texts: Sequence[str]) -> dict[str, Json]:
    """What is stored for each text. It records nothing."""
    return {text: result for text, result, _ in _ask(gateway, "lookup", reader, texts)}
