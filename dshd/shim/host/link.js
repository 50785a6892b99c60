// What every hook needs: the home, the connection and the trace.
import { Connection } from './connection.js'

export class Link {
  #sessions
  #connection

  constructor(sessions, home, trace) {
    this.#sessions = sessions
    this.#connection = new Connection(home.socket)
    this.home = home
    this.trace = trace
  }

  call(op, params, deadlineMs) {
    return this.#connection.call(op, params, deadlineMs)
  }

  /** The daemon goes by the log, so the log has to hold everything first. */
  flush(session) {
    return this.#sessions.flush(session)
  }

  async ask(session, op, params, deadlineMs) {
    await this.flush(session)
    return this.call(op, { ...params, sessionId: session.id }, deadlineMs)
  }

  close() {
    this.#connection.close()
  }
}
