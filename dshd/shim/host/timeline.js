// What the shim has to know of one session, folded from its events. No I/O.

export const messageOf = (event) => (event.type === 'user/message' ? event.data : event.data?.message)

export class Timeline {
  nextSeq = 0
  turn = 0
  isOpen = false
  hasReplied = false // In the open turn.
  isPlanning = false
  /** The ids of the open turn's messages. */
  openIds = new Set()
  /** Each message by its event's `seq`. */
  messages = new Map()
  ids = new Set()
  /** Of each message, oldest first. See `lineage.py`. */
  signatures = []
  lastMessageSeq = -1
  /** The size of the latest request and reply that the provider reported. */
  lastUsage = { seq: -1, tokens: 0 }
  /** What has happened since the model's last reply. */
  step = { callIds: [], wasDenied: false }
  /** By id, each result that was pruned after the provider last cached it, as it was then. */
  asLastSent = new Map()
  #lastRewriteSeq = -1
  #turns = []

  apply(event) {
    this.nextSeq = event.seq + 1
    const { type, data } = event
    if (type === 'turn/start' && Number.isInteger(data?.turn)) this.#begin(data.turn)
    else if (type === 'turn/end') this.#end()
    else if (type === 'plan/mode') this.isPlanning = data?.active !== false
    else if (type === 'approval/decided') this.step.wasDenied ||= !String(data?.outcome).startsWith('allowed')
    else if (event.surfaceOp && typeof messageOf(event)?.id === 'string') this.#add(event, messageOf(event))
  }

  #begin(turn) {
    this.#end()
    this.turn = turn
    this.isOpen = true
    this.#turns.push({ turn, retrySeq: -1 })
  }

  #end() {
    this.isOpen = false
    this.hasReplied = false
    this.openIds = new Set()
  }

  #add(event, message) {
    this.messages.set(event.seq, message)
    this.ids.add(message.id)
    this.signatures.push(`${message.id}@${event.time}`)
    this.lastMessageSeq = event.seq
    if (event.surfaceOp !== 'append') {
      this.#lastRewriteSeq = event.seq
      this.#noteRewrite(event, message)
      return
    }
    if (this.isOpen) this.openIds.add(message.id)
    if (event.type === 'tool/result') this.step.callIds.push(message.toolCallId)
    if (event.type === 'assistant/message') this.#addReply(event)
    if (message.source?.kind === 'retry' && this.isOpen) {
      this.#lastRewriteSeq = event.seq
      this.#turns.at(-1).retrySeq = event.seq
    }
  }

  #noteRewrite({ type, surfaceOp: { startSeq } }, { id }) {
    if (type !== 'tool/result') this.asLastSent.clear() // The cache holds nothing that comes after a summary.
    else if (startSeq < this.lastUsage.seq && this.messages.get(startSeq)?.id === id) this.asLastSent.set(id, this.messages.get(startSeq))
  }

  #addReply({ seq, data: { usage } }) {
    this.hasReplied = true
    this.step = { callIds: [], wasDenied: false }
    if (!usage) return
    const tokens = usage.inputTokens + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0) + usage.outputTokens
    this.lastUsage = { seq, tokens }
    this.asLastSent.clear()
  }

  hasEnded(turn) {
    return Boolean(turn) && (this.isOpen ? this.turn > turn : this.turn >= turn)
  }

  /** Whether DSH has compacted, pruned or retried anything from this event on. */
  isOutdatedSince(seq) {
    return this.#lastRewriteSeq >= seq
  }

  /** The turns that hold the question of a retry made from this event on, and the retries between. */
  turnsRetriedSince(seq) {
    const retried = new Set()
    let isRetried = false
    for (const { turn, retrySeq } of this.#turns.toReversed()) {
      if (isRetried) retried.add(turn)
      isRetried = retrySeq >= seq || (isRetried && retrySeq >= 0)
    }
    return retried
  }
}
