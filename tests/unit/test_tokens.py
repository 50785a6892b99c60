import json
from pathlib import Path

import pytest

from dshd.base.tokens import estimate
from tests.support.needs import real_tokens

CHINESE = (
    "缓存失效以后，服务会在短时间内收到大量重复的请求。我们先给每个键加上随机的过期时间，再用一把锁保证同一时刻只有一个请求去查数据库。"
    "如果查询失败，就返回上一次的结果，并在日志里记下原因。上线之前还需要补充压力测试，确认高峰期的延迟没有明显上升。"
)
ENGLISH = (
    "When the cache expires, the service receives many identical requests at once. We give each key a random "
    "lifetime, and hold a lock so that only one request reaches the database. If that query fails, the previous "
    "result is returned and the cause goes to the log."
)
SAMPLES = {
    "chinese": CHINESE,
    "english": ENGLISH,
    "emoji": "Shipped 🎉 all green ✅ one flaky test 🐛 retry 🔁 thanks 🙏 launch 🚀 docs 📝 idea 💡",
    "json": json.dumps([{"id": n * 7919, "name": f"item {n}", "tags": ["new", "sale"], "ok": True} for n in range(50)]),
    "code": Path(json.decoder.__file__).read_text(),
    "numbers": "\n".join(str(n * 37) for n in range(500)),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_estimate_tracks_the_tokenizer_in_every_script(kind):
    assert estimate(SAMPLES[kind]) == pytest.approx(real_tokens(SAMPLES[kind]), rel=0.2)


def test_half_an_emoji_is_counted():
    assert estimate("\ud83d") == 1 and estimate("") == 0
