// Shows the daemon a reply as it streams. No chunk waits for the answer.

const DEADLINE_MS = 2000
// In characters. `repetition.py` has the same numbers.
const REASONING = { kind: 'reasoning', least: 1200, every: 200, kept: 24_000 }
const ANSWER = { kind: 'answer', least: 30_000, every: 5000, kept: 40_000 }
const WATCHES = { 'reasoning-delta': REASONING, 'text-delta': ANSWER, 'tool-call-delta': ANSWER }

/** `take` gives the daemon's reply, which is also kept as `found`, once that says that the text only repeats. */
export function watchText(link, session) {
  let [block, text, blockChars, dueAt, chars, isAsking] = [undefined, '', 0, 0, 0, false]
  const watch = {
    found: undefined,
    take(chunk) {
      const sizes = WATCHES[chunk?.type]
      const added = chunk?.text ?? chunk?.argumentsDelta
      if (!sizes || typeof added !== 'string') return watch.found
      if (block !== chunk.index) [block, text, blockChars, dueAt] = [chunk.index, '', 0, sizes.least]
      text += added
      blockChars += added.length
      chars += added.length
      if (blockChars >= dueAt && !isAsking && !watch.found) {
        text = text.slice(-sizes.kept)
        dueAt = blockChars - (blockChars % sizes.every) + sizes.every
        void ask(sizes.kind)
      }
      return watch.found
    },
  }

  async function ask(kind) {
    isAsking = true
    try {
      const params = { sessionId: session.id, kind, text: text.toWellFormed(), chars, language: link.spoken }
      const reply = await link.call('replyText', params, DEADLINE_MS)
      if (reply.repeats === true && typeof reply.message === 'string') watch.found = reply
    } catch (error) {
      link.trace.fault('replyText', error)
    }
    isAsking = false
  }

  return watch
}
