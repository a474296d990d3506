"""Strands, with its own instrumentation."""

import story
from strands import Agent, tool
from strands.hooks import BeforeToolCallEvent
from strands.models.openai import OpenAIModel

story.export_spans()
model = OpenAIModel(model_id="scripted")


@tool
def delegate(task: str) -> str:
    """Hand a task to a subagent."""
    return str(Agent(model, name="helper", tools=[tool(story.shell)])(task))


def ask_first(event: BeforeToolCallEvent):
    if event.tool_use["name"] == "deploy" and event.interrupt("approval") != "yes":
        event.cancel_tool = True


agent = Agent(
    model,
    name="ops",
    tools=[tool(story.shell), tool(story.deploy), tool(story.remember), delegate],
    trace_attributes={"session.id": story.SESSION},
)
agent.hooks.add_callback(BeforeToolCallEvent, ask_first)

for prompt in story.PROMPTS:
    result = agent(prompt)
    if result.stop_reason == "interrupt":
        response = "yes" if story.APPROVES else "no"
        answer = {"interruptId": result.interrupts[0].id, "response": response}
        agent([{"interruptResponse": answer}])
