"""Pydantic AI, with its own instrumentation."""

import story
from pydantic_ai import Agent, DeferredToolRequests, Tool

story.export_spans()
Agent.instrument_all()
helper = Agent("openai-chat:scripted", name="helper", tools=[story.shell])


async def delegate(task: str) -> str:
    """Hand a task to a subagent."""
    return (await helper.run(task)).output


agent = Agent(
    "openai-chat:scripted",
    name="ops",
    tools=[story.shell, story.remember, delegate, Tool(story.deploy, requires_approval=True)],
    output_type=[str, DeferredToolRequests],
)

history = []
for prompt in story.PROMPTS:
    result = agent.run_sync(prompt, message_history=history, conversation_id=story.SESSION)
    if isinstance(result.output, DeferredToolRequests):
        approvals = {call.tool_call_id: story.APPROVES for call in result.output.approvals}
        result = agent.run_sync(
            message_history=result.all_messages(),
            deferred_tool_results=result.output.build_results(approvals=approvals),
            conversation_id=story.SESSION,
        )
    history = result.all_messages()
