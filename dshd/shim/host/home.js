// The files that the shim shares with the daemon. `paths.py` has the same names.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

export const defaultRoot = () => path.resolve(process.env.DSH_HOME?.trim() || path.join(os.homedir(), '.dsh'))

export function homeAt(root) {
  const own = (...names) => path.join(root, 'dshd', ...names)
  return {
    root,
    rules: path.join(root, 'scalpel-drop.json'),
    audit: path.join(root, 'scalpel-audit.jsonl'),
    sessionDatabase: path.join(root, 'sessions', '.segments', 'sessions.sqlite'),
    socket: own('dshd.sock'),
    limits: own('limits.json'),
    installation: own('install.json'),
    runtimes: own('runtime'),
    stopped: own('stopped'),
    trace: own('logs', 'shim.jsonl'),
    unloggedCalls: own('spending', 'unlogged.jsonl'),
    plans: own('state', 'answers'),
    plan: (sessionId) => own('state', 'answers', folderName(sessionId)),
    applied: (sessionId) => own('state', 'applied', folderName(sessionId)),
    heartbeats: own('state', 'heartbeats'),
    heartbeat: (profile) => own('state', 'heartbeats', `${folderName(profile)}.${process.pid}.json`),
  }
}

/** A name as one path segment, spelt as DSH spells session folders. */
function folderName(name) {
  const unusual = /^\.\.?$/.test(name) ? /\./g : /[^\w.-]/g
  return name.replace(unusual, (unit) => `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`)
}

/** The file's JSON, or undefined if it is missing or broken. */
export function readJson(file) {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8'))
  } catch {
    return undefined
  }
}

export function writeJson(file, value) {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
  const scratch = `${file}.${process.pid}.tmp`
  fs.writeFileSync(scratch, JSON.stringify(value), { mode: 0o600 })
  try {
    fs.renameSync(scratch, file)
  } catch {
    // Windows lets no file take the place of one that is open.
    fs.rmSync(scratch)
    fs.writeFileSync(file, JSON.stringify(value), { mode: 0o600 })
  }
}

/** One write to a file opened for appending, so that lines from several DSH processes never mix. */
export function appendLine(file, record) {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
  const descriptor = fs.openSync(file, 'a+', 0o600)
  try {
    const { size } = fs.fstatSync(descriptor)
    const last = Buffer.from('\n')
    if (size) fs.readSync(descriptor, last, 0, 1, size - 1)
    // A line that a full disk cut short must not swallow this one.
    fs.writeSync(descriptor, `${last[0] === 0x0a ? '' : '\n'}${JSON.stringify(record)}\n`)
    return size
  } finally {
    fs.closeSync(descriptor)
  }
}

/** A line of the audit that is about no drop. It has a drop's fields all the same, for the programs that read them. */
export function appendAuditEvent(home, { sessionId, purpose = 'turn', provider, model }, turn, facts) {
  const nothing = { droppedTurns: [], droppedMessages: 0, savedChars: 0, savedTokens: 0, dryRun: false }
  appendLine(home.audit, { version: 1, time: new Date().toISOString(), sessionId, turn, purpose, provider, model, ...facts, ...nothing })
}
