"""A LangChain retriever and tool."""

from askgraph.api.graph import Graph
from askgraph.errors import AskGraphError
from askgraph.escaping import printable
from askgraph.extras import needs_extra
from askgraph.integrations.passages import retrieve
from askgraph.results.prose import ANSWERS_TOLD, tell_result

with needs_extra("langchain"):
    from langchain_core.callbacks import CallbackManagerForRetrieverRun
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.tools import BaseTool, ToolException
    from pydantic import BaseModel, Field


class AskGraphRetriever(BaseRetriever):
    """A document for each of the first `k` answers, holding the facts behind it."""

    graph: Graph
    k: int = Field(ANSWERS_TOLD, ge=1)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        return [Document(p.text, metadata=p.metadata) for p in retrieve(self.graph, query, self.k)]


class _ToolInput(BaseModel):
    question: str = Field(description="A short question in English.")
    candidates: list[str] = Field([], description="Guessed answers to check, if there are any.")


class AskGraphTool(BaseTool):
    """Set `description` to say what your graph covers. A bad question is reported to the agent."""

    graph: Graph
    name: str = "ask_graph"
    description: str = (
        "Answer a question from a knowledge graph, or check guessed answers against it. "
        "It gives the stored facts behind each answer, or says that the graph holds none."
    )
    args_schema: type[BaseModel] = _ToolInput
    handle_tool_error: bool = True

    def _run(self, question: str, candidates: list[str] | None = None) -> str:
        try:
            return tell_result(self.graph.ask(question, candidates=candidates or ()))
        except AskGraphError as error:
            raise ToolException(printable(str(error))) from None
