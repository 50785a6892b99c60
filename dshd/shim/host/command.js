// `/dshd`: the CLI for the current session, inside DSH and without a model turn.
import { runCli } from './cli.js'
import { refuseIfFutile, writeSummary } from './summarize.js'
import { HELP, Mistake, understand } from './typed.js'

const TIMEOUT_MS = 60_000
const SUGGESTED =
  /`dshd (turns|items|drop|undrop|undo|sweep|pin|unpin|explain|cost|stats|search|show|doctor|restart|status)\b(?: ([^\s`]+))?/g
const NOTHING_YET = 'This session is empty so far. Send a message first; /dshd help lists what you can do then.'

const capital = (text) => text.replace(/^./, (first) => first.toUpperCase())

/** Without the session's id, and with suggested commands in their `/dshd` form. */
function asSaidHere(text, sessionId) {
  const suggested = (whole, name, next = '') => {
    if (next === 'SESSION' || (name !== 'show' && next.length > 1 && sessionId.includes(next))) return `\`/dshd ${name}`
    return next && !['cost', 'search', 'show'].includes(name) ? whole : `\`/${whole.slice(1)}`
  }
  const id = sessionId.replace(/\W/g, '\\$&')
  return text.replaceAll('`dshd start`', '`dshd restart`').replace(SUGGESTED, suggested)
    .replace(new RegExp(`^${id}(?:  .*)?\\n| of ${id}(?=\\.$)`, 'gm'), '')
    .replace(new RegExp(`(^| for )${id}(?= (?:is|alone|has|was) )`, 'gm'), (_, before) => (before ? ' for this session' : 'This session'))
}

/** DSH folds an answer to its first line, so the result goes there. */
function resultFirst(text) {
  const size = /^The next request holds .*\n/m.exec(text)
  return size ? size[0] + text.replace(size[0], '') : text.replace(/^(.*)\.\n {2}Context: /, '$1: ')
}

/** The terminal's usage would blame arguments that the user never typed. */
function inOneLine(stderr, name) {
  const misuse = /^dshd.*: error: (?:argument (?:name: )?)?(.*)/m.exec(stderr)
  if (misuse) return new Mistake(capital(misuse[1]), name).message
  return capital(stderr.trim().replace(/^Error: /m, '')).replace(/\nTry: (?:see )?/, '. Try: ')
}

export function registerCommand(ctx, shim) {
  const { link, plugin } = shim
  const run = ({ name, flags, words }) => runCli(link.home, [name, ...flags, ...(words.length ? ['--', ...words] : [])], TIMEOUT_MS)

  /** The command checks the turns before any money is spent, and says what to ask. */
  async function summarize(session, { flags, words }, signal) {
    const drop = (...more) => run({ name: 'drop', flags: [...flags, ...more], words })
    const checked = await drop('--summary=.', '--dry', '--json')
    if (!checked.ok) return checked
    if (flags.includes('--dry')) {
      const preview = await drop('--summary=')
      return { ...preview, stdout: `${preview.stdout}That is with a digest from the log; no model was asked.` }
    }
    const { summaryRequest, obstacle } = JSON.parse(checked.stdout)
    refuseIfFutile(obstacle)
    if (!summaryRequest) return { ok: false, stdout: '', stderr: 'Those turns are dropped, so the model cannot read them.' }
    const text = await writeSummary(ctx, shim, session, summaryRequest, signal)
    const done = await drop(`--summary=${text}`)
    const edit = `To edit it: /dshd drop ${[...words.slice(1), ...flags].join(' ')} --summary NEW TEXT`
    return done.ok ? { ...done, stdout: `${done.stdout}${edit}\n` } : { ...done, stdout: `The model wrote:\n${text}\n` }
  }

  async function answer(session, input, signal) {
    if (/^\s*(?:-*help|-h|\?)\s*$/i.test(input)) return { kind: 'success', text: HELP }
    const command = understand(input, session.id)
    if (command.name === 'restart' && plugin.notReady) {
      await plugin.setUpIfNeeded()
      if (!plugin.notReady) return { kind: 'success', text: 'dshd is set up and running.\ndshd 已安装并正在运行。' }
    }
    if (plugin.notReady) return { kind: 'error', text: `${plugin.notReady.message}\n${plugin.notReady.chinese}` }
    await link.flush(session)
    const { ok, stdout, stderr } = await (command.name === 'summarize' ? summarize(session, command, signal) : run(command))
    if (!ok && stderr.includes(`unknown session '${session.id}'`)) return { kind: 'error', text: NOTHING_YET }
    const output = stdout.replaceAll('\r\n', '\n') + (ok ? stderr : inOneLine(stderr.replaceAll('\r\n', '\n'), command.name))
    const isQuoted = ok && (command.name === 'show' || command.name === 'search')
    const text = isQuoted ? output.replace(/`dshd show(?=[^\n]*\n$)/, '`/dshd show') : resultFirst(asSaidHere(output, session.id))
    return { kind: ok ? 'success' : 'error', text: text.trimEnd() }
  }

  ctx.commands.register({
    name: 'dshd',
    description: 'See what this session costs and what fills its context, cut or restore it, or switch the preset',
    input: { hint: 'cost | explain | turns | items | drop 2-3 | summarize 2-3 | sweep | undo | note | search WORDS | doctor | help' },
    handler: ({ agent, rawInput, signal }) => answer(agent.session, rawInput, signal)
      .catch((error) => ({ kind: 'error', text: error instanceof Mistake ? error.message : `${error.message}. ${error.fix ?? ''}` })),
  })
}
