import asyncio
import gc

from searchrelay.common.tasks import Coalescer


async def test_error_at_cancellation_of_last_caller_is_not_logged(caplog):
    async def fail():
        await asyncio.sleep(0)
        caller.cancel()
        raise ValueError

    caller = asyncio.create_task(Coalescer().run_once("key", fail))
    await asyncio.wait([caller])
    assert caller.cancelled()
    caller = None
    await asyncio.sleep(0)
    gc.collect()
    assert "never retrieved" not in caplog.text
