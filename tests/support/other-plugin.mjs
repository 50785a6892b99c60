// A test plugin that sends a changed copy of each request, as routers and bridges do.
export const name = 'test-other-plugin'
export const inject = ['llm', 'sessions']

export function apply(ctx, { copies, isFirst }) {
  const messagesOf = {
    request: ({ messages }) => messages,
    messages: ({ messages }) => structuredClone(messages),
    history: ({ sessionId }) => ctx.sessions.get(sessionId).deriveMessages(),
  }[copies]
  const own = new WeakSet()
  let depth = 0
  ctx.on('llm/stream', async function* (request, next) {
    if (own.has(request) || !request.sessionId) return yield* next()
    if (++depth > 10) throw new Error('entered too often for one request')
    const copy = { ...request, messages: messagesOf(request), temperature: 0.2 }
    own.add(copy)
    yield* ctx.llm.stream(copy)
    depth = 0
  }, { prepend: isFirst })
}
