// Where no service manager owns the daemon, the shim starts it on demand. No hook waits for that.
import { spawn } from 'node:child_process'
import fs from 'node:fs'
import { invocation } from './cli.js'
import { readJson } from './home.js'

const FIRST_WAIT_MS = 2000
const LONGEST_WAIT_MS = 5 * 60_000

export class Autostart {
  #home
  #plugin
  #waitMs = 0
  #lastTry = -Infinity

  constructor(home, plugin) {
    this.#plugin = plugin
    this.#home = home
  }

  /** Call when the daemon is found down. A daemon that keeps dying is tried ever more rarely. */
  consider() {
    const sinceLastTry = performance.now() - this.#lastTry
    if (sinceLastTry < this.#waitMs) return
    if (this.#plugin.wasRemoved || (!this.#plugin.notReady && this.#plugin.setUpIfNeeded())) return
    if (this.#plugin.notReady?.code === 'setting-up') return
    const installation = readJson(this.#home.installation)
    if (!installation?.autostart || fs.existsSync(this.#home.stopped)) return // `dshd stop` turns it off.
    const stayedUp = sinceLastTry > 2 * LONGEST_WAIT_MS
    this.#waitMs = stayedUp ? FIRST_WAIT_MS : Math.min(2 * this.#waitMs, LONGEST_WAIT_MS)
    this.#lastTry = performance.now()
    const { file, args, options } = invocation(this.#home, ['start'])
    spawn(file, args, { ...options, detached: true, stdio: 'ignore' }).on('error', () => {}).unref()
  }
}
