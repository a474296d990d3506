"""LangGraph: the prebuilt agent, or a graph whose first node prompts a model of its own."""

import sys

import story
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import ToolException, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt

tracing, shape = sys.argv[1:]
if tracing == "openinference":
    from openinference.instrumentation.langchain import LangChainInstrumentor

    story.export_spans()
    LangChainInstrumentor().instrument()
else:
    from traceloop.sdk import Traceloop

    Traceloop.init(app_name="ops")

model = ChatOpenAI(model="scripted", streaming=story.STREAMED, use_responses_api=story.STREAMED)


def delegate(task: str) -> str:
    """Hand a task to a subagent."""
    helper = create_agent(model, [story.shell], name="helper")
    return helper.invoke({"messages": [("user", task)]})["messages"][-1].text


@tool
def deploy(command: str) -> str:
    """Run a command, once a person has approved it."""
    if not interrupt(command)["approved"]:
        raise ToolException("The user said no.")
    return story.deploy(command)


def route(_state):
    model.invoke("Name the team that should take this request.")


tools = [story.shell, story.remember, delegate]
if shape == "prebuilt":
    approval = HumanInTheLoopMiddleware({"deploy": True})
    graph = create_agent(
        model, [*tools, story.deploy], middleware=[approval], checkpointer=InMemorySaver()
    )
    answer = {"decisions": [{"type": "approve" if story.APPROVES else "reject"}]}
else:
    deploy.handle_tool_error = True
    acting = model.bind_tools([*tools, deploy])
    graph = (
        StateGraph(MessagesState)
        .add_node(route)
        .add_node("agent", lambda state: {"messages": [acting.invoke(state["messages"])]})
        .add_node("tools", ToolNode([*tools, deploy]))
        .add_edge(START, "route")
        .add_edge("route", "agent")
        .add_conditional_edges("agent", tools_condition)
        .add_edge("tools", "agent")
        .compile(InMemorySaver())
    )
    answer = {"approved": story.APPROVES}

config = {"configurable": {"thread_id": story.SESSION}}
for prompt in story.PROMPTS:
    state = graph.invoke({"messages": [("user", prompt)]}, config)
    if "__interrupt__" in state:
        graph.invoke(Command(resume=answer), config)
