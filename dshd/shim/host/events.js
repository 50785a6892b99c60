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

/** Whether DSH has compacted or pruned anything from this event on. */
export const rewrittenSince = (session, seq) => session.snapshotEvents(seq).some((event) => event.surfaceOp?.op === 'replace')
