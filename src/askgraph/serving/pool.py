"""Workers behind one bounded queue, replaced whenever the graph or the model changes."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any, Concatenate, TypeVar

from askgraph.api.graph import Graph
from askgraph.errors import AskGraphError, UnavailableError
from askgraph.escaping import printable
from askgraph.serving.served import Served, Stamp
from askgraph.serving.worker import Worker

T = TypeVar("T")
U = TypeVar("U")
log = logging.getLogger("askgraph")
MAX_WAIT_SECONDS = 5
_POLL_SECONDS = 0.25
_CHUNK = 8
_MAX_SHARE = 64


@dataclass(slots=True)
class _Job:
    call: tuple[Any, ...]
    reply: "asyncio.Future[Any]"
    expiry: asyncio.TimerHandle


class Pool:
    """`waiting` counts the questions taken and not yet answered.

    `fault` says why the newest files could not be loaded, while the earlier ones still answer.
    """

    def __init__(self, served: Served, size: int, max_waiting: int) -> None:
        self.waiting = 0
        self.reloads = 0
        self.fault: str | None = None
        self._served = served
        self._size = size
        self._max_waiting = max_waiting
        self._jobs: deque[_Job] = deque()
        self._crew: list[Worker] = []
        self._idle: list[asyncio.Event] = []
        self._shifts: dict[Worker, asyncio.Task[None]] = {}

    @property
    def workers(self) -> int:
        return sum(worker.is_alive for worker in self._crew)

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Pool"]:
        stamp = self._served.stamp()
        await self._replace_crew()
        watch = asyncio.create_task(self._watch(stamp))
        try:
            yield self
        finally:
            tasks = [watch, *self._shifts.values()]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def run(self, task: Callable[Concatenate[Graph, ...], T], *arguments: Any) -> T:
        with self._admitted(1):
            return await self._submit(task, *arguments)

    async def run_chunks(
        self, task: Callable[[Graph, Sequence[T]], U], items: Sequence[T]
    ) -> list[U]:
        """In order. A worker gets one chunk at a time, so other requests get in between."""
        starts = deque(range(0, len(items), _CHUNK))
        replies: dict[int, U] = {}

        async def take_chunks() -> None:
            while starts:
                start = starts.popleft()
                replies[start] = await self._submit(task, items[start : start + _CHUNK])

        with self._admitted(len(items)):
            try:
                await asyncio.gather(*(take_chunks() for _ in range(self._size)))
            finally:
                starts.clear()
        return [replies[start] for start in sorted(replies)]

    @contextmanager
    def _admitted(self, questions: int) -> Iterator[None]:
        # Expired jobs stay queued while there is no worker to drop them.
        if max(self.waiting, len(self._jobs)) >= self._max_waiting:
            raise UnavailableError("the server is busy; try again")
        self.waiting += questions
        try:
            yield
        finally:
            self.waiting -= questions

    def _submit(self, *call: Any) -> "asyncio.Future[Any]":
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        self._jobs.append(_Job(call, reply, loop.call_later(MAX_WAIT_SECONDS, _expire, reply)))
        self._wake_one()
        return reply

    def _wake_one(self) -> None:
        """The worker that ran last, since the processor's caches still hold its model."""
        if self._idle:
            self._idle.pop().set()

    async def _work(self, worker: Worker) -> None:
        try:
            while worker in self._crew and worker.is_alive:
                if self._jobs:
                    await _carry_out(self._take_share(), worker)
                else:
                    self._idle.append(needed := asyncio.Event())
                    await needed.wait()
            self._wake_one()
        finally:
            await worker.stop()
            del self._shifts[worker]

    def _take_share(self) -> list[_Job]:
        """From a long queue a worker takes several jobs, or it would starve during a flood."""
        count = min(1 + len(self._jobs) // (4 * self._size), _MAX_SHARE)
        return [self._jobs.popleft() for _ in range(count)]

    async def _replace_crew(self) -> None:
        """The old workers answer until every new one is ready."""
        crew: list[Worker] = []
        try:
            for _ in range(self._size):
                crew.append(await Worker.spawn())
            # The first indexes a changed source or fetches the encoder; the rest find it cached.
            await crew[0].load(self._served)
            await asyncio.gather(*(worker.load(self._served) for worker in crew[1:]))
        except BaseException:
            await asyncio.gather(*(worker.stop() for worker in crew))
            raise
        self._crew = crew
        while self._idle:
            self._wake_one()
        self._shifts |= {worker: asyncio.create_task(self._work(worker)) for worker in crew}

    async def _watch(self, tried: Stamp) -> None:
        seen = tried
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            earlier, seen = seen, await asyncio.to_thread(self._served.stamp)
            # A file that changed since the last look may be half written.
            is_settled = seen == earlier
            lacks_workers = self.workers < (1 if self.fault else self._size)
            if is_settled and (seen != tried or lacks_workers):
                tried = seen
                await self._reload()

    async def _reload(self) -> None:
        try:
            await self._replace_crew()
        except (AskGraphError, OSError, RuntimeError) as error:
            if self.fault != str(error):
                log.warning("warning: could not reload: %s", printable(str(error)))
            self.fault = str(error)
        else:
            self.fault = None
            self.reloads += 1
            log.info("Reloaded %s", printable(str(self._served.graph)))


async def _carry_out(jobs: list[_Job], worker: Worker) -> None:
    wanted = [job for job in jobs if not job.reply.done()]
    for job in wanted:
        job.expiry.cancel()
        worker.send(*job.call)
    for job in wanted:
        try:
            reply = await worker.receive()
        except Exception as error:
            if not job.reply.done():
                job.reply.set_exception(error)
        else:
            if not job.reply.done():
                job.reply.set_result(reply)


def _expire(reply: "asyncio.Future[Any]") -> None:
    if not reply.done():
        reply.set_exception(
            UnavailableError(f"no worker was free for {MAX_WAIT_SECONDS} seconds; try again")
        )
