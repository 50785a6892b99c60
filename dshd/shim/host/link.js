// What every hook needs: the home, a connection to the daemon, and the trace.
import { Connection } from './connection.js'

export class Link {
  #autostart
  #connection
  #flush
  #flushedUntil = new WeakMap()
  /** @type {'en' | 'zh' | undefined} That of the page which asked last. Only a browser knows which one DSH shows. */
  language

  /** @param flush Writes a session's log out. The daemon goes by the log, so that comes before each question. */
  constructor(flush, home, trace, autostart) {
    this.#flush = flush
    this.#autostart = autostart
    this.#connection = new Connection(home.socket)
    this.home = home
    this.trace = trace
  }

  /** With no page, it is that of DSH's environment. */
  get spoken() {
    const { LC_ALL, LC_MESSAGES, LANG } = process.env
    return this.language ?? (LC_ALL || LC_MESSAGES || LANG || Intl.DateTimeFormat().resolvedOptions().locale)
  }

  /** The same on a connection of its own. */
  twin() {
    return new Link(this.#flush, this.home, this.trace, this.#autostart)
  }

  async flush(session) {
    const { seq } = session
    await this.#flush(session)
    this.#flushedUntil.set(session, seq)
  }

  /** Whether the daemon can read the event with this `seq`, as far as the shim knows. */
  hasFlushed(session, seq) {
    return seq < (this.#flushedUntil.get(session) ?? -1)
  }

  async call(op, params, deadlineMs) {
    try {
      return await this.#connection.call(op, params, deadlineMs)
    } catch (error) {
      if (error.code === 'down') this.#autostart.consider()
      throw error
    }
  }

  async ask(session, op, params, deadlineMs) {
    await this.flush(session)
    return this.call(op, { ...params, sessionId: session.id }, deadlineMs)
  }

  close() {
    this.#connection.close()
  }
}
