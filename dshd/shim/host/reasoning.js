// Newer Claude models sign their reasoning together with all that came before it, and refuse a request that brings it
// back after anything else. No I/O.
//
// A reply to a request that dshd changed is logged with its signatures set aside, beside a digest of those changes.
// DSH alone ignores them there, so the session also goes on without dshd. A request gets a reply's signed reasoning
// only if the changes before it are the same as when it was written.
import { createHash } from 'node:crypto'

const CLAUDE = /claude|opus|sonnet|haiku|fable|mythos/i
// These do not bind it, and need it back for as long as a turn lasts.
const OLDER_CLAUDE = /claude-3|(?:claude|opus|sonnet|haiku)-4/i
const SIGNATURE_FIELDS = ['signature', 'thinkingSignature', 'thoughtSignature', 'redacted']
const UNCHANGED = ''

function bindsReasoning({ response }) {
  const names = `${response?.model} ${response?.responseModel}`
  return CLAUDE.test(names) && !OLDER_CLAUDE.test(names)
}

const isSigned = (block) => SIGNATURE_FIELDS.some((field) => block[field] !== undefined)
const unsigned = (block) => Object.fromEntries(Object.entries(block).filter(([field]) => ![...SIGNATURE_FIELDS, 'dshd'].includes(field)))

export const hasSignedReasoning = (message) => Boolean(message.source?.replayState?.blocks?.some(isSigned))

/** The digest of the changes made to a request so far, worked out only when something needs it. */
export class Changes {
  #digest = UNCHANGED
  #waiting = []

  /** `sent` is what goes out in the message's place, if anything. */
  add(message, sent) {
    this.#waiting.push([message.id, sent?.content])
  }

  get digest() {
    for (const change of this.#waiting.splice(0)) {
      this.#digest = createHash('sha256').update(this.#digest + JSON.stringify(change)).digest('hex').slice(0, 32)
    }
    return this.#digest
  }
}

/** The message with its reasoning signed if that is valid after these changes, and otherwise without it. */
export function withValidReasoning(message, changes) {
  const replay = message.source?.replayState
  if (!replay?.blocks || replay.blocks.length !== message.content.length || !bindsReasoning(replay)) return message
  const bound = replay.blocks.find((block) => block.dshd || isSigned(block))
  if (!bound) return message
  const withBlocks = (content, blocks) =>
    Object.freeze({ ...message, content, source: { ...message.source, replayState: { ...replay, blocks } } })
  if ((bound.dshd?.after ?? UNCHANGED) === changes.digest) {
    return bound.dshd ? withBlocks(message.content, replay.blocks.map((block) => block.dshd?.signed ?? block)) : message
  }
  const isKept = (block) => block.type !== 'reasoning'
  return withBlocks(message.content.filter(isKept), replay.blocks.filter(isKept).map(unsigned))
}

/** A reply's chunk, as it is to be logged after a request with these changes. */
export function withSignaturesSetAside(chunk, changes) {
  const replay = chunk?.type === 'finish' ? chunk.replayState : undefined
  if (!replay?.blocks || !bindsReasoning(replay) || changes.digest === UNCHANGED) return chunk
  const setAside = (block) => (isSigned(block) ? { ...unsigned(block), dshd: { after: changes.digest, signed: block } } : block)
  return { ...chunk, replayState: { ...replay, blocks: replay.blocks.map(setAside) } }
}

/** Gemini signs its calls, and refuses a turn with a call that it did not sign. */
export function signsCalls(model, message) {
  return /gemini/i.test(model) || Boolean(message?.source?.replayState?.blocks?.some((block) => block.thoughtSignature))
}
