// Makes a request for a summary smaller, oldest text first. Only that request loses the text; the log keeps it. No I/O.
import { Changes, hasSignedReasoning, withValidReasoning } from './reasoning.js'

const WORTH_CUTTING_CHARS = 400
const KEPT_AT_EACH_END_CHARS = 150
const LEFT_OUT = '[dshd left this out, so that the request fits the window.]'

export const charsOf = (messages) => messages.reduce((sum, { content }) => sum + JSON.stringify(content).length, 0)

const isLong = (text) => typeof text === 'string' && text.length > WORTH_CUTTING_CHARS
const withoutMiddle = (text) =>
  [text.slice(0, KEPT_AT_EACH_END_CHARS), LEFT_OUT, text.slice(-KEPT_AT_EACH_END_CHARS)].join('\n').toWellFormed()
const clipped = (block) => (isLong(block.text) ? { ...block, text: withoutMiddle(block.text) } : block)

function withoutWork(block, message) {
  if (block.type === 'tool-call') return isLong(block.arguments) ? { ...block, arguments: JSON.stringify({ dshd: LEFT_OUT }) } : block
  if (message.role !== 'tool') return block
  return block.type === 'text' ? clipped(block) : { type: 'text', text: LEFT_OUT }
}

const withoutReasoning = (block, message) => (block.type === 'reasoning' && !hasSignedReasoning(message) ? clipped(block) : block)
const withoutAnswers = (block, message) => (block.type === 'text' && message.role === 'assistant' ? clipped(block) : block)
// An earlier summary stands for all that came before it.
const withoutPrompts = (block, message) => (block.type === 'text' && message.source?.kind === 'user' ? clipped(block) : block)

/** As near to `chars` as it can get. The last message, which asks for the summary, stays. */
export function shrunk(messages, chars) {
  const smaller = [...messages]
  let excess = charsOf(messages) - chars
  for (const cut of [withoutWork, withoutReasoning, withoutAnswers, withoutPrompts]) {
    for (let at = 0; excess > 0 && at < smaller.length - 1; at += 1) {
      const message = smaller[at]
      const content = message.content.map((block) => cut(block, message))
      if (content.every((block, position) => block === message.content[position])) continue
      smaller[at] = Object.freeze({ ...message, content })
      excess -= charsOf([message]) - charsOf([smaller[at]])
    }
  }
  const changes = new Changes()
  return smaller.map((message, at) => {
    if (message !== messages[at]) changes.add(messages[at], message)
    return withValidReasoning(message, changes)
  })
}
