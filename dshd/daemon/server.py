"""The socket: one JSON object a line, each way. A client can only ever harm its own connection."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import ExitStack, asynccontextmanager, suppress

from dshd.api.operations import Operations
from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.errors import FILE_FIX, DshdError, cause_of
from dshd.base.language import tr
from dshd.base.messages import Hook
from dshd.daemon.logs import log
from dshd.guard.messages import CheckText
from dshd.platform.transport import listening

MAX_REQUEST_BYTES = 8 << 20
MAX_REQUESTS_IN_FLIGHT = 16  # A connection. Past that we stop reading, which is all that a deaf client achieves.
SHORT_BYTES = 128 << 10
MAX_LONG_IN_FLIGHT = 3  # Of requests longer than that, over all connections.
LONG_READ_S = 5  # So that a client that halts in one cannot keep its place.


async def reply_to(operations: Operations, line: bytes) -> bytes:
    request_id = None
    try:
        given = _parse(line)
        request_id = given.get("id")
        request = operations.parse(given)
        if isinstance(request, Hook) and not isinstance(request, CheckText):  # DSH does not wait for that one.
            operations.features.lull.interrupt()
        fields = (await operations.perform(request)).encoded()[1:-1]
        return b'{"id":%b,"ok":true%b}\n' % (codec.dumps(request_id), fields and b"," + fields)
    except DshdError as error:
        return _refusal(request_id, error)
    except Exception as error:
        operations.features.on_failure("request.failed", error)
        if isinstance(error, OSError) and error.strerror:
            return _refusal(request_id, DshdError(cause_of(error), fix=FILE_FIX))
        fix = tr("{daemon_log} has the details", daemon_log=operations.features.home.daemon_log)
        return _refusal(
            request_id, DshdError(tr("internal error ({name})", name=type(error).__name__), fix=fix, code="internal")
        )


def _parse(line: bytes) -> Json:
    try:
        request = codec.loads(line)
    except ValueError as error:
        raise DshdError(tr("the line is not JSON: {error}", error=error), code="bad-request") from error
    if not isinstance(request, dict) or isinstance(request.get("id"), dict | list):
        raise DshdError(tr('expected an object like {{"id": 1, "op": "ping"}}'), code="bad-request")
    return request


def _refusal(request_id: object, error: DshdError) -> bytes:
    return codec.dumps({"id": request_id, "ok": False, "error": error.to_json()}) + b"\n"


async def serve_client(
    operations: Operations, long_slots: asyncio.Semaphore, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """Requests run side by side, so that a slow view does not hold up a hook on the same connection."""
    slots = asyncio.Semaphore(MAX_REQUESTS_IN_FLIGHT)

    async def respond(answer: Awaitable[bytes]) -> None:
        try:
            reply = await answer
            with suppress(ConnectionError):
                if not writer.is_closing():
                    writer.write(reply)
                    await writer.drain()
        finally:
            slots.release()

    async def next_answer() -> Awaitable[bytes]:
        with suppress(asyncio.LimitOverrunError):
            return reply_to(operations, await reader.readuntil(b"\n"))
        with ExitStack() as slot:
            await long_slots.acquire()
            slot.callback(long_slots.release)
            return answer_in(await _long_line(reader), slot.pop_all())

    async def answer_in(line: bytes, slot: ExitStack) -> bytes:
        with slot:
            return await reply_to(operations, line)

    try:
        async with asyncio.TaskGroup() as replies:
            try:
                while await slots.acquire():
                    replies.create_task(respond(await next_answer()))
            except (asyncio.IncompleteReadError, ConnectionError, TimeoutError):
                pass
            except DshdError as error:
                log.warning("request.too_large")
                writer.write(_refusal(None, error))
                await _discard_rest(reader, writer)
    except asyncio.CancelledError:
        writer.transport.abort()  # Closing would wait for a client that may never read.
        raise
    finally:
        writer.close()


async def _long_line(reader: asyncio.StreamReader) -> bytes:
    line = bytearray()
    async with asyncio.timeout(LONG_READ_S):
        while len(line) <= MAX_REQUEST_BYTES and not line.endswith(b"\n"):
            try:
                line += await reader.readuntil(b"\n")
            except asyncio.LimitOverrunError as overrun:
                line += await reader.readexactly(overrun.consumed)
    if len(line) > MAX_REQUEST_BYTES + 1 or not line.endswith(b"\n"):
        line.clear()  # The error's traceback would keep it.
        raise DshdError(
            tr(
                "the request is longer than the limit of {max_request_bytes} MiB",
                max_request_bytes=MAX_REQUEST_BYTES >> 20,
            ),
            code="too-large",
        )
    return bytes(line)


async def _discard_rest(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Closing on unread bytes would reset the connection before the client could read why."""
    with suppress(OSError):
        if writer.can_write_eof():
            writer.write_eof()
        while await reader.read(SHORT_BYTES):
            pass


@asynccontextmanager
async def serving(operations: Operations) -> AsyncIterator[None]:
    clients: set[asyncio.Task[None]] = set()
    long_slots = asyncio.Semaphore(MAX_LONG_IN_FLIGHT)

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(serve_client(operations, long_slots, reader, writer))
        clients.add(task)
        task.add_done_callback(clients.discard)

    def protocol() -> asyncio.Protocol:
        return asyncio.StreamReaderProtocol(asyncio.StreamReader(SHORT_BYTES), accept)

    try:
        async with listening(operations.features.home.socket, protocol):
            yield
    finally:
        for task in clients:
            task.cancel()
        await asyncio.gather(*clients, return_exceptions=True)
