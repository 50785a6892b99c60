// Applies a plan to a request's messages. No I/O.
import { DaemonError } from './connection.js'
import { Changes, withValidReasoning } from './reasoning.js'

const PRUNED = '\n\n[... tool result middle pruned ...]\n\n'
const WHOLE_MESSAGE = ['summary', 'work']

const textBlock = (text) => ({ type: 'text', text })
const wholeCut = (plan, id) => plan.cuts.get(id)?.find((cut) => WHOLE_MESSAGE.includes(cut.kind))
const leavesOut = (plan, id) => plan.drop.has(id) || wholeCut(plan, id) !== undefined

export const changesNothing = (plan) => [plan.drop, plan.cuts, plan.restore, plan.comeback, plan.movedFolders].every(({ size }) => !size)

/** The messages to send, and the changes in them. Throws, rather than give a request that the model's API would refuse. */
export function applyPlan(messages, plan, openTurnIds, isCompaction) {
  if (!changesNothing(plan)) requireValid(messages, plan, openTurnIds)
  const [sent, changes] = [[], new Changes()]
  for (const message of messages) {
    const planned = asSent(message, plan, isCompaction)
    const valid = planned && withValidReasoning(planned, changes)
    if (valid !== message) changes.add(message, valid)
    if (valid) sent.push(valid)
  }
  return { messages: sent, changes }
}

function requireValid(messages, plan, openTurnIds) {
  const isGone = (message) => leavesOut(plan, message.id)
  const losesNeeded = messages.some((message) =>
    message.role === 'system' ? isGone(message) || plan.cuts.has(message.id) : openTurnIds.has(message.id) && isGone(message))
  if (losesNeeded || !staysPaired(messages, isGone)) throw new DaemonError('invalid-answer')
}

/** The message itself, a changed copy, what stands in for it, or nothing. */
export function asSent(message, plan, isCompaction = false) {
  if (leavesOut(plan, message.id)) {
    const text = wholeCut(plan, message.id)?.text
    return text && Object.freeze({ id: `${message.id}/dshd`, role: 'user', content: [textBlock(text)], source: { kind: 'dshd' } })
  }
  const whole = restored(message, (isCompaction ? plan.restoreForCompaction : plan.restore).get(message.id))
  const cut = plan.cuts.has(message.id) ? withStubs(whole, plan.cuts.get(message.id)) : whole
  return withMovedFolders(withComeback(cut, plan.comeback.get(message.id)), plan.movedFolders)
}

/** DSH's summary, followed by what it was written without. A request may be filtered twice. */
function withComeback(message, text) {
  if (text === undefined || message.content.length > 1 && message.content.at(-1).text?.startsWith(text.split('\n', 1)[0])) return message
  return Object.freeze({ ...message, content: [...message.content, textBlock(text)] })
}

/** Paths from before the DSH home was moved. What the model wrote stays as it is, as a provider may have signed it. */
function withMovedFolders(message, folders) {
  if (!folders.size || message.role === 'assistant' || !Array.isArray(message.content)) return message
  const moved = (text) => [...folders].reduce(
    // The old folder may be how the new one ends.
    (result, [old, now]) => result.split(now).map((part) => part.split(old).join(now)).join(now), text)
  const content = message.content.map((block) => (block.type === 'text' ? { ...block, text: moved(block.text) } : block))
  return content.every((block, at) => block.text === message.content[at].text) ? message : Object.freeze({ ...message, content })
}

/** The message with its folded text put back. A saved plan may be older than DSH's pruning, which is never undone. */
function restored(message, text) {
  if (text === undefined || message.role !== 'tool' || message.content[0]?.text?.includes(PRUNED)) return message
  return Object.freeze({ ...message, content: [textBlock(text)] })
}

/** A call keeps its id, its name and its reasoning. */
function withStubs(message, cuts) {
  const stubs = new Map(cuts.map(({ block, text }) => [block, text]))
  const losesText = stubs.has(undefined) && message.role !== 'assistant'
  const content = message.content.flatMap((block, at) => {
    if (block.type === 'text') return losesText ? [] : block
    if (!stubs.has(at) || block.type === 'reasoning') return block
    return block.type === 'tool-call' ? { ...block, arguments: stubs.get(at) } : textBlock(stubs.get(at))
  })
  return Object.freeze({ ...message, content: losesText ? [textBlock(stubs.get(undefined)), ...content] : content })
}

/** A call and its result go or stay together. */
function staysPaired(messages, isGone) {
  const callIsGone = new Map()
  for (const message of messages) {
    const gone = isGone(message)
    if (message.role === 'tool' && (callIsGone.get(message.toolCallId) ?? gone) !== gone) return false
    if (message.role !== 'assistant') continue
    for (const block of message.content) if (block.type === 'tool-call') callIsGone.set(block.id, gone)
  }
  return true
}

/** What a table of the plan, and any cuts, take out of these messages, as the fields of an audit line. */
export function tally(messages, table, cutsById = new Map()) {
  const dropped = table.size ? messages.map((message) => table.get(message.id)).filter(Boolean) : []
  const cuts = cutsById.size ? messages.flatMap((message) => cutsById.get(message.id) ?? []) : []
  const sum = (field) => [...dropped, ...cuts].reduce((total, size) => total + size[field], 0)
  const of = (kind) => cuts.filter((cut) => cut.kind === kind)
  const turnsOf = (sizes) => [...new Set(sizes.map((size) => size.turn))]
  return {
    droppedTurns: turnsOf(dropped),
    droppedMessages: dropped.length + of('summary').length + of('work').length,
    savedChars: sum('chars'),
    savedTokens: sum('tokens'),
    ...(cuts.length && {
      summarizedTurns: turnsOf(of('summary')),
      workTurns: turnsOf(of('work')),
      droppedItems: of('item').length,
      sweptItems: of('sweep').length,
    }),
  }
}

export const takesAnything = (tallied) => tallied.droppedMessages > 0 || 'sweptItems' in tallied
