// The tool hooks: offer each result to the router, and skip a call where the user's rule allows.
// A hook that throws would replace a good result with an error, so every failure here means pass-through.
const DEADLINE_MS = 250
const MIN_CHARS = 200 // No short form, with its note and its path, could be worth making below this.
const MAX_CHARS = 1_000_000 // The daemon's own limit; longer results are not worth sending.
const SHORT_FORM = /^(?:<path>[^\n]*<\/path>\n<type>file<\/type>\n<content>\n)?\[dshd/
const MAX_REUSABLE = 64

// The line that tells the model of a skipped call, by that call's arguments, which both hooks are given.
const reuseNotes = new WeakMap()

const isCall = (exec) => Boolean(exec?.agent?.session) && typeof exec.callId === 'string' && typeof exec.name === 'string'
// A program's inner calls get values, not text.
const isTheModels = (exec) => exec.parent === undefined

/** `leastChars` is what the daemon last said that it has a use for. */
export const isWorthOffering = (text, leastChars) => text.length >= Math.max(MIN_CHARS, leastChars) && text.length <= MAX_CHARS

async function ask(link, op, exec, params) {
  try {
    return await link.ask(exec.agent.session, op, { ...params, callId: exec.callId }, DEADLINE_MS)
  } catch (error) {
    link.trace.fault(op, error)
    return {}
  }
}

export function reuseCalls(ctx, { link, features, plans }) {
  // DSH renders a skipped call from its value, which the log does not hold. Keeping values here, and not in the
  // daemon, also means that nothing on the socket can plant one.
  const values = new Map()
  const keyOf = (exec, callId) => `${exec.agent.session.id} ${callId}`

  features.listen(ctx, 'tools/execute', async (exec, next) => {
    if (!isCall(exec)) return next()
    features.found('tools/execute', true)
    if (!isTheModels(exec) || !plans.reusableTools.has(exec.name) || features.lackOf('reuse')) return next()
    const { reuse, note } = await ask(link, 'toolCall', exec, {})
    if (values.has(keyOf(exec, reuse)) && typeof note === 'string') {
      reuseNotes.set(exec.arguments, note)
      return { isError: false, value: values.get(keyOf(exec, reuse)) }
    }
    const result = await next()
    if (result && succeeded(result)) values.set(keyOf(exec, exec.callId), result.value)
    if (values.size > MAX_REUSABLE) values.delete(values.keys().next().value)
    return result
  })
}

export function shortenResults(ctx, { link, features, plans }) {
  async function shortened(exec, result, decision) {
    const content = decision?.content ?? result?.content
    if (!isCall(exec) || decision?.kind !== 'accept' || !Array.isArray(content)) return decision
    features.found('tools/post-execute', true)
    if ('value' in decision || result.isError || !isTheModels(exec) || features.lackOf('shortening')) return decision
    const note = reuseNotes.get(exec.arguments)
    const blocks = note ? [{ type: 'text', text: note }, ...content] : content
    const unchanged = note ? { ...decision, content: blocks } : decision
    if (!blocks.every((block) => block.type === 'text') || result.value?.sandbox?.denied) return unchanged
    const text = blocks.map((block) => block.text).join('\n')
    if (!isWorthOffering(text, plans.leastResultChars)) return unchanged

    const reply = await ask(link, 'toolResult', exec, { text, exitCode: result.value?.exitCode })
    const isShorter = typeof reply.text === 'string' && SHORT_FORM.test(reply.text) && reply.text.length < text.length
    return isShorter ? { ...decision, content: [{ type: 'text', text: reply.text }] } : unchanged
  }

  features.listen(ctx, 'tools/post-execute', async (...parameters) => {
    const decision = await parameters.at(-1)()
    return shortened(parameters[0], parameters[1], decision).catch((error) => {
      link.trace.fault('toolResult', error)
      return decision
    })
  })
}

/** A command that failed or is still running is no error to DSH, but must not be replayed either. */
function succeeded({ isError, value }) {
  return !isError && value !== undefined && !value?.exitCode && !value?.signal && (value?.kind ?? 'foreground') === 'foreground'
}
