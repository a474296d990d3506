"""Writes one session straight to Debtwatch's event topic, and prints its id.

An agent leans on a guess and tries to verify it by itself, which is refused. An observer then checks it and signs.
docs/kafka.md shows how to run it.
"""

import base64
import hmac
import os
import sys
import uuid
from datetime import datetime, timezone
from pathlib import Path

from confluent_kafka import KafkaException, Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

TOPIC = os.environ.get("DEBTWATCH_TOPIC_PREFIX", "debtwatch.") + "events"
SCHEMA = Path(__file__).resolve().parents[2] / "schemas" / "event.avsc"


def signature(key: str, value: bytes) -> str:
    """The header for a record's value, from a key as `debtwatch key create` prints it."""
    key_id, secret = key.strip().split(":", 1)
    return f"v1,{key_id},{base64.b64encode(hmac.digest(secret.encode(), value, 'sha256')).decode()}"


class Session:
    def __init__(self, tenant: str, session: str, agent: str):
        self.common = {"tenant": tenant, "session": session, "agent": agent}
        self.failures = []
        registry = SchemaRegistryClient({"url": os.environ["DEBTWATCH_SCHEMA_REGISTRY_URL"]})
        # The topic's name gives the subject, as it does for Debtwatch's own services.
        self.serialize = AvroSerializer(registry, SCHEMA.read_text("utf-8"), conf={"subject.name.strategy.type": "TOPIC"})
        self.producer = Producer(
            {
                "bootstrap.servers": os.environ["DEBTWATCH_KAFKA_BROKERS"],
                # librdkafka's default, CRC32, would put the session on another partition than Debtwatch expects.
                "partitioner": "murmur2_random",
                # This brings acks=all, and keeps records in order across retries.
                "enable.idempotence": True,
            }
        )

    def send(self, event_type: str, details: dict, signing_key: str = "") -> str:
        """Queues an event and returns its id. Unsigned, it is the agent's word. Signed, it is the word of the key's role."""
        noun, verb = event_type.split(".")
        event = {
            **self.common,
            "id": str(uuid.uuid4()),
            "type": event_type,
            "at": datetime.now(timezone.utc).isoformat(),
            noun + verb.capitalize(): details,
        }
        value = self.serialize(event, SerializationContext(TOPIC, MessageField.VALUE))
        self.producer.produce(
            TOPIC,
            key=f"{event['tenant']}/{event['session']}",
            value=value,
            headers={"debtwatch-signature": signature(signing_key, value)} if signing_key else {},
            on_delivery=lambda error, _: error and self.failures.append(error),
        )
        self.producer.poll(0)
        return event["id"]

    def flush(self) -> None:
        """Returns once Kafka has every event, and raises otherwise."""
        if self.producer.flush(60):
            raise TimeoutError("Kafka did not take every event within a minute")
        if self.failures:
            raise KafkaException(self.failures[0])


def main(tenant: str = "acme", session_id: str = "") -> None:
    session_id = session_id or f"migration-{uuid.uuid4()}"
    observer = os.environ["DEBTWATCH_SIGNING_KEY"]
    session = Session(tenant, session_id, "migrator")
    guess = {"hypothesis": "h1", "statement": "The replica has caught up"}

    session.send("hypothesis.declared", guess)
    session.send("action.started", {"action": "a1", "tool": "bash", "input": "./export.sh replica", "dependsOn": ["h1"]})
    output = session.send("action.finished", {"action": "a1", "outcome": "ok", "output": "exported 1,204 rows"})
    session.send("hypothesis.verified", {**guess, "evidence": output})

    # In a real fleet this is another process, and the agent cannot read its key.
    probe = session.send("evidence.recorded", {"content": "replication lag: 0 s"}, observer)
    session.send("hypothesis.verified", {**guess, "evidence": probe}, observer)

    session.flush()
    print(session_id)


if __name__ == "__main__":
    main(*sys.argv[1:])
