// Reading the host's in-memory log. No I/O.

export const messageOf = (event) => (event.type === 'user/message' ? event.data : event.data?.message)

export const signatureOf = (event) => event.surfaceOp && `${messageOf(event).id}@${event.time}`

export function* newestFirst(session) {
  for (let seq = session.seq - 1; seq >= 0; seq--) yield session.eventAt(seq)
}

/** The latest turn's number, and the ids of its messages if it is still open. */
export function latestTurn(session) {
  const openIds = new Set()
  for (const event of newestFirst(session)) {
    if (event.type === 'turn/end') return { turn: event.data.turn, openIds: new Set() }
    if (event.type === 'turn/start') return { turn: event.data.turn, openIds }
    if (event.surfaceOp === 'append') openIds.add(messageOf(event).id)
  }
  return { turn: 0, openIds }
}

export function hasEnded(session, turn) {
  for (const event of turn ? newestFirst(session) : []) {
    if (event.type === 'turn/end') return event.data.turn >= turn
    if (event.type === 'turn/start') return event.data.turn > turn
  }
  return false
}

const isRetry = (event) => event.type === 'user/message' && event.data.source?.kind === 'retry'

/** Whether DSH has compacted, pruned or retried anything from this event on. */
export const outdatedSince = (session, seq) =>
  session.snapshotEvents(seq).some((event) => event.surfaceOp?.op === 'replace' || isRetry(event))

/** The turns that hold the question of a retry made from this event on, and the retries between. */
export function turnsRetriedSince(session, seq) {
  const turns = new Set()
  let [wanted, opensWithRetry] = [false, false]
  for (const event of newestFirst(session)) {
    if (event.seq < seq && !wanted && !opensWithRetry) break
    opensWithRetry ||= isRetry(event)
    if (event.type !== 'turn/start') continue
    if (wanted) turns.add(event.data.turn)
    wanted = opensWithRetry
    opensWithRetry = false
  }
  return turns
}
