// `/dshd summarize`: the one model call that dshd makes, through DSH's own connection and only when asked.
import { DaemonError } from './connection.js'
import { Lacking } from './features.js'

const MAX_TOKENS = 16_000 // With its reasoning.
const MAX_CHARS = 12_000 // It goes on a command line.

/**
 * The request repeats the session's last one, so that it is read from the cache. It passes through the shim's own
 * hook like any other, so it holds nothing that was dropped.
 */
export async function writeSummary(ctx, { features, history, plans }, session, instruction, signal) {
  const { openIds } = await history.of(session)
  if (features.lackOf('summaries')) throw new Lacking(features.lackOf('summaries'))
  const { config, tools } = session.requestHeader() ?? {}
  if (!config) throw new DaemonError('no-summary', 'no model yet')
  const earlier = session.deriveMessages().filter((message) => message.role === 'system' || !openIds.has(message.id))
  const request = {
    ...config,
    messages: [...earlier, { role: 'user', content: [{ type: 'text', text: instruction }] }],
    tools,
    toolHistory: session.toolHistory(),
    maxTokens: MAX_TOKENS,
    sessionId: session.id,
    purpose: 'summary',
    signal,
  }
  let [text, usage, finish] = ['', undefined, undefined]
  try {
    for await (const chunk of ctx.get('llm').stream(request)) {
      if (chunk.type === 'text-delta') text += chunk.text
      if (chunk.type === 'usage') usage = chunk.usage
      if (chunk.type === 'finish') finish = chunk.reason // A failure arrives here, and is not thrown.
    }
  } finally {
    if (usage) plans.recordSummary(session, config.model, usage)
  }
  const cause = finish?.kind !== 'stop' ? finish?.failure?.message ?? finish?.kind ?? 'no reply'
    : !text.trim() ? 'it was empty' : text.length > MAX_CHARS && 'it was too long'
  if (cause) throw new DaemonError('no-summary', cause)
  return text.trim().replaceAll('\0', '')
}
