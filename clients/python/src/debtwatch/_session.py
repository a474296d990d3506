import functools
import inspect
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timezone
from typing import Any, Literal, TypeVar, cast
from urllib.parse import urlencode

from . import _advice, _limits
from ._calls import arguments_of, input_of, result_of, text_of
from ._gateway import Gateway, GatewayError, encoded
from ._memory import (
    Judgement,
    Memory,
    MemoryDenied,
    denial_of,
    denied_among,
    judgement_of,
    look_up,
)
from ._outbox import Outbox, Sender, log

Item = TypeVar("Item")
Tool = TypeVar("Tool", bound=Callable[..., Any])


class Action:
    """A tool call under way."""

    def __init__(self, session: "Session", id: str) -> None:
        self._session = session
        self.id = id

    def finish(self, result: object = None) -> str:
        """Ends it with what the tool returned or raised, and gives the id to cite that by."""
        outcome, output = result_of(result)
        return self._session.emit("action.finished", action=self.id, outcome=outcome, output=output)


class Session:
    """One run or conversation of an agent. Reporting never waits for the gateway, or raises."""

    def __init__(
        self, gateway: Gateway, outbox: Outbox, sender: Sender, about: dict[str, str]
    ) -> None:
        self.id = sender.session
        #: The id of the latest tool output, record or user message.
        self.last_evidence = ""
        self._gateway, self._outbox, self._sender, self._about = gateway, outbox, sender, about
        self._reader = {"agent": sender.agent} | {k: v for k, v in about.items() if k == "user"}
        self._last_event: str | None = None
        self._advised: set[tuple[str, str]] = set()
        self._introduce()

    def _introduce(self) -> None:
        if self._about:
            id = uuid.uuid5(uuid.NAMESPACE_OID, repr(self._about))
            self.emit("session.started", id=f"started.{id}", **self._about)

    def emit(self, type: str, **fields: object) -> str:
        """Any event, with its fields spelled as in docs/events.md. Gives its id."""
        id = str(fields.get("id") or uuid.uuid4())
        at = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        given = {name: value for name, value in fields.items() if value is not None}
        event = {"at": at, **given, **self._sender._asdict(), "type": type, "id": id}
        self._outbox.add(self._sender, event)
        if not id.startswith(("started.", "recall.")):  # These may be dropped as repeats.
            self._last_event = id
        if type in ("action.finished", "evidence.recorded", "user.message"):
            self.last_evidence = id
        return id

    def user(self, text: str) -> str:
        # If the session has expired meanwhile, these words would be filed under no user.
        self._introduce()
        return self.emit("user.message", text=text_of(text))

    def say(self, text: str | None) -> None:
        if text:
            self.emit("agent.message", text=text_of(text))

    def wait(self) -> None:
        """The agent is blocked on a person, until its next event."""
        self.emit("turn.waiting")

    def end_turn(self, how: Literal["completed", "cut", "interrupted"] = "completed") -> None:
        self.emit("turn.ended", how=how)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Ends the turn with the block: completed, cut by an error, or interrupted."""
        try:
            yield
        except BaseException as error:
            self.end_turn("cut" if isinstance(error, Exception) else "interrupted")
            raise
        self.end_turn()

    def end(self) -> None:
        self.emit("session.ended")

    def action(
        self,
        tool: str,
        arguments: object,
        *,
        depends_on: Sequence[str] | None = None,
        risk: Literal["high"] | None = None,
    ) -> Action:
        """Starts a call that the agent's framework runs."""
        id, input = str(uuid.uuid4()), input_of(arguments)
        self.emit(
            "action.started", action=id, tool=tool, input=input, dependsOn=depends_on, risk=risk
        )
        return Action(self, id)

    def tool(self, run: Tool, name: str | None = None) -> Tool:
        """The same function, plain or async, with every call reported."""

        @contextmanager
        def reported(args: tuple[Any, ...], named: dict[str, Any]) -> Iterator[Action]:
            action = self.action(name or run.__name__, arguments_of(run, args, named))
            try:
                yield action
            except BaseException as error:
                action.finish(error)
                raise

        @functools.wraps(run)
        def call(*args: Any, **named: Any) -> Any:
            with reported(args, named) as action:
                result = run(*args, **named)
            action.finish(result)
            return result

        @functools.wraps(run)
        async def call_async(*args: Any, **named: Any) -> Any:
            with reported(args, named) as action:
                result = await run(*args, **named)
            action.finish(result)
            return result

        return cast(Tool, call_async if inspect.iscoroutinefunction(run) else call)

    def record(self, content: str) -> str:
        """Something that was seen. Gives the id to cite it by."""
        return self.emit("evidence.recorded", content=text_of(content))

    def declare(
        self, statement: str, *, id: str | None = None, derived_from: Sequence[str] | None = None
    ) -> str:
        """States a guess, and gives its id."""
        id = id or f"h-{uuid.uuid4().hex[:12]}"
        self.emit(
            "hypothesis.declared", hypothesis=id, statement=statement, derivedFrom=derived_from
        )
        return id

    def adopt(self, hypothesis: str) -> None:
        """Until the turn ends, every action that names no hypothesis depends on this one."""
        self.emit("hypothesis.adopted", hypothesis=hypothesis)

    def contradict(self, hypothesis: str, evidence: str | None = None) -> None:
        evidence = evidence or self.last_evidence
        self.emit("hypothesis.contradicted", hypothesis=hypothesis, evidence=evidence)

    def revise(self, hypothesis: str, statement: str) -> None:
        self.emit("hypothesis.revised", hypothesis=hypothesis, statement=statement)

    def withdraw(self, hypothesis: str) -> None:
        self.emit("hypothesis.withdrawn", hypothesis=hypothesis)

    def verify(self, hypothesis: str, statement: str, evidence: str | None = None) -> None:
        """Counts only with an observer's, a hook's or a human's token."""
        evidence = evidence or self.last_evidence
        self.emit(
            "hypothesis.verified", hypothesis=hypothesis, statement=statement, evidence=evidence
        )

    def _await_sent(self, seconds: float) -> None:
        """An answer is worth nothing while a contradiction may still be in the buffer."""
        if not self._outbox.flush(seconds):
            raise GatewayError("the session's earlier events could not be sent")

    def report(self) -> dict[str, Any] | None:
        """The session's report, with all that this object has sent. Raises `GatewayError`."""
        self._await_sent(_limits.BRIEF_WAIT_SECONDS)
        return _advice.report_after(self._gateway, self.id, self._last_event)

    def advice(self) -> str | None:
        """A note for the model on open incidents that it has not been told of."""
        try:
            report = self.report()
        except GatewayError as error:
            log.warning("There is no advice: %s", error)
            return None
        note = _advice.note_on(report, self._advised) if report else None
        if note:
            self.emit("advice.given", text=note[: _limits.STATEMENT_CHARS])
        return note

    @contextmanager
    def _asking(self, otherwise: str) -> Iterator[None]:
        try:
            self._await_sent(_limits.ANSWER_SECONDS)
            yield
        except GatewayError as error:
            message = f"Debtwatch could not be asked, so {otherwise} ({error}). Try again later."
            raise MemoryDenied(message) from error

    def remember(self, text: str, basis: Sequence[str] = ()) -> Judgement:
        """Asks Debtwatch to keep a memory itself."""
        request = {**self._sender._asdict(), "text": text, "basis": list(basis)}
        with self._asking("nothing was saved"):
            result = self._gateway.request("/v1/memories", encoded(request))
        return judgement_of(result.get("text", text), result)

    def recall(self, query: str, limit: int = 10) -> list[Memory]:
        """The admitted memories that match. Each becomes a candidate of this session."""
        search = urlencode({**self._reader, "q": query, "limit": limit})
        with self._asking("nothing is recalled"):
            found = self._gateway.request(f"/v1/memories?{search}")["memories"]
        return [self._recalled(it["id"], it["text"]) for it in found]

    def _recalled(self, id: str, text: str) -> Memory:
        self.emit("memory.recalled", id=f"recall.{id}", memory=id, text=text)
        return Memory(id, text, f"recall:{id}")

    def judge(
        self, texts: Sequence[str], *, store_offers: bool = False
    ) -> tuple[dict[str, str], list[Judgement]]:
        """For each text that may be stored, the words to store; and the texts that may not."""
        if not texts:
            return {}, []
        with self._asking("nothing was saved"):
            denied = denied_among(self._gateway, self._sender, texts)
            offers = {it.text: it.offer for it in denied if it.offer and store_offers}
            # An offer goes through the gate too, which records it as the memory.
            refused = denied_among(self._gateway, self._sender, list(offers.values()))
        offers = {old: new for old, new in offers.items() if all(new != it.text for it in refused)}
        stopped = {it.text for it in denied}
        words = {text: text for text in texts if text not in stopped} | offers
        return words, [it for it in denied if it.text not in offers]

    def gate(self, texts: Sequence[str], *, store_offers: bool = False) -> list[str]:
        """Before a write to your own store: the words to store for each text, or `MemoryDenied`."""
        words, denied = self.judge(texts, store_offers=store_offers)
        if denied:
            raise denial_of(denied)
        return [words[text] for text in texts]

    def screen(self, items: Sequence[Item], texts_of: Callable[[Item], list[str]]) -> list[Item]:
        """After a read from your own store: the items that hold no retracted text."""
        texts = [texts_of(item) for item in items]
        if not any(texts):
            return list(items)
        with self._asking("no memory is returned"):
            known = look_up(self._gateway, self._reader, [it for some in texts for it in some])
        sound = []
        for item, some in zip(items, texts, strict=True):
            if any(known[text].get("verdict") == "retracted" for text in some):
                continue
            sound.append(item)
            for text in some:
                if known[text].get("verdict") == "admitted":
                    self._recalled(known[text]["id"], text)
        return sound
