// What the user typed after `/dshd`, as a command line. Nothing typed can name another home, or change another session.
export const HELP = [
  'See what this session costs, and cut what the model no longer needs:',
  '/dshd cost [--by project] [--since 7d]',
  '/dshd explain                  why this session cost what it did',
  '/dshd turns                    what fills the context, by turn',
  '/dshd items                    the largest results, arguments and attachments',
  '/dshd drop 2-3,7               stop sending those turns; add --dry to preview any change',
  '/dshd drop 2-3 --work          keep only their prompts and final answers',
  '/dshd drop 2-3 --summary TEXT  send that instead; with no text, a digest',
  '/dshd summarize 2-3            the same, written by the model',
  '/dshd drop --item ID           put one item away',
  '/dshd drop --budget 200K [--keep 3] [--gentle]',
  '/dshd sweep [--to 200K]        put old results away',
  '/dshd pin 2, /dshd unpin [2]   keep turns from budgets and sweeps',
  '/dshd undo                     take back the last change',
  '/dshd undrop [2-3 | --item ID | --swept]   send that again; alone, everything',
  '/dshd preset [NAME] [--all]    off, lossless, balanced, lean or default; for this session, or for all',
  '/dshd note                     what the next session would be told, and what this one was',
  '/dshd search WORDS [--here]    find words in every session',
  '/dshd show [SESSION] 4-6       print turns; add --as-sent or --brief',
  '/dshd stats                    what was saved, and what it cost',
  '/dshd handoff [--next]         a hand-over; with --next, for the next new session',
  '/dshd config [NAME VALUE]      the ceiling, notes or currency',
  '/dshd doctor, /dshd restart    find what is wrong; start dshd afresh',
].join('\n')

const FORMS = {
  cost: '--by project --since 7d', items: '--limit 5', drop: '2-3,7', undrop: '2-3', summarize: '2-3', sweep: '--to 200K',
  pin: '2', unpin: '2', preset: 'lossless', search: 'WORDS', show: '4-6', explain: '', turns: '', stats: '', note: '', undo: '',
  handoff: '--next', config: 'ceiling 400K', doctor: '', restart: '', status: '',
}
// A flag that ends in `=` takes a value.
const FLAGS = {
  cost: 'by= since= until= limit=',
  items: 'limit=',
  drop: 'dry audit-only work gentle from= to= budget= keep= item=',
  undrop: 'dry swept last from= to= item= only=',
  undo: 'dry',
  summarize: 'dry from= to=',
  sweep: 'dry to=',
  pin: 'dry',
  unpin: 'dry',
  preset: 'all',
  handoff: 'next turns=',
  show: 'as-sent brief',
}
const OTHER_NAMES = new Map([['summarise', 'summarize'], ['restore', 'undrop']])
const WITHOUT_SESSION = ['config', 'doctor', 'restart', 'status']
const TAKE_TURNS = ['drop', 'undrop', 'summarize', 'pin', 'unpin', 'show']
const TURNS = /^(?=.*\d)(?:\d{1,7}(?!\d)|[,，、.~～–—－-])+$/
const SIZE = /^\d[\d.]*[km]$/i
const ITEMS = /^(?:[0-9a-f]{8},?)+$/i
const SEARCH_FLAG = /(?<!\S)--(?:here|limit[\s=]+(\d+))(?!\S)/g
// All that follows is the text, but for a `--dry` at its end.
const SUMMARY = /\s--summary(?:[\s=]+|$)(.*?)(\s*--dry)?\s*$/s
const QUOTED = /^(?:"(.*)"|'(.*)'|“(.*)”)$/s

/** In one line: what was wrong, and a form that is right. */
export class Mistake extends Error {
  constructor(what, name, form = FORMS[name]) {
    super(`${what}. ${name ? `Write it as: /dshd ${name} ${form}`.trim() : '/dshd help lists the forms.'}`)
  }
}

/** `{name, flags, words}`, for the command line `name ...flags -- ...words`. */
export function understand(input, sessionId) {
  const [, typedName, rest] = /^\s*(\S*)(.*)$/s.exec(input)
  const spelt = typedName.toLowerCase() || 'turns'
  const namesWhatToUndo = spelt === 'undo' && rest.replace(/\S*dry\b/, '').trim()
  const name = namesWhatToUndo ? 'undrop' : OTHER_NAMES.get(spelt) ?? spelt
  if (!Object.hasOwn(FORMS, name)) throw new Mistake(`There is no /dshd ${typedName}`)
  if (name === 'search') return searching(rest, sessionId)
  const summary = name === 'drop' ? SUMMARY.exec(rest) : null
  const { flags, words } = sorted(name, summary ? rest.slice(0, summary.index) + (summary[2] ? ' --dry' : '') : rest)
  if (summary) flags.push(`--summary=${summary[1].replace(QUOTED, '$1$2$3')}`)
  if (name === 'preset') return { name, flags: flags.length ? [] : [`--session=${sessionId}`], words }
  if (WITHOUT_SESSION.includes(name)) return { name, flags, words }
  const session = name === 'show' && words.length && !TURNS.test(words[0]) ? words.shift() : sessionId
  const stray = words.find((word) => !(TAKE_TURNS.includes(name) && (TURNS.test(word) || /^[–—-]$/.test(word))))
  if (stray) throw new Mistake(`“${stray}” ${TAKE_TURNS.includes(name) ? 'names no turns' : `does not go with ${name}`}`, name)
  if (name === 'cost') return { name, flags: flags.length ? flags : ['--short', `--session=${session}`], words }
  if (name === 'stats') return { name, flags: [`--session=${session}`], words }
  return { name, flags: name === 'explain' ? ['--short'] : flags, words: [session, ...words] }
}

/** Flags apart from the rest. An item's id says by itself which flag it belongs to. */
function sorted(name, text) {
  const known = (FLAGS[name] ?? '').split(' ')
  const typed = text.replace(/(?<=\s)[—–](?=[a-z])/g, '--').replace(/(?<=--[\w-]+)=/g, ' ').split(/\s+/).filter(Boolean)
  const [flags, words] = [[], []]
  while (typed.length) {
    const word = typed.shift()
    const flag = /^--?([a-z].*)/.exec(word)?.[1]
    if (flag && known.includes(flag)) flags.push(`--${flag}`)
    else if (flag && !known.includes(`${flag}=`)) throw new Mistake(`${name} has no ${word}`, name)
    else if (flag && !typed.length) throw new Mistake(`${word} needs a value`, name)
    else if (flag) flags.push(`--${flag}=${typed.shift()}`)
    else if (SIZE.test(word) && name === 'sweep') flags.push(`--to=${word}`)
    // It could be what is to go, or what is to stay.
    else if (SIZE.test(word) && name === 'drop') throw new Mistake(`“${word}” is a size, not turns`, name, `--budget ${word}`)
    else if (ITEMS.test(word) && known.includes('item=')) flags.push(`--item=${word}`)
    else if (!/^turns?$/i.test(word)) words.push(word)
  }
  return { flags, words }
}

function searching(text, sessionId) {
  const flags = []
  const words = text.replace(SEARCH_FLAG, (_, limit) => {
    flags.push(limit ? `--limit=${limit}` : `--beside=${sessionId}`)
    return ''
  }).match(/"[^"]*"|“[^”]*”|\S+/g)
  if (!words) throw new Mistake('There is nothing to search for', 'search')
  return { name: 'search', flags, words }
}
