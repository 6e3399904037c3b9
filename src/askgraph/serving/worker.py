"""A process that holds the graph and runs one task at a time, and the server's handle on it.

They exchange pickles, each after its length, over private pipes. The process ends when its pipe
closes, so it does not outlive a killed server.
"""

import asyncio
import os
import pickle
import struct
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from askgraph.errors import AskGraphError, UnavailableError
from askgraph.escaping import printable
from askgraph.serving.served import Served

_LENGTH = struct.Struct("!Q")


class Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process

    @classmethod
    async def spawn(cls) -> "Worker":
        # -P keeps the working folder off the import path. In a process group of its own, the
        # worker is spared Ctrl-C, and finishes the requests that the server has taken.
        command = sys.executable, "-P", "-c", f"from {__name__} import work; work()"
        pipe = asyncio.subprocess.PIPE
        return cls(
            await asyncio.create_subprocess_exec(
                *command, stdin=pipe, stdout=pipe, start_new_session=True
            )
        )

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    async def load(self, served: Served) -> None:
        self._write(served)
        await self.receive()

    def send(self, task: Callable[..., Any], *arguments: Any) -> None:
        """Have it run `task(graph, *arguments)`, after the tasks sent before."""
        self._write((task, arguments))

    def _write(self, message: object) -> None:
        assert self._process.stdin
        if not self._process.stdin.is_closing():
            self._process.stdin.write(_frame(message))

    async def receive(self) -> Any:
        """What the oldest unanswered task returned or raised."""
        assert self._process.stdout
        try:
            (size,) = _LENGTH.unpack(await self._process.stdout.readexactly(_LENGTH.size))
            reply = pickle.loads(await self._process.stdout.readexactly(size))
        except (asyncio.IncompleteReadError, ConnectionError):
            await self.stop()
            raise UnavailableError("a worker process stopped; try again") from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    async def stop(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.wait()


def work() -> None:
    # Whatever a library prints must not land among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def reply(message: object) -> None:
        replies.write(_frame(message))
        replies.flush()

    with suppress(BrokenPipeError, StopIteration), replies:
        messages = _messages(sys.stdin.buffer)
        graph = _attempt(Served.load, next(messages))
        reply(graph if isinstance(graph, Exception) else None)
        for task, arguments in messages:
            reply(_attempt(task, graph, *arguments))


def _attempt(task: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return task(*arguments)
    except UnavailableError as error:
        return error
    except (AskGraphError, OSError) as error:
        return AskGraphError(str(error))
    except Exception as error:
        print(*map(printable, traceback.format_exc().split("\n")), sep="\n", file=sys.stderr)
        return RuntimeError(f"a worker raised {type(error).__name__}")


def _frame(message: object) -> bytes:
    content = pickle.dumps(message)
    return _LENGTH.pack(len(content)) + content


def _messages(pipe: BinaryIO) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError):
        while pipe.read(_LENGTH.size):
            yield pickle.load(pipe)
