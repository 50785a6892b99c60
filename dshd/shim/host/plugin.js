// Where dshd came as a plugin, the shim sets it up: it unpacks the Python that the plugin carries into the DSH home,
// and runs `dshd setup` there. No hook waits for that. A shim that `dshd setup` installed carries nothing.
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { invocation } from './cli.js'
import { readJson } from './home.js'
import { NotReady } from './notready.js'
import { discard, unpack } from './unpack.js'

const PACKAGE = fileURLToPath(new URL('..', import.meta.url))
const SOURCE_FACTS = path.join(PACKAGE, 'source.json')
const PLATFORMS = ['linux-x64', 'linux-arm64', 'darwin-x64', 'darwin-arm64', 'win32-x64']
// Windows on Arm runs programs for x64.
const PLATFORM = process.platform === 'win32' ? 'win32-x64' : `${process.platform}-${process.arch}`
const SETUP_TIMEOUT_MS = 120_000
const NO_ROOM = /ENOSPC|EDQUOT|No space left|not enough space|quota exceeded/i

const compared = (version, other) => String(version).localeCompare(other, 'en', { numeric: true })

export class Plugin {
  #home
  #version = readJson(path.join(PACKAGE, 'package.json'))?.version
  #source = readJson(SOURCE_FACTS)
  #settingUp
  /** @type {NotReady | undefined} Why dshd cannot be used yet. */
  notReady

  constructor(home) {
    this.#home = home
  }

  /** DSH may go on running the code of a plugin that was removed. */
  get wasRemoved() {
    return Boolean(this.#source) && !fs.existsSync(SOURCE_FACTS)
  }

  /** Begins the setup unless this dshd, or a newer one, is installed. Returns its promise, which never rejects. */
  setUpIfNeeded(runningVersion = this.#version) {
    if (this.#settingUp || !this.#source || this.wasRemoved) return this.#settingUp
    if (this.#isInstalled() && compared(runningVersion, this.#version) >= 0) return (this.notReady = undefined)
    this.notReady = new NotReady('setting-up')
    this.#settingUp = this.#setUp().then(() => undefined, (error) => asProblem(error, this.#home)).then((problem) => {
      this.notReady = problem
      this.#settingUp = undefined
    })
    return this.#settingUp
  }

  #isInstalled() {
    const { command, dshdVersion = '0', runtime } = readJson(this.#home.installation) ?? {}
    if (!command?.length || !fs.existsSync(command[0])) return false
    const order = compared(dshdVersion, this.#version)
    const facts = readJson(path.join(runtimePackage() ?? PACKAGE, 'runtime.json'))
    return order > 0 || (order === 0 && (!runtime || runtime === this.#folderFor(facts)))
  }

  #folderFor(facts) {
    return path.join(this.#home.runtimes, `${facts?.sha256.slice(0, 6)}${this.#source.sha256.slice(0, 6)}`)
  }

  async #setUp() {
    if (!PLATFORMS.includes(PLATFORM)) throw new NotReady('no-such-platform', { platform: PLATFORM })
    const carrier = runtimePackage()
    if (!carrier) throw new NotReady('no-runtime', { platform: PLATFORM })
    const facts = readJson(path.join(carrier, 'runtime.json'))
    if (facts.platform !== PLATFORM) throw new NotReady('wrong-platform', { platform: PLATFORM, carried: facts.platform })
    const folder = this.#folderFor(facts)
    const python = path.join(folder, facts.python)
    if (!fs.existsSync(python)) {
      await discard(folder) // What is left of a runtime that has lost its Python, if anything.
      await unpack([
        { file: path.join(carrier, 'runtime.tar.br'), sha256: facts.sha256, into: '' },
        { file: path.join(PACKAGE, 'source.tar.br'), sha256: this.#source.sha256, into: facts.packages },
      ], folder)
    }
    await this.#runSetup(python, folder)
  }

  async #runSetup(python, folder) {
    const { file, args, options } = invocation(this.#home, ['setup'], [python, '-I', '-X', 'utf8', '-m', 'dshd'])
    try {
      await promisify(execFile)(file, args, { ...options, timeout: SETUP_TIMEOUT_MS })
    } catch (error) {
      const said = error.stderr?.trim() ?? ''
      if (NO_ROOM.test(said) || said.startsWith('Error: ')) throw new Error(said.replace(/^Error: /, ''))
      await discard(folder) // A file of it may have been cut short, or taken by a virus scanner.
      const cause = said.split('\n').at(-1) || error.signal || error.code
      throw new NotReady('runtime-refused', { python, cause })
    }
  }
}

/** The plugin itself, or the optional package for this platform. */
function runtimePackage() {
  if (fs.existsSync(path.join(PACKAGE, 'runtime.json'))) return PACKAGE
  const folders = createRequire(import.meta.url).resolve.paths('dshd-runtime') ?? []
  const candidates = folders.map((folder) => path.join(folder, `dshd-runtime-${PLATFORM}`))
  return candidates.find((folder) => fs.existsSync(path.join(folder, 'runtime.json')))
}

function asProblem(error, home) {
  if (error instanceof NotReady) return error
  const isFull = NO_ROOM.test(`${error.code} ${error.message}`)
  return isFull ? new NotReady('disk-full', { folder: home.root }) : new NotReady('setup-failed', { cause: error.message })
}
