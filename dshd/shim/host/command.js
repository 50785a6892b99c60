// `/dshd`: the CLI for the current session, inside DSH and without a model turn.
import { runCli } from './cli.js'

const TIMEOUT_MS = 60_000
const USAGE = [
  '/dshd turns                  what fills the context',
  '/dshd drop 2-3               stop sending those turns; add --dry to preview',
  '/dshd drop --budget 200K --keep 3',
  '/dshd undrop [2-3]           send them again',
  '/dshd preset [NAME] [--all]  off, lossless, balanced, lean or default; for this session, or for all',
  '/dshd stats                  what was saved, and what it cost',
].join('\n')
// Only these reach the command line, so that nothing typed here can name another home or session.
const FLAG = /^--(dry|audit-only|from|to|budget|keep)$/
const AMOUNT = /^\d[\d.,_]*[km]?$/i
const RANGE = /^(\d+)(?:-(\d+))?$/

/** The CLI's arguments for what the user typed, or undefined if that is not understood. */
function argumentsFor(input, sessionId) {
  const [name = 'turns', ...words] = input.replace(/\s*[-–]\s*(?=\d)/g, '-').split(/[\s=]+/).filter(Boolean)
  if (name === 'stats') return words.length ? undefined : [name, `--session=${sessionId}`]
  if (name === 'preset') {
    const named = words.filter((word) => word !== '--all')
    const scope = words.includes('--all') ? [] : [`--session=${sessionId}`]
    return named.length <= 1 && named.every((word) => /^[a-z]+$/.test(word)) ? [name, ...named, ...scope] : undefined
  }
  const range = RANGE.exec(words[0])
  if (range) words.splice(0, 1, '--from', range[1], '--to', range[2] ?? range[1])
  const understood = words.every((word) => FLAG.test(word) || AMOUNT.test(word))
  return ['turns', 'drop', 'undrop'].includes(name) && understood ? [name, ...words, '--', sessionId] : undefined
}

export function registerCommand(ctx, link) {
  ctx.commands.register({
    name: 'dshd',
    description: 'Show turns, drop or restore them, switch the preset, or show the ledger',
    input: { hint: 'turns | drop 2-3 | undrop | preset | stats' },
    async handler({ agent, rawInput }) {
      const args = argumentsFor(rawInput, agent.session.id)
      if (!args) return { kind: rawInput.trim() === 'help' ? 'success' : 'error', text: USAGE }
      try {
        await link.flush(agent.session)
        const { ok, stdout, stderr } = await runCli(link.home, args, TIMEOUT_MS)
        return { kind: ok ? 'success' : 'error', text: `${stdout}${stderr}`.trimEnd() }
      } catch (error) {
        return { kind: 'error', text: `${error.message}. ${error.fix ?? ''}` }
      }
    },
  })
}
