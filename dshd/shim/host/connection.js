// One connection to the daemon, made on demand. Every call ends by its deadline.
import fs from 'node:fs'
import net from 'node:net'
import { readJson } from './home.js'

// A daemon that has missed a deadline gets no questions until it speaks again, or this much time has passed.
// Otherwise a hung one would cost every hook its whole deadline.
const STALL_MS = 10_000
const PIPE_NAME = /^\\\\\.\\pipe\\dshd-[0-9a-f]{32}$/
const MAX_REPLY_CHARS = 256 * 1024 * 1024

export class DaemonError extends Error {
  /** @param {string} code `down`, `timeout`, `stalled`, `garbled`, or the daemon's own. */
  constructor(code, message = code, fix = '') {
    super(message)
    this.code = code
    this.fix = fix
  }
}

/** Where the usual path is too long to bind, it is a link to a short one under /tmp, which others can write to. */
function socketAt(path) {
  const address = fs.lstatSync(path).isSymbolicLink() ? fs.readlinkSync(path) : path
  if (fs.statSync(address).uid !== process.geteuid()) throw new Error('the socket belongs to another user')
  return address
}

/** Once its daemon is dead, another user could take a pipe's name. Node's signal 0 only looks, and throws if so. */
function pipeNamedIn(path) {
  const { pipe, pid } = readJson(path) ?? {}
  if (!PIPE_NAME.test(pipe) || !(pid > 0)) throw new Error('no pipe is named')
  process.kill(pid, 0)
  return pipe
}

export class Connection {
  #path
  #socket
  #pending = new Map()
  #lastId = 0
  #stalledUntil = 0

  constructor(path) {
    this.#path = path
  }

  /** Resolves to the reply, or rejects with a DaemonError. */
  async call(op, params, deadlineMs) {
    if (performance.now() < this.#stalledUntil) throw new DaemonError('stalled', 'dshd is not answering')
    const socket = (this.#socket ??= this.#connect())
    const id = ++this.#lastId
    return new Promise((resolve, reject) => {
      // Timers run before I/O, so when DSH itself was busy the reply may be waiting. Let it be read first.
      const timer = setTimeout(() => setImmediate(() => this.#expire(id, op, deadlineMs)), deadlineMs)
      this.#pending.set(id, { resolve, reject, timer })
      socket.write(`${JSON.stringify({ ...params, id, op })}\n`)
    })
  }

  close() {
    if (this.#socket) this.#drop(this.#socket, new DaemonError('closed'))
  }

  #connect() {
    let address
    try {
      address = process.platform === 'win32' ? pipeNamedIn(this.#path) : socketAt(this.#path)
    } catch (error) {
      throw new DaemonError('down', `dshd is not running (${error.code ?? error.message})`)
    }
    const socket = net.connect(address).setEncoding('utf8').unref()
    let partial = ''
    socket.on('data', (/** @type {string} */ chunk) => {
      const lines = chunk.split('\n')
      lines[0] = partial + lines[0]
      partial = lines.pop()
      try {
        if (partial.length > MAX_REPLY_CHARS) throw new RangeError('endless line')
        for (const line of lines) this.#receive(JSON.parse(line))
      } catch {
        this.#drop(socket, new DaemonError('garbled', 'dshd sent something that is not a reply'))
      }
    })
    socket.on('error', (error) => this.#drop(socket, new DaemonError('down', `dshd is not running (${error.message})`)))
    socket.on('close', () => this.#drop(socket, new DaemonError('down', 'dshd closed the connection')))
    return socket
  }

  #receive(reply) {
    this.#stalledUntil = 0
    const failure = reply.ok !== true && new DaemonError(reply.error.code, reply.error.message, reply.error.fix)
    const waiting = this.#take(reply.id)
    if (failure) waiting?.reject(failure)
    else waiting?.resolve(reply)
  }

  #expire(id, op, deadlineMs) {
    const waiting = this.#take(id)
    if (!waiting) return
    this.#stalledUntil = performance.now() + STALL_MS
    // A daemon that is only busy with one long request answers this at once, which ends the stall.
    this.#socket?.write('{"id":0,"op":"ping"}\n')
    waiting.reject(new DaemonError('timeout', `dshd did not answer ${op} within ${deadlineMs} ms`))
  }

  #take(id) {
    const waiting = this.#pending.get(id)
    clearTimeout(waiting?.timer)
    this.#pending.delete(id)
    return waiting
  }

  #drop(socket, error) {
    if (socket !== this.#socket) return
    socket.destroy()
    this.#socket = undefined
    this.#stalledUntil = 0
    for (const id of [...this.#pending.keys()]) this.#take(id).reject(error)
  }
}
