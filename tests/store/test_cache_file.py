from contextlib import closing

from searchrelay.store import Cache


def test_oldest_entries_are_evicted(tmp_path):
    path = tmp_path / "cache.sqlite3"
    with closing(Cache(path, max_bytes=1_000_000)) as cache:
        for number in range(500):
            cache.put_entry(cache.make_key(number), "x" * 20_000, retention=600, now=1000)
        kept = [n for n in range(500) if cache.get_entry(cache.make_key(n), str, ttl=600, now=1001)]
    assert kept == list(range(500 - len(kept), 500))
    assert len(kept) >= 45
    assert path.stat().st_size < 1_300_000


def test_expired_entries_are_deleted_from_disk(tmp_path):
    path = tmp_path / "cache.sqlite3"
    with closing(Cache(path)) as cache:
        cache.put_entry(cache.make_key(1), "xylophone", retention=600, now=1000)
        cache.put_entry(cache.make_key(2), "other", retention=600, now=2000)
    assert b"xylophone" not in path.read_bytes()


def test_damage_inside_value_is_miss(tmp_path):
    path = tmp_path / "cache.sqlite3"
    with closing(Cache(path)) as cache:
        cache.put_entry(cache.make_key(1), "xylophone", retention=600, now=1000)
    path.write_bytes(path.read_bytes().replace(b"xylophone", b"xylophony"))
    with closing(Cache(path)) as cache:
        assert cache.get_entry(cache.make_key(1), str, ttl=600, now=1001) is None
