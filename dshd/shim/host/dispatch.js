// Other plugins also send a changed copy of each request, which passes through every listener again. This tells such a
// copy from a new request, by the call that it is made from.
import { AsyncLocalStorage } from 'node:async_hooks'

const underWay = new AsyncLocalStorage()
// A plugin may send its copy from a queue of its own. That still shares the list of messages.
const byMessages = new WeakMap()

/** The dispatch that this request comes from, if the shim has seen it before. */
export function dispatchBehind(request) {
  const dispatch = underWay.getStore() ?? byMessages.get(request.messages)
  const isSame = dispatch && !dispatch.hasEnded && dispatch.sessionId === request.sessionId && dispatch.purpose === request.purpose
  return isSame ? dispatch : undefined
}

/** The chunks of `open()`. `facts` are what `dispatchBehind` gives for any request that is made on the way. */
async function* dispatched(request, facts, open) {
  const dispatch = { ...facts, sessionId: request.sessionId, purpose: request.purpose, hasEnded: false }
  byMessages.set(request.messages, dispatch)
  try {
    yield* within(underWay, dispatch, open)
  } finally {
    dispatch.hasEnded = true
  }
}

/** The chunks of the request with these fields changed. It is frozen and `next()` takes nothing, so a change is sent anew. */
export function dispatchedWith(ctx, request, changed, facts, next) {
  if (Object.keys(changed).length === 1 && isSameList(changed.messages, request.messages)) return dispatched(request, facts, next)
  const copy = Object.freeze({ ...request, ...changed, messages: Object.freeze(changed.messages) })
  return dispatched(copy, facts, () => ctx.llm.stream(copy))
}

const isSameList = (one, other) => one.length === other.length && one.every((message, at) => message === other[at])

/** The chunks of `open()`. All that is done to make them, and nothing that is done with them, sees `value` in `storage`. */
function within(storage, value, open) {
  const chunks = storage.run(value, () => open()[Symbol.asyncIterator]())
  return {
    [Symbol.asyncIterator]: () => ({
      next: () => storage.run(value, () => chunks.next()),
      return: async () => (await chunks.return?.()) ?? { done: true, value: undefined },
    }),
  }
}

/** Gives a function that answers a request with `open()`, and any copy that is made of it on the way with `next()`. */
export function onceEach() {
  const inside = new AsyncLocalStorage()
  return (request, open, next) => {
    const name = `${request.sessionId} ${request.purpose}`
    const outer = inside.getStore()
    if (outer?.name === name && !outer.hasEnded) return next()
    const call = { name, hasEnded: false }
    return (async function* () {
      try {
        yield* within(inside, call, open)
      } finally {
        call.hasEnded = true
      }
    })()
  }
}
