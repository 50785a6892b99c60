// Keeps each session's timeline up with its events. New ones arrive by a hook; older ones have to be read.
import { Lacking } from './features.js'
import { Timeline } from './timeline.js'

const MEMBERS = {
  'session.id': (session) => typeof session.id === 'string',
  'session.seq': (session) => Number.isInteger(session.seq),
  'session.header': (session) => typeof session.header === 'object',
  'session.requestHeader': (session) => typeof session.requestHeader === 'function',
  'session.deriveMessages': (session) => typeof session.deriveMessages === 'function',
  'session.toolHistory': (session) => typeof session.toolHistory === 'function',
}

export class History {
  #ctx
  #features
  #timelines = new WeakMap()

  constructor(ctx, features) {
    this.#ctx = ctx
    this.#features = features
  }

  note(session, event) {
    const timeline = this.known(session)
    if (event.seq === timeline.nextSeq) timeline.apply(event)
  }

  /** For a caller that cannot wait. It may be behind. */
  known(session) {
    if (!this.#timelines.has(session)) {
      this.#timelines.set(session, new Timeline())
      for (const [need, isThere] of Object.entries(MEMBERS)) this.#features.found(need, isThere(session))
      this.#features.found('session events', this.#readers(session).length > 0)
    }
    return this.#timelines.get(session)
  }

  /** Rejects with `Lacking` if this DSH has no way to give the events. */
  async of(session) {
    const timeline = this.known(session)
    const wanted = session.seq
    if (!Number.isInteger(wanted)) throw new Lacking('session.seq')
    if (timeline.nextSeq >= wanted) return timeline
    for (const read of this.#readers(session)) {
      try {
        for (const event of await read()) this.note(session, event)
      } catch {
        // The next way may work, and the lack of all is reported below.
      }
      if (timeline.nextSeq >= wanted) break
    }
    this.#features.found('session events', timeline.nextSeq >= wanted)
    if (timeline.nextSeq < wanted) throw new Lacking('session events')
    return timeline
  }

  /** The best first. DSH has deprecated the session's own reads, but its minimal profile has no others. */
  #readers(session) {
    const query = this.#ctx.get('sessionQuery')
    const observed = async () => {
      const observation = await query.observeSession(session.id, { projectionMode: 'none' })
      try {
        return observation.events
      } finally {
        observation[Symbol.dispose]?.()
      }
    }
    return [
      query?.observeSession && observed,
      query?.readSession && (async () => (await query.readSession(session.id)).events),
      session.snapshotEvents && (async () => session.snapshotEvents()),
    ].filter(Boolean)
  }
}
