"""The official MCP client, against `keywright mcp` on standard input and output."""

import asyncio
import os
import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

import keywright

# The command, with a fake for its writer. That one never finishes a request whose seed is 0.
PROGRAM = """
from web.fakes import FakeWriter
from keywright.cli import main, mcp

class Stubborn(FakeWriter):
    def run(self, plan, progress):
        self.may_finish.clear() if plan.seed == 0 else self.may_finish.set()
        return super().run(plan, progress)

main.COMMANDS.setdefault("mcp", "")
mcp.writer_from = lambda args: Stubborn()
main.main()
"""


async def converse():
    paths = os.pathsep.join([str(Path(__file__).parents[1]), str(Path(keywright.__file__).parents[1])])
    command = StdioServerParameters(command=sys.executable, args=["-c", PROGRAM, "mcp"], env={"PYTHONPATH": paths})
    async with Client(command, read_timeout_seconds=60) as client:

        async def answer(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        offered = {tool.name: set(tool.input_schema["properties"]) for tool in (await client.list_tools()).tools}
        assert list(offered) == ["check", "fit", "write"]
        assert all({"keywords", "words", "avoid", "level"} <= fields for fields in offered.values())

        assert await answer("check", text="It rained.", keywords=["sun"]) == (
            keywright.check("It rained.", ["sun"]).to_dict()
        )
        tested = await answer("check", text="A dragon came.", source="It rained.")
        assert [claim["supported"] for claim in tested["claims"]] == [False]
        assert (await answer("fit", text="It rained.", keywords=["sun"]))["text"] == "It rained. Then came the sun."
        written = await answer("write", task="story", keywords=["violin@50"], words=20, n=2)
        assert [draft["satisfied"] for draft in written["drafts"]] == [True, True]

        assert "impossible" in await answer("write", task="story", keywords=["cat@0-5", "dog@0-5"], words=10)
        assert "cannot name a model" in await answer("write", task="story", model="gpt2")
        assert "endpoint" in await answer("fit", text="It rained.", endpoint="elsewhere")
        assert '"text"' in await answer("check", keywords=["sun"])
        assert "no tool" in await answer("read")
        assert (await answer("check", text=__file__))["text"] == __file__  # a name is no file

        with anyio.CancelScope() as scope:

            async def give_up(*_):
                scope.cancel()

            await client.call_tool("write", {"task": "story", "seed": 0}, progress_callback=give_up)
        assert scope.cancelled_caught
        assert (await answer("write", task="story"))["satisfied"]  # so the one before it has stopped


def test_an_assistant_checks_fits_writes_and_cancels():
    asyncio.run(converse())
