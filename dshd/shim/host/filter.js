// Applies a plan to a request's messages. No I/O.
import { DaemonError } from './connection.js'

const PRUNED = '\n\n[... tool result middle pruned ...]\n\n'

/** Throws, rather than return a request that the model's API would refuse. */
export function applyPlan(messages, plan, openTurnIds, isCompaction) {
  const kept = messages.filter((message) => !plan.drop.has(message.id))
  if (kept.length < messages.length) {
    const needed = (message) => message.role === 'system' || openTurnIds.has(message.id)
    const losesNeeded = messages.some((message) => needed(message) && plan.drop.has(message.id))
    if (losesNeeded || !staysPaired(messages, plan.drop)) throw new DaemonError('invalid-answer')
  }
  const texts = isCompaction ? plan.restoreForCompaction : plan.restore
  return texts.size ? kept.map((message) => restored(message, texts.get(message.id))) : kept
}

/** The message with its folded text put back. A saved plan may be older than DSH's pruning, which is never undone. */
export function restored(message, text) {
  if (text === undefined || message.role !== 'tool' || message.content[0]?.text?.includes(PRUNED)) return message
  return Object.freeze({ ...message, content: [{ type: 'text', text }] })
}

/** A call and its result go or stay together. */
function staysPaired(messages, drop) {
  const callDropped = new Map()
  for (const message of messages) {
    const dropped = drop.has(message.id)
    if (message.role === 'tool' && (callDropped.get(message.toolCallId) ?? dropped) !== dropped) return false
    if (message.role !== 'assistant') continue
    for (const block of message.content) if (block.type === 'tool-call') callDropped.set(block.id, dropped)
  }
  return true
}

/** What a table of the plan takes out of these messages, as the fields of an audit line. */
export function tally(messages, table) {
  const sizes = table.size ? messages.map((message) => table.get(message.id)).filter(Boolean) : []
  const sum = (field) => sizes.reduce((total, size) => total + size[field], 0)
  return {
    droppedTurns: [...new Set(sizes.map((size) => size.turn))],
    droppedMessages: sizes.length,
    savedChars: sum('chars'),
    savedTokens: sum('tokens'),
  }
}
