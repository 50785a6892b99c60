// The panel's one route. DSH checks the host, the origin and the login cookie before it gets here.
import { runCli } from './cli.js'
import { DaemonError } from './connection.js'

const READ_DEADLINE_MS = 20_000
const CLI_TIMEOUT_MS = 60_000
const READS = new Set(['turns', 'compare', 'previewDrop', 'previewBudget', 'stats', 'shortened', 'original'])
const CHANGES = new Set(['drop', 'undrop'])

export function registerRoute(ctx, hooksLink) {
  // A connection of its own, so that a long comparison never stands in front of a hook's reply.
  const link = hooksLink.twin()
  ctx.effect(() => () => link.close())

  async function read({ op, ...params }) {
    const live = ctx.sessions.get(params.session)
    if (live) await link.flush(live)
    return link.call(op, params, READ_DEADLINE_MS)
  }

  // The socket changes no rule. The command does, so there is one writer of the rule file.
  async function change({ op, session, from, to }) {
    if (typeof session !== 'string' || ![from, to].every(Number.isSafeInteger)) throw new DaemonError('bad-request')
    const { ok, stderr } = await runCli(link.home, [op, `--from=${from}`, `--to=${to}`, '--', session], CLI_TIMEOUT_MS)
    if (!ok) throw new DaemonError('refused', stderr.trim())
    return { ok: true }
  }

  ctx.connection.fetch.register({
    path: '/api/dshd.call',
    methods: ['POST'],
    requestBody: 'buffered',
    async fetch(request) {
      try {
        const body = await request.json()
        if (!READS.has(body.op) && !CHANGES.has(body.op)) throw new DaemonError('unknown-op')
        return Response.json(await (READS.has(body.op) ? read(body) : change(body)))
      } catch (error) {
        return Response.json({ ok: false, error: { code: error.code ?? 'failed', message: error.message, fix: error.fix } })
      }
    },
  })
}
