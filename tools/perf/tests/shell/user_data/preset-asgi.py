# SPDX-License-Identifier: GPL-2.0
"""A web application of asyncio. It answers with the time that two tasks have taken in turns."""
import asyncio
import time


async def search():
    start = time.thread_time()
    while time.thread_time() < start + 0.06:
        for _ in range(2000):
            pass
    return time.thread_time() - start


async def cart():
    start = time.thread_time()
    while time.thread_time() < start + 0.02:
        for _ in range(2000):
            pass
    return time.thread_time() - start


async def repeat(work):
    total = 0
    for _ in range(16):
        total += await work()
        await asyncio.sleep(0)
    return total


async def application(scope, receive, send):
    if scope['type'] == 'http':
        times = await asyncio.gather(repeat(search), repeat(cart))
        await send({'type': 'http.response.start', 'status': 200,
                    'headers': [(b'content-length', b'13')]})
        await send({'type': 'http.response.body', 'body': b'%6.3f %6.3f' % tuple(times)})
