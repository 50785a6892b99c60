// `/dshd`: the `dshd` command reads what was typed and words the answer. No model turn is needed.
import { runCli } from './cli.js'
import { writeSummary } from './summarize.js'

const TIMEOUT_MS = 60_000

export function registerCommand(ctx, shim) {
  const { link, plugin } = shim

  async function run(session, input, ...flags) {
    const { stdout, stderr } = await runCli(link.home, ['slash', ...flags, '--', session.id, input], TIMEOUT_MS, link.language)
    return stdout ? JSON.parse(stdout) : { kind: 'error', text: stderr.trim() }
  }

  async function answer(session, input, signal) {
    // With no Python to read it yet, the one thing that can be asked for is another try.
    if (plugin.notReady && input.trim() === 'restart') {
      await plugin.setUpIfNeeded()
      if (!plugin.notReady) return run(session, 'status')
    }
    if (plugin.notReady) return { kind: 'error', text: plugin.notReady.textIn(link.language) }
    await link.flush(session)
    const { askModel, ...result } = await run(session, input)
    if (!askModel) return result
    const outcome = await writeSummary(ctx, shim, session, askModel, signal)
      .then((text) => `--summary=${text}`, (error) => `--failure=${error.message}`)
    return run(session, input, outcome)
  }

  ctx.commands.register({
    name: 'dshd',
    description: 'See and cut what fills the context, and what it costs · 查看并精简上下文及其费用',
    input: { hint: 'cost | limit | later | explain | turns | drop 2-3 | summarize 2-3 | sweep | undo | search WORDS | doctor | help' },
    handler: ({ agent, rawInput, signal }) => answer(agent.session, rawInput, signal)
      .catch((error) => ({ kind: 'error', text: `${error.message}. ${error.fix ?? ''}` })),
  })
}
