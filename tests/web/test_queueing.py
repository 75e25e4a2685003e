import asyncio

import pytest

from keywright.web.queueing import Job


@pytest.mark.parametrize("turns", range(4))
def test_a_client_that_leaves_just_as_progress_arrives_is_not_kept_waiting(turns):
    async def leave():
        job = Job(lambda report: None)
        waiting = asyncio.create_task(job.results())
        for _ in range(3):
            await asyncio.sleep(0)
        job.post("progress", {})
        for _ in range(turns):
            await asyncio.sleep(0)
        waiting.cancel()
        await asyncio.wait([waiting], timeout=1)
        return waiting.cancelled()

    assert asyncio.run(leave())
