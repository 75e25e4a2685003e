"""The official MCP client, against `keywright mcp` on standard input and output."""

import asyncio
import contextlib
import json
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
SENTENCES = [["Mara found a violin.", "Mara found an old violin."], [], ["She played it.", "She played it daily."]]


@contextlib.asynccontextmanager
async def connected(program, **environment):
    paths = os.pathsep.join([str(Path(__file__).parents[1]), str(Path(keywright.__file__).parents[1])])
    environment["PYTHONPATH"] = paths
    command = StdioServerParameters(command=sys.executable, args=["-c", program, "mcp"], env=environment)
    async with Client(command, read_timeout_seconds=60) as client:

        async def answer(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        yield client, answer


async def converse():
    async with connected(PROGRAM) as (client, answer):
        offered = {tool.name: set(tool.input_schema["properties"]) for tool in (await client.list_tools()).tools}
        assert list(offered) == ["choose", "check", "fit", "write", "wait"]
        assert offered.pop("wait") == {"handle"}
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


def test_an_assistants_own_wordings_need_no_model_and_nothing_is_downloaded_unasked(tmp_path):
    async def converse():
        folders = dict.fromkeys(("HF_HOME", "HF_HUB_CACHE", "KEYWRIGHT_CACHE", "KEYWRIGHT_CONFIG"), str(tmp_path))
        async with connected("from keywright.cli import main; main.main()", HF_HUB_OFFLINE="1", **folders) as (
            _,
            answer,
        ):
            chosen = await answer("choose", sentences=SENTENCES, keywords=["violin@50"], words=[8, 8])
            assert (chosen["text"], chosen["advice"]) == ("Mara found an old violin.\n\nShe played it.", [])
            near = await answer("choose", sentences=SENTENCES, keywords=["violin@50-60"], words=[10, 10])
            assert (near["satisfied"], near["advice"]) == (False, ['add exactly 1 word before "violin"'])
            loose = await answer("choose", sentences=json.dumps(SENTENCES), keywords=None, facts="", words=None)
            assert (loose["text"], loose["advice"]) == ("Mara found a violin.\n\nShe played it.", [])
            sourced = await answer("choose", sentences=["It holds 750 ml."], facts="steel; 750 ml", words=4)
            assert "only the Source rule" in sourced["notes"][0]
            listed = await answer("choose", sentences=["Steel", "750 ml"], facts='["steel", "750 ml"]', items=2)
            assert (listed["items"], listed["request"]["facts"]) == (["Steel", "750 ml"], "steel\n750 ml")
            assert not (await answer("check", text="A big dog.", known='["a", "dog"]'))["satisfied"]
            for wrong in (None, [], [[]], [[1]], "It rained."):
                assert '"sentences"' in await answer("choose", sentences=wrong)
            assert "limits" in await answer("choose", sentences=[["Go."]] * 301)
            assert "not downloaded" in await answer("write", task="story")
            assert "not downloaded" in await answer("check", text="It rained.", source="It rained.")

    asyncio.run(converse())
    assert not any(tmp_path.iterdir())


# Its model takes until a file is made to load.
SLOW_PROGRAM = """
import os
from web.fakes import FakeWriter, eventually
from keywright.cli import main, mcp
from keywright.web import mcp_tools

class Slow(FakeWriter):
    def load(self):
        eventually(lambda: os.path.exists(os.environ["LOADED"]))
        return super().load()

mcp_tools.PATIENCE_SECONDS = 0.2
mcp.writer_from = lambda args: Slow()
main.main()
"""


def test_slow_work_gives_a_handle(tmp_path):
    async def converse():
        async with connected(SLOW_PROGRAM, LOADED=str(tmp_path / "loaded")) as (_, answer):
            outcome = waiting = await answer("write", task="story", keywords=["violin"])
            assert "downloaded or loaded" in waiting["message"]
            assert await answer("wait", handle=waiting["handle"]) == waiting
            (tmp_path / "loaded").touch()
            while "handle" in outcome:
                outcome = await answer("wait", handle=waiting["handle"])
            assert "violin" in outcome["text"]
            assert "no call has this handle" in await answer("wait", handle=waiting["handle"])

    asyncio.run(converse())
