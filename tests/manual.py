"""Running a page's code blocks as its reader would, but with servers on free ports."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack

import anyio
import servers
from mcp import Client, StdioServerParameters
from typer.testing import CliRunner

from askgraph.cli import graphs, questions, serving  # noqa: F401  # each adds its commands
from askgraph.cli.app import app
from benchmarks.endpoint import oxigraph

# A line, with its continuations or its here-document.
_COMMAND = re.compile(r"^.*<<END\n(?s:.*?)^END$|^(?:.*\\\n)*.+", re.MULTILINE)
# `.ci/run` tries these, from scratch.
_INSTALLING = ("make", "pip")


def code_blocks(text):
    """Each block's language and content."""
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


class Reader(ExitStack):
    """Its servers run until it is closed."""

    def __init__(self):
        super().__init__()
        self._addresses = {}

    def run(self, language, block):
        {"python": self._python, "sh": self._shell, "json": self._mcp_settings}[language](block)

    def _python(self, block):
        exec(block, {})

    def _shell(self, block):
        for command in _COMMAND.findall(block):
            for written, actual in self._addresses.items():
                command = command.replace(written, actual)
            self._command(command)

    def _command(self, command):
        match shlex.split(command.replace("\\\n", " ").partition("\n")[0], comments=True):
            case ["oxigraph", "serve"]:
                self._addresses["http://127.0.0.1:7878"] = self.enter_context(oxigraph())
            case ["askgraph", "serve", *arguments]:
                server = self.enter_context(servers.serving(*arguments))
                self._addresses["http://127.0.0.1:8000"] = server.url
            case ["askgraph", *arguments]:
                # In this process, since a new one takes seconds to import torch.
                run = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert run.exit_code == 0, run.output
            case [program, *_] if program not in _INSTALLING:
                checked = re.sub("^curl", "curl --fail-with-body --noproxy '*'", command)
                subprocess.run(checked, shell=True, check=True)

    def _mcp_settings(self, block):
        (settings,) = json.loads(block.replace("/opt/askgraph/", ""))["mcpServers"].values()
        assert settings["command"] == ".venv/bin/askgraph"
        arguments = ["-m", "askgraph", *settings["args"]]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

        async def ask():
            async with Client(server) as client:
                return await client.call_tool("ask", {"question": servers.TITAN})

        assert "Huygens" in anyio.run(ask).content[0].text
