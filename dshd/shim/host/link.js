// What every hook needs: the home, a connection to the daemon, and the trace.
import { Connection } from './connection.js'

export class Link {
  #sessions
  #autostart
  #connection

  constructor(sessions, home, trace, autostart) {
    this.#sessions = sessions
    this.#autostart = autostart
    this.#connection = new Connection(home.socket)
    this.home = home
    this.trace = trace
  }

  /** The same on a connection of its own. */
  twin() {
    return new Link(this.#sessions, this.home, this.trace, this.#autostart)
  }

  async call(op, params, deadlineMs) {
    try {
      return await this.#connection.call(op, params, deadlineMs)
    } catch (error) {
      if (error.code === 'down') this.#autostart.consider()
      throw error
    }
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
