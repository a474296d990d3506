"""The memory gate in front of a LangGraph store."""

import asyncio
import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast

from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result
from pydantic import BaseModel

from ._session import Session

#: A field's name states something too once it is more than an identifier.
_READS_AS_WORDS = re.compile(r"\S\s+\S|[\u4e00-\u9fff]{7}")


def _is_write(op: Op) -> bool:
    return isinstance(op, PutOp) and op.value is not None


class GatedStore(BaseStore):
    """A store that takes only admitted text and never returns retracted text, for one session.

    A denied write raises `MemoryDenied`. With `store_offers`, a denied string gives way to the
    admitted words that Debtwatch offers for it, and only one with no offer raises.
    `ignore` names the fields that state nothing, such as ids and tags, at any depth.
    """

    def __init__(
        self,
        store: BaseStore,
        session: Session,
        *,
        store_offers: bool = False,
        ignore: Iterable[str] = (),
    ) -> None:
        self._store, self._session = store, session
        self._store_offers = store_offers
        self._ignored = {ignore} if isinstance(ignore, str) else set(ignore)
        self.supports_ttl, self.ttl_config = store.supports_ttl, store.ttl_config

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        reads = self._reads_before(ops)
        stored = self._store.batch(reads) if reads else []
        return self._screened(self._store.batch(self._gated(ops, stored)))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        reads = self._reads_before(ops)
        stored = await self._store.abatch(reads) if reads else []
        gated = await asyncio.to_thread(self._gated, ops, stored)
        return await asyncio.to_thread(self._screened, await self._store.abatch(gated))

    def _reads_before(self, ops: list[Op]) -> list[Op]:
        writes = [op for op in ops if isinstance(op, PutOp) and _is_write(op)]
        return [GetOp(op.namespace, op.key, refresh_ttl=False) for op in writes]

    def _gated(self, ops: list[Op], stored: list[Result]) -> list[Op]:
        """The operations as they may run. What an item holds already is not judged again."""
        places = [i for i, op in enumerate(ops) if _is_write(op)]
        added: list[str] = []
        for i, item in zip(places, stored, strict=True):
            held = set(self._texts_in(item.value) if isinstance(item, Item) else [])
            added += [it for it in self._texts_in(getattr(ops[i], "value", None)) if it not in held]
        words = self._session.gate(added, store_offers=self._store_offers)
        offered = {old: new for old, new in zip(added, words, strict=True) if old != new}
        if not offered:
            return ops
        return [
            op._replace(value=self._mapped(op.value, lambda text: offered.get(text, text)))
            if isinstance(op, PutOp)
            else op
            for op in ops
        ]

    def _screened(self, results: list[Result]) -> list[Result]:
        found = [
            it for result in results for it in (result if isinstance(result, list) else [result])
        ]
        items = [it for it in found if isinstance(it, Item)]
        sound = self._session.screen(items, lambda item: self._texts_in(item.value))
        hidden = {id(it) for it in items} - {id(it) for it in sound}
        return [
            cast(Result, [it for it in result if id(it) not in hidden])
            if isinstance(result, list)
            else (None if id(result) in hidden else result)
            for result in results
        ]

    def _texts_in(self, value: object) -> list[str]:
        texts: list[str] = []

        def note(text: str) -> str:
            texts.append(text)
            return text

        self._mapped(value, note)
        return texts

    def _mapped(self, value: Any, change: Callable[[str], str]) -> Any:
        """The value as a store that keeps JSON would see it, with each text changed."""
        if isinstance(value, str):
            return change(value) if value.strip() else value
        if isinstance(value, BaseModel):
            value = value.model_dump()
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            value = dataclasses.asdict(value)
        if isinstance(value, list | tuple | set | frozenset):
            return [self._mapped(it, change) for it in value]
        if not isinstance(value, Mapping):
            return value
        return {
            (
                change(name)
                if _READS_AS_WORDS.search(str(name)) and isinstance(name, str)
                else name
            ): (it if name in self._ignored else self._mapped(it, change))
            for name, it in value.items()
        }
