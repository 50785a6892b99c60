// What `dshd doctor` learns about the shim. It goes to files, as the daemon may be the thing that is failing.
import fs from 'node:fs'
import path from 'node:path'
import { Lacking } from './features.js'
import { appendLine, readJson, writeJson } from './home.js'

const MAX_TRACE_BYTES = 256 * 1024
const REPEAT_MS = 10_000 // One fault is written at most this often.
const BEAT_MS = 1000

export class Trace {
  #home
  #facts
  #lastBeat = -Infinity
  #lastFault = new Map()

  constructor(home, facts) {
    this.#home = home
    this.#facts = facts
    quietly(() => this.#forgetEnded())
    this.update({})
  }

  /** Each process has a heartbeat of its own. Those of this profile's ended processes say nothing any more. */
  #forgetEnded() {
    for (const name of fs.readdirSync(this.#home.heartbeats)) {
      const file = path.join(this.#home.heartbeats, name)
      const { profile, pid } = readJson(file) ?? {}
      if (profile === this.#facts.profile && hasEnded(pid)) fs.rmSync(file, { force: true })
    }
  }

  update(facts) {
    Object.assign(this.#facts, facts)
    quietly(() => writeJson(this.#home.heartbeat(this.#facts.profile), { version: 1, ...this.#facts }))
  }

  /** The heartbeat file's time stamp says when the shim last saw DSH write to a session. */
  beat() {
    if (performance.now() - this.#lastBeat < BEAT_MS) return
    this.#lastBeat = performance.now()
    const now = new Date()
    fs.utimes(this.#home.heartbeat(this.#facts.profile), now, now, (error) => error && this.update({}))
  }

  /** Only the error's kind is kept: its message could quote the conversation. */
  fault(hook, error) {
    if (error instanceof Lacking) return
    const code = String(error?.code ?? error?.name)
    const key = `${hook} ${code}`
    if (performance.now() - (this.#lastFault.get(key) ?? -Infinity) < REPEAT_MS) return
    this.#lastFault.set(key, performance.now())
    const file = this.#home.trace
    quietly(() => {
      const size = appendLine(file, { version: 1, time: new Date().toISOString(), hook, code })
      if (size > MAX_TRACE_BYTES) fs.renameSync(file, `${file}.1`)
    })
  }
}

/** Signal 0 only looks. */
export function hasEnded(pid) {
  try {
    return !process.kill(pid, 0)
  } catch (error) {
    return error.code !== 'EPERM'
  }
}

function quietly(action) {
  try {
    action()
  } catch {
    // With a full disk there is nowhere left to complain, and DSH has to go on.
  }
}
