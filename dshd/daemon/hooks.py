"""The operations that the shim calls while DSH waits."""

from dshd.codec import Json
from dshd.daemon import params
from dshd.daemon.answers import current_answer
from dshd.daemon.state import State


async def model_request(state: State, query: params.ModelRequest) -> Json:
    followed = await state.index.by_id(query.session_id)
    state.on_active(followed.path)
    answer = await current_answer(state, followed)
    return {"unchanged": True} if answer["revision"] == query.revision else {"answer": answer}
