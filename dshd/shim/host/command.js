// `/dshd`: the CLI for the current session, inside DSH and without a model turn.
import { runCli } from './cli.js'
import { writeSummary } from './summarize.js'

const TIMEOUT_MS = 60_000
const USAGE = [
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
  '/dshd undrop [2-3 | --item ID | --swept | --last]',
  '/dshd preset [NAME] [--all]    off, lossless, balanced, lean or default; for this session, or for all',
  '/dshd note                     what the next session would be told, and what this one was',
  '/dshd search WORDS [--here]    find words in every session',
  '/dshd show [SESSION] 4-6       print turns; add --as-sent or --brief',
  '/dshd stats                    what was saved, and what it cost',
].join('\n')
// Only these reach the command line, so that nothing typed here can name another home or change another session.
const COMMANDS = ['turns', 'items', 'drop', 'undrop', 'sweep', 'pin', 'unpin', 'summarize']
const FLAG = /^--(dry|audit-only|from|to|budget|keep|gentle|work|item|swept|last|limit)$/
const VALUE = /^(?:[\d,，、][\d.,_，、–—~-]*[km]?|(?:[0-9a-f]{8},?)+)$/i
const COST_WORD = /^(?:--(?:by|since|until|limit)|[a-z\d][a-z\d-]*)$/
const SEARCH_FLAG = /(?<!\S)--(?:here|limit[\s=]+(\d+))(?!\S)/g
const SHOW_FLAG = /^--(?:as-sent|brief)$/
const TURNS = /^\d{1,7}(?:[,，、–-]|$)/
// All that follows is the text, but for a `--dry` at its end.
const SUMMARY = /\s--summary(?:[\s=]+|$)(.*?)(\s*--dry)?\s*$/s
const QUOTED = /^(?:"(.*)"|'(.*)'|“(.*)”)$/s

function searchArguments(text, sessionId) {
  const flags = []
  const words = text.replace(SEARCH_FLAG, (_, limit) => {
    flags.push(limit ? `--limit=${limit}` : `--beside=${sessionId}`)
    return ''
  })
  return ['search', ...flags, '--', ...(words.match(/"[^"]*"|“[^”]*”|\S+/g) ?? [])]
}

/** The CLI's arguments for what the user typed, or undefined if that is not understood. */
function argumentsFor(input, sessionId) {
  const searched = /^\s*search\s+(\S.*)$/s.exec(input)
  if (searched) return searchArguments(searched[1], sessionId)
  const summary = SUMMARY.exec(input)
  const typed = summary ? input.slice(0, summary.index) + (summary[2] ? ' --dry' : '') : input
  const [name = 'turns', ...words] = typed.replace(/(?<=\d)\s*[-–]\s*(?=\d)/g, '-').split(/[\s=]+/).filter(Boolean)
  if (name === 'stats') return words.length ? undefined : [name, `--session=${sessionId}`]
  if (name === 'note') return words.length ? undefined : [name, '--', sessionId]
  if (name === 'show') {
    const flags = words.filter((word) => SHOW_FLAG.test(word))
    const rest = words.filter((word) => !SHOW_FLAG.test(word))
    return [name, ...flags, '--', ...(TURNS.test(rest[0] ?? '1') ? [sessionId] : []), ...rest]
  }
  if (name === 'explain') return words.length ? undefined : [name, '--short', '--', sessionId]
  if (name === 'cost') {
    if (!words.length) return [name, '--short', `--session=${sessionId}`]
    return words.every((word) => COST_WORD.test(word)) ? [name, ...words] : undefined
  }
  if (name === 'preset') {
    const named = words.filter((word) => word !== '--all')
    const scope = words.includes('--all') ? [] : [`--session=${sessionId}`]
    return named.length <= 1 && named.every((word) => /^[a-z]+$/.test(word)) ? [name, ...named, ...scope] : undefined
  }
  const command = name === 'summarise' ? 'summarize' : name
  if (!COMMANDS.includes(command) || !words.every((word) => FLAG.test(word) || VALUE.test(word))) return undefined
  const text = summary ? [`--summary=${summary[1].replace(QUOTED, '$1$2$3')}`] : []
  const flagsAt = words.findIndex((word) => FLAG.test(word))
  const [turns, flags] = flagsAt < 0 ? [words, []] : [words.slice(0, flagsAt), words.slice(flagsAt)]
  return sessionId.startsWith('-') ? [command, ...flags, ...text, '--', sessionId, ...turns] : [command, sessionId, ...words, ...text]
}

/** Commands that the output suggests, in their `/dshd` form where they have one. */
function asTypedHere(text, sessionId) {
  const offered = (whole, name, session) =>
    [...COMMANDS, 'explain'].includes(name) && (session === 'SESSION' || sessionId.includes(session)) ? `\`/dshd ${name}` : whole
  return text.replace(/`dshd (\w+) ([^\s`]+)/g, offered).replace(/`dshd (cost|search|show)\b/g, '`/dshd $1')
}

export function registerCommand(ctx, link, plans) {
  const run = (args) => runCli(link.home, args, TIMEOUT_MS)

  /** The command checks the turns before any money is spent, and says what to ask. */
  async function summarize(session, args, signal) {
    const checked = await run(['drop', '--summary=.', '--dry', '--json', ...args])
    if (!checked.ok) return checked
    if (args.includes('--dry')) {
      const preview = await run(['drop', '--summary=', ...args])
      return { ...preview, stdout: `${preview.stdout}That is with a digest from the log; no model was asked.` }
    }
    const { summaryRequest } = JSON.parse(checked.stdout)
    if (!summaryRequest) return { ok: false, stdout: '', stderr: 'Those turns are dropped, so the model cannot read them.' }
    const text = await writeSummary(ctx, plans, session, summaryRequest, signal)
    const done = await run(['drop', `--summary=${text}`, ...args])
    const edit = `To edit it: /dshd drop ${args.slice(args.indexOf(session.id) + 1).join(' ')} --summary NEW TEXT`
    return done.ok ? { ...done, stdout: `${done.stdout}${edit}\n` } : { ...done, stdout: `The model wrote:\n${text}\n` }
  }

  ctx.commands.register({
    name: 'dshd',
    description: 'See what this session costs and what fills its context, cut or restore it, or switch the preset',
    input: { hint: 'cost | explain | turns | items | drop 2-3 | summarize 2-3 | sweep | undrop | note | search WORDS | help' },
    async handler({ agent, rawInput, signal }) {
      const args = argumentsFor(rawInput, agent.session.id)
      if (!args) return { kind: rawInput.trim() === 'help' ? 'success' : 'error', text: USAGE }
      try {
        await link.flush(agent.session)
        const { ok, stdout, stderr } = await (args[0] === 'summarize' ? summarize(agent.session, args.slice(1), signal) : run(args))
        const text = `${stdout}${stderr}`.trimEnd()
        return { kind: ok ? 'success' : 'error', text: asTypedHere(text, agent.session.id) }
      } catch (error) {
        return { kind: 'error', text: `${error.message}. ${error.fix ?? ''}` }
      }
    },
  })
}
