// The command line for each change that the panel may ask for. No value can become a flag of its own.
import { DaemonError } from './connection.js'

function checked(value, isValid) {
  if (!isValid(value)) throw new DaemonError('bad-request')
  return value
}

const text = (value) => checked(value, () => typeof value === 'string' && !value.includes('\0'))
const number = (value) => checked(value, Number.isSafeInteger)
const list = (value = []) => checked(value, Array.isArray)
const valued = (name, value, check = text) => (value === undefined ? [] : [`--${name}=${check(value)}`])
const plain = (name, isOn) => (isOn ? [`--${name}`] : [])

function onSession(command, { session, turns, from, to, items, expect }, ...flags) {
  const ranges = [...list(turns), ...(from === undefined ? [] : [[from, to]])].map((range) => list(range).map(number).join('-'))
  const named = list(items).length ? valued('item', items.map(text).join(',')) : []
  return [command, ...flags.flat(), ...named, ...valued('expect', expect), '--', text(session), ...ranges]
}

const COMMANDS = new Map(Object.entries({
  drop: (asked) => onSession('drop', asked, plain('work', asked.work), valued('summary', asked.summary)),
  undrop: (asked) => onSession('undrop', asked, plain('swept', asked.swept), valued('only', asked.only)),
  budget: (asked) =>
    onSession('drop', asked, valued('budget', asked.budget, number), valued('keep', asked.keep, number), plain('gentle', asked.gentle)),
  sweep: (asked) => onSession('sweep', asked),
  pin: (asked) => onSession('pin', asked),
  unpin: (asked) => onSession('unpin', asked),
  setPreset: ({ name, session }) => ['preset', ...valued('session', session), '--', text(name)],
  setLimit: ({ kind, amount }) => ['limit', '--', text(kind), text(amount)],
  allow: ({ session }) => ['allow', '--', text(session)],
  later: ({ session, off }) => ['later', ...plain('off', off), '--', text(session)],
  remember: ({ session, line }) => ['remember', ...valued('session', session), '--', text(line)],
  set: ({ name, value }) => ['config', '--', text(name), text(value)],
}))

export function commandFor(op, params) {
  if (!COMMANDS.has(op)) throw new DaemonError('unknown-op')
  return COMMANDS.get(op)(params)
}
