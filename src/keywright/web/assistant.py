"""Checking, fitting and writing as tools for a chat assistant, over MCP."""

import json
from functools import partial
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from keywright.rules.request import REQUEST_JSON_SCHEMA, REQUEST_SCHEMA
from keywright.version import __version__
from keywright.web.desk import Desk
from keywright.web.judging import SourcedText, judge, planned
from keywright.web.queueing import JobQueue, Work, answering
from keywright.web.replies import Refusal

_RULES = ["keywords", "words", *(name for name, spec in REQUEST_SCHEMA.items() if spec.section == "rules")]
_SOURCE = {"type": "string", "description": "a document or facts that each sentence must be supported by"}


def _tool(name: str, description: str, required: list[str], others: list[str], **own: Any) -> types.Tool:
    properties = {field: REQUEST_JSON_SCHEMA["properties"][field] for field in [*required, *others, *_RULES]} | own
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
            "check",
            "Check a text against exact rules: word count, keywords and their positions, avoided words, reading level. "
            "Gives `satisfied`, and a message for each fault. Immediate, unless a `source` is given.",
            ["text"],
            [],
            text={"type": "string", "description": "the text to check"},
            source=_SOURCE,
        ),
        _tool(
            "fit",
            "Change a text as little as will meet every rule. Use it on your own draft when `check` finds a fault, "
            "and pass on the text that it gives unchanged. May take a minute.",
            ["text"],
            ["facts", "allow_new", "seed"],
        ),
        _tool(
            "write",
            "Write a story, a summary of a `document`, or a text to a `prompt`, that is certain to meet every rule. "
            "May take a minute.",
            ["task"],
            ["prompt", "document", "facts", "allow_new", "n", "seed", "effort"],
            task={"type": "string", "enum": ["story", "summary", "text"]},
        ),
    )
}


async def serve(desk: Desk) -> None:
    """Until the assistant closes standard input. The model loads at the first call that needs it."""

    async def list_tools(context: ServerRequestContext[Any], _: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(TOOLS.values()))

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            answer = await _answer(desk, context, call.name, {"keywords": [], **(call.arguments or {})})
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


async def _answer(desk: Desk, context: ServerRequestContext[Any], tool: str, record: dict[str, Any]) -> dict[str, Any]:
    wait_for = partial(_results, context)
    if tool not in TOOLS:
        raise Refusal(404, f"there is no tool {tool!r}; the tools are {', '.join(TOOLS)}")
    if tool == "check":
        if record.get("text") is None:
            raise Refusal(422, 'give the "text" to check')
        (finding,) = await wait_for(desk.checking, answering(judge, record))
        if isinstance(finding, SourcedText):
            (finding,) = await wait_for(desk.writing, answering(desk.test, finding))
        return finding
    (plan,) = await wait_for(desk.checking, answering(planned, record | {"task": "fit"} if tool == "fit" else record))
    drafts = await wait_for(desk.writing, partial(desk.write, plan))
    return {"drafts": drafts} if plan.request.n else drafts[0]


async def _results(context: ServerRequestContext[Any], queue: JobQueue, work: Work) -> list[Any]:
    """Progress keeps a client from giving up. If it cancels the call, the work stops."""
    results, steps = [], 0
    with queue.place(work) as job:
        async for name, value in job.events():
            if name == "result":
                results.append(value)
            elif name in ("progress", "quiet"):
                await context.session.report_progress(steps := steps + 1)
    return results
