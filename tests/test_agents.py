"""MCP, LangChain and LlamaIndex, each through its own package."""

import asyncio
import os
import sys

from langchain_core.utils.function_calling import convert_to_openai_tool
from llama_index.core.schema import MetadataMode
from mcp import Client, StdioServerParameters
from servers import MARKUP_AS_TEXT, MARKUP_FACTS, TITAN

import askgraph
from askgraph.integrations import langchain, llamaindex

FACT = "Titan → discovered by → Christiaan Huygens"
MOONS = "Which moons orbit Mars?"


def test_mcp(space, space_index):
    arguments = ["-m", "askgraph", "mcp", str(space_index)]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def converse():
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            names = [tool.name for tool in tools]
            assert names == ["ask", "check_candidates", "find_entities", "describe_graph"]
            assert all(tool.annotations.read_only_hint for tool in tools)

            asked = await client.call_tool("ask", {"question": TITAN})
            assert FACT in asked.content[0].text
            assert asked.structured_content == space.ask(TITAN).to_dict()

            guesses = {
                "question": TITAN,
                "candidates": ["Christiaan Huygens", "Mars", "Zorro", 1655],
            }
            checked = await client.call_tool("check_candidates", guesses)
            verdicts = [entry["verdict"] for entry in checked.structured_content["checked"]]
            assert verdicts == ["supported", "unsupported", "not_in_graph", "unsupported"]
            assert "Zorro: not in graph" in checked.content[0].text

            found = await client.call_tool("find_entities", {"name": "christiaan h"})
            assert found.structured_content["result"][0]["label"] == "Christiaan Huygens"

            described = (await client.call_tool("describe_graph", {})).structured_content
            assert described["counts"] == space.info()["counts"]
            assert "orbits" in [relation["name"] for relation in described["relations"]]

            refused = await client.call_tool("ask", {"question": ""})
            assert refused.is_error
            assert "the question is empty" in refused.content[0].text

    asyncio.run(converse())


def test_langchain_retriever(space):
    retriever = langchain.AskGraphRetriever(graph=space)
    (document,) = retriever.invoke(TITAN)
    assert FACT in document.page_content
    assert document.metadata["sparql"] == space.ask(TITAN).sparql
    assert [len(found) for found in retriever.batch([MOONS, "Who discovered Tatooine?"])] == [2, 0]
    (first,) = asyncio.run(langchain.AskGraphRetriever(graph=space, k=1).ainvoke(MOONS))
    assert "one of 2 answers" in first.page_content


def test_langchain_tool(space):
    tool = langchain.AskGraphTool(graph=space)
    assert convert_to_openai_tool(tool)["function"]["parameters"]["required"] == ["question"]
    call = {"type": "tool_call", "id": "1", "name": tool.name, "args": {"question": TITAN}}
    assert FACT in tool.invoke(call).content
    assert "Mars: unsupported" in tool.invoke({"question": TITAN, "candidates": ["Mars"]})
    assert tool.invoke("Who discovered Tatooine?").startswith("No answer: ")
    assert tool.invoke("") == "the question is empty"


def test_llamaindex_retriever(space):
    retriever = llamaindex.AskGraphRetriever(space)
    (found,) = retriever.retrieve(TITAN)
    assert found.score == space.ask(TITAN).answers[0].score
    assert found.node.get_content(MetadataMode.LLM).endswith(FACT)
    assert len(asyncio.run(retriever.aretrieve(MOONS))) == 2
    assert retriever.retrieve("Who discovered Tatooine?") == []


def test_escapes_reach_an_agent_as_text():
    told = langchain.AskGraphTool(graph=askgraph.load(MARKUP_FACTS)).invoke("What did Ada write?")
    assert f"Ada → wrote → {MARKUP_AS_TEXT}" in told
    assert "\x1b" not in told
