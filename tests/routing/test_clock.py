"""Timeouts that exclude suspended time."""

import asyncio

import pytest

from searchrelay.common.clock import limit_active_time
from tests.routing.helpers import use_virtual_time


@pytest.mark.parametrize("seconds", [0, 0.05, 10])
@use_virtual_time
async def test_timeout_expires_on_time(seconds):
    with pytest.raises(TimeoutError):
        async with limit_active_time(seconds):
            await asyncio.sleep(60)
    assert asyncio.get_running_loop().time() == pytest.approx(seconds)


@use_virtual_time
async def test_disabled_timeout_does_not_expire():
    async with limit_active_time(1) as disable_timeout:
        disable_timeout()
        assert await asyncio.sleep(60, "finished") == "finished"
