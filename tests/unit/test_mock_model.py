"""The mock is as strict as DeepSeek's documented API, or the tests on the real host would prove too little."""

from tests.support.mock_model import THOUGHT, PrefixCache, call, reasoning_error


def test_a_tool_call_without_its_reasoning_is_refused():
    def body(*blocks, thinking="enabled"):
        return {"thinking": {"type": thinking}, "messages": [{"role": "assistant", "content": list(blocks)}]}

    assert "must be passed back" in reasoning_error(body(call("read")))
    assert not reasoning_error(body(THOUGHT, call("read")))
    assert not reasoning_error(body(call("read"), thinking="disabled"))


def test_hits_come_only_in_whole_stored_prefixes():
    cache = PrefixCache()
    assert [cache.read(list(given), ["!"]) for given in ("AB", "AC", "AD", "AB!E", "AB?")] == [0, 0, 1, 3, 2]
