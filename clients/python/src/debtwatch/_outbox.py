import logging
import os
import threading
import uuid
from collections import Counter, deque
from typing import NamedTuple

from . import _limits
from ._gateway import Gateway, GatewayError, Json, encoded

log = logging.getLogger("debtwatch")


class Sender(NamedTuple):
    session: str
    agent: str


class _Entry(NamedTuple):
    sender: Sender
    line: bytes
    is_loss: bool = False


def _loss(sender: Sender, count: int) -> _Entry:
    """Marks the place of lost events, so that no rule argues from the gap."""
    event = {"id": str(uuid.uuid4()), **sender._asdict(), "type": "events.dropped", "count": count}
    return _Entry(sender, encoded(event), is_loss=True)


class Outbox:
    """Sends events in order from a thread of its own, and retries until the log has them."""

    def __init__(self, gateway: Gateway, capacity: int) -> None:
        self._gateway = gateway
        self._capacity = capacity
        self._reset()

    def _reset(self) -> None:
        self._process = os.getpid()
        self._changed = threading.Condition()
        self._waiting: deque[_Entry] = deque()
        self._bytes = 0
        self._lost: Counter[Sender] = Counter()
        self._queued = self._done = self._failures = 0
        self._is_sending = self._is_urgent = False

    def _lock(self) -> threading.Condition:
        # A forked worker has no sending thread, and what its parent holds is the parent's to send.
        if self._process != os.getpid():
            self._reset()
        return self._changed

    def add(self, sender: Sender, event: Json) -> None:
        entry = _Entry(sender, encoded(event))
        with self._lock():
            if len(self._waiting) >= self._capacity or self._bytes >= _limits.BUFFERED_BYTES:
                if not self._lost:
                    log.warning("The buffer is full, so events are being dropped")
                self._lost[sender] += 1
            else:
                self._queue(entry)
            if not self._is_sending:
                self._is_sending = True
                threading.Thread(target=self._send_all, name="debtwatch", daemon=True).start()

    def _queue(self, entry: _Entry) -> None:
        self._waiting.append(entry)
        self._bytes += len(entry.line)
        self._queued += 1

    def flush(self, seconds: float) -> bool:
        """Whether all that was added before is sent. It gives up when an attempt fails."""
        with self._lock():
            wanted, failures = self._queued + len(self._lost), self._failures
            self._is_urgent = self._done < wanted
            self._changed.notify_all()
            self._changed.wait_for(
                lambda: self._done >= wanted or self._failures > failures, seconds
            )
            return self._done >= wanted

    def _next_batch(self) -> list[_Entry]:
        batch: list[_Entry] = []
        size = 0
        with self._changed:
            for entry in self._waiting:
                if len(batch) == _limits.SEND_EVENTS or size >= _limits.SEND_BYTES:
                    break
                batch.append(entry)
                size += len(entry.line)
            self._is_sending, self._is_urgent = bool(batch), False
        return batch

    def _send(self, batch: list[_Entry]) -> None:
        """An event that is refused gives way to a note of its loss."""
        while batch:
            try:
                self._gateway.request("/v1/events", b"[%s]" % b",".join(it.line for it in batch))
                return
            except GatewayError as error:
                if error.status != 400 or error.index is None:
                    raise
                log.warning("An event was dropped: %s", error)
                refused = batch.pop(error.index)
                if not refused.is_loss:
                    batch.insert(error.index, _loss(refused.sender, 1))

    def _send_all(self) -> None:
        pause = 0.0
        while batch := self._next_batch():
            try:
                self._send(list(batch))
            except GatewayError as error:
                if not pause:
                    log.warning("Events are waiting to be sent: %s", error)
                pause = min(2 * pause or 0.1, _limits.RESEND_PAUSE_SECONDS)
                with self._changed:
                    self._failures += 1
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: self._is_urgent, pause)
                continue
            pause = 0.0
            with self._changed:
                self._bytes -= sum(len(self._waiting.popleft().line) for _ in batch)
                self._done += len(batch)
                for sender, count in self._lost.items():
                    self._queue(_loss(sender, count))
                self._lost.clear()
                self._changed.notify_all()
