// The tool hooks: offer each result to the router, and skip a call where the user's rule allows.
// A hook that throws would replace a good result with an error, so every failure here means pass-through.
const DEADLINE_MS = 250
const MIN_CHARS = 200 // No short form, with its note and its path, could be worth making below this.
const MAX_CHARS = 1_000_000 // The daemon's own limit; longer results are not worth sending.
const SHORT_FORM = /^(?:<path>[^\n]*<\/path>\n<type>file<\/type>\n<content>\n)?\[dshd/
const MAX_REUSABLE = 64

export function routeTools(ctx, link, plans) {
  // DSH renders a skipped call from its value, which the log does not hold. Keeping values here, and not in the
  // daemon, also means that nothing on the socket can plant one.
  const values = new Map()
  const reuseNotes = new WeakMap()
  const keyOf = (exec, callId) => `${exec.agent.session.id} ${callId}`
  // A program's sub-calls get values, not text.
  const isTheModels = (exec) => exec.agent?.session && exec.parent === undefined

  async function ask(op, exec, params) {
    try {
      return await link.ask(exec.agent.session, op, { ...params, callId: exec.callId }, DEADLINE_MS)
    } catch (error) {
      link.trace.fault(op, error)
      return {}
    }
  }

  ctx.on('tools/execute', async (exec, next) => {
    if (!isTheModels(exec) || !plans.reusableTools.has(exec.name)) return next()
    const { reuse, note } = await ask('toolCall', exec, {})
    if (values.has(keyOf(exec, reuse)) && typeof note === 'string') {
      reuseNotes.set(exec.arguments, note)
      return { isError: false, value: values.get(keyOf(exec, reuse)) }
    }
    const result = await next()
    if (succeeded(result)) values.set(keyOf(exec, exec.callId), result.value)
    if (values.size > MAX_REUSABLE) values.delete(values.keys().next().value)
    return result
  })

  ctx.on('tools/post-execute', async (exec, result, next) => {
    const decision = await next()
    if (decision.kind !== 'accept' || 'value' in decision || result.isError || !isTheModels(exec)) return decision
    const content = decision.content ?? result.content
    const note = reuseNotes.get(exec.arguments)
    const blocks = note ? [{ type: 'text', text: note }, ...content] : content
    const unchanged = note ? { ...decision, content: blocks } : decision
    if (!blocks?.every((block) => block.type === 'text') || result.value?.sandbox?.denied) return unchanged
    const text = blocks.map((block) => block.text).join('\n')
    if (text.length < MIN_CHARS || text.length > MAX_CHARS) return unchanged

    const reply = await ask('toolResult', exec, { text, exitCode: result.value?.exitCode })
    const isShorter = typeof reply.text === 'string' && SHORT_FORM.test(reply.text) && reply.text.length < text.length
    return isShorter ? { ...decision, content: [{ type: 'text', text: reply.text }] } : unchanged
  })
}

/** A command that failed or is still running is no error to DSH, but must not be replayed either. */
function succeeded({ isError, value }) {
  return !isError && value !== undefined && !value?.exitCode && !value?.signal && (value?.kind ?? 'foreground') === 'foreground'
}
