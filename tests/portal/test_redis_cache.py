from portal.cache import RedisOrMemory


def test_a_count_is_shared_and_expires(redis_server):
    one, other = (RedisOrMemory(redis_server.url, {}) for _ in range(2))

    assert [cache.count("typed", 60) for cache in (one, other, one)] == [1, 2, 3]
    assert 0 < redis_server.client.ttl(one.make_key("typed")) <= 60


def test_counting_goes_on_while_redis_is_away(redis_server):
    cache = RedisOrMemory(redis_server.url, {})
    assert cache.count("clicked", 60) == 1

    redis_server.kill()
    assert [cache.count("clicked", 60) for _ in range(2)] == [1, 2]

    redis_server.start()
    assert cache.count("clicked", 60) == 1
    assert redis_server.client.get(cache.make_key("clicked")) == b"1"
