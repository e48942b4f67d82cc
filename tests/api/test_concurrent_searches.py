"""Searches that wait together run as one batch, and each must still get its own answer."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.api.lanes import Lane


def test_answers_under_concurrency_equal_those_given_alone(starter_server):
    words = ["dog", "tea", "zzqx", "run", " ", "red"]
    urls = [f"/analogy?a=man&b=king&c={word}&k={k}" for word in words for k in (1, 3)]
    urls += [f"/neighbors?positive={word}&positive=cat&negative=sky" for word in words]

    def ask(url):
        body = starter_server.client.get(url).json()
        hits = body.get("answers") or body.get("neighbors")
        return [hit["term"] for hit in hits] if hits else body

    alone = list(map(ask, urls))
    with ThreadPoolExecutor(24) as pool:
        assert list(pool.map(ask, urls * 10)) == alone * 10


def test_a_lane_gathers_what_waits_by_its_key():
    groups, release = [], threading.Event()

    def work(items):
        release.wait()
        groups.append(items)
        return [10 // item for item in items]

    async def main():
        lane = Lane(threads=1, capacity=100)
        first = asyncio.create_task(lane.share("a", work, 1))
        await asyncio.sleep(0.01)  # it now holds the one thread
        later = [lane.share(key, work, item) for key, item in (("a", 2), ("b", 0), ("a", 5))]
        results = asyncio.gather(first, *later, return_exceptions=True)
        await asyncio.sleep(0.01)
        release.set()
        try:
            return await results
        finally:
            lane.close()

    ten, five, failure, two = asyncio.run(main())
    assert (ten, five, two, groups) == (10, 5, 2, [[1], [2, 5], [0]])
    with pytest.raises(ZeroDivisionError):
        raise failure
