import asyncio

import pytest

from searchrelay import RelayError


async def await_error(call):
    with pytest.raises(RelayError) as caught:
        await call
    return caught.value


async def wait_until(condition, timeout=20):
    async with asyncio.timeout(timeout):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result
