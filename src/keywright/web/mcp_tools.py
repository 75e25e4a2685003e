"""Checking, fitting and writing as tools for a chat assistant, over MCP."""

import asyncio
import contextlib
import json
import secrets
from functools import partial
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from keywright.rules.request import REQUEST_JSON_SCHEMA, REQUEST_SCHEMA
from keywright.version import __version__
from keywright.web.chat_window import choose
from keywright.web.desk import Desk
from keywright.web.judging import SourcedText, judge, planned
from keywright.web.queueing import JobQueue, Work, answering
from keywright.web.replies import Refusal

PATIENCE_SECONDS = 45.0  # many clients give up on a call after a minute, whatever progress it reports
_PROGRESS_SECONDS = 2
_MOST_HANDLES = 32
_RULES = ["keywords", "words", *(name for name, spec in REQUEST_SCHEMA.items() if spec.section == "rules")]
_SOURCE = {"type": "string", "description": "a document or facts that each sentence must be supported by"}
_DOWNLOAD = {"type": "boolean", "description": "the user agrees to download the built-in model, if it is not here"}
_SENTENCES = {
    "type": "array",
    "items": {"type": "array", "items": {"type": "string"}},
    "description": "for each sentence, a list of its wordings, the best first; an empty list ends a paragraph. "
    "With `items` or `per_word`, the wordings of each item",
}
_NO_MODEL = (
    "this needs the built-in model, which is not downloaded. `choose` needs none, and nor does `check` without a "
    'source. If the user agrees to a download of 6 GB, call again with "download": true'
)


def _tool(name: str, description: str, required: list[str], others: list[str], **own: Any) -> types.Tool:
    properties = {
        field: REQUEST_JSON_SCHEMA["properties"][field] for field in [*required, *others, *_RULES] if field not in own
    } | own
    return types.Tool(
        name=name,
        description=description,
        input_schema={"type": "object", "properties": properties, "required": required},
        annotations=types.ToolAnnotations(read_only_hint=True),
    )


TOOLS = {
    tool.name: tool
    for tool in (
        _tool(
            "choose",
            "Meet an exact word count and keyword positions in your own words, at once. Do not count: give each "
            "sentence in about four wordings of different lengths, which hold the same keywords. Gives the `text` "
            "that meets every rule, to pass on unchanged, or else the nearest, with `advice` on its exact gap.",
            ["sentences"],
            ["document", "facts", "allow_new"],
            sentences=_SENTENCES,
        ),
        _tool(
            "check",
            "Check a text against exact rules: word count, keywords and their positions, avoided words, reading level. "
            "Gives `satisfied`, and a message for each fault. Immediate, unless a `source` is given.",
            ["text"],
            [],
            text={"type": "string", "description": "the text to check"},
            source=_SOURCE,
            download=_DOWNLOAD,
        ),
        _tool(
            "fit",
            "Change a text as little as will meet every rule, with Keywright's own model. Pass on the text that it "
            "gives unchanged. May give a `handle` to `wait` on. For a draft of your own, `choose` is quicker.",
            ["text"],
            ["facts", "voice", "allow_new", "seed"],
            download=_DOWNLOAD,
        ),
        _tool(
            "write",
            "Write a story, a summary of a `document`, or a text to a `prompt`, with Keywright's own model. "
            "It is certain to meet every rule. May give a `handle` to `wait` on.",
            ["task"],
            ["prompt", "document", "facts", "voice", "allow_new", "n", "seed", "effort"],
            task={"type": "string", "enum": ["story", "summary", "text"]},
            download=_DOWNLOAD,
        ),
        types.Tool(
            name="wait",
            description="Go on waiting for a call that gave a `handle`. Gives its answer, or the handle again.",
            input_schema={"type": "object", "properties": {"handle": {"type": "string"}}, "required": ["handle"]},
            annotations=types.ToolAnnotations(read_only_hint=True),
        ),
    )
}


async def serve(desk: Desk) -> None:
    """Until the assistant closes standard input. The model loads at the first call that needs it."""
    calls = _Calls(desk)

    async def list_tools(context: ServerRequestContext[Any], _: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(TOOLS.values()))

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            answer = await calls.answer(context, call.name, call.arguments or {})
        except Refusal as refusal:
            return types.CallToolResult(content=[types.TextContent(text=str(refusal))], is_error=True)
        text = types.TextContent(text=json.dumps(answer, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=answer)

    server = Server("keywright", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
    try:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
    finally:
        desk.close()


class _Calls:
    """The calls whose answers have not been given yet, by their handles."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._open: dict[str, asyncio.Task[dict[str, Any]]] = {}

    async def answer(self, context: ServerRequestContext[Any], tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if tool not in TOOLS:
            raise Refusal(404, f"there is no tool {tool!r}; the tools are {', '.join(TOOLS)}")
        if tool == "wait":
            if (handle := str(arguments.get("handle"))) not in self._open:
                raise Refusal(404, "no call has this handle, or its answer has been given; make the call again")
            return await self._wait(context, handle)
        for old in [handle for handle, task in self._open.items() if task.done()][:-_MOST_HANDLES]:
            del self._open[old]
        handle = secrets.token_hex(4)
        self._open[handle] = task = asyncio.create_task(_work(self._desk, tool, _record(arguments)))
        try:
            return await self._wait(context, handle)
        except asyncio.CancelledError:  # the client has no handle, so nobody could ever take the answer
            task.cancel()
            raise

    async def _wait(self, context: ServerRequestContext[Any], handle: str) -> dict[str, Any]:
        task, clock = self._open[handle], asyncio.get_running_loop().time
        start = clock()
        while not task.done() and (left := start + PATIENCE_SECONDS - clock()) > 0:
            await context.session.report_progress(clock() - start)
            await asyncio.wait([task], timeout=min(left, _PROGRESS_SECONDS))
        if task.done():
            self._open.pop(handle, None)
            return task.result()
        doing = "the model is being downloaded or loaded" if self._desk.state == "loading" else "the work goes on"
        return {"status": "working", "handle": handle, "message": f"{doing}; call `wait` with this handle"}


def _record(arguments: dict[str, Any]) -> dict[str, Any]:
    """Some clients fill each argument that they do not need with null or "", and some send a list as its JSON."""
    record = {name: value for name, value in arguments.items() if value not in (None, "")}
    for name in record.keys() & {"sentences", "keywords", "words", "avoid", "known", "facts"}:
        with contextlib.suppress(TypeError, ValueError, RecursionError):
            if isinstance(value := json.loads(record[name]), list | dict) or name == "words":
                record[name] = value
    return {"keywords": [], **record}


async def _work(desk: Desk, tool: str, record: dict[str, Any]) -> dict[str, Any]:
    may_download = record.pop("download", None) is True

    async def from_model(work: Work) -> list[Any]:
        if desk.state == "absent" and not may_download:
            raise Refusal(503, _NO_MODEL)
        return await _results(desk.writing, work)

    if tool == "choose":
        (finding,) = await _results(desk.checking, answering(choose, record))
        return finding
    if tool == "check":
        if record.get("text") is None:
            raise Refusal(422, 'give the "text" to check')
        (finding,) = await _results(desk.checking, answering(judge, record))
        if isinstance(finding, SourcedText):
            (finding,) = await from_model(answering(desk.test, finding))
        return finding
    (plan,) = await _results(desk.checking, answering(planned, record | {"task": "fit"} if tool == "fit" else record))
    drafts = await from_model(partial(desk.write, plan))
    return {"drafts": drafts} if plan.request.n else drafts[0]


async def _results(queue: JobQueue, work: Work) -> list[Any]:
    with queue.place(work) as job:
        return await job.results()
