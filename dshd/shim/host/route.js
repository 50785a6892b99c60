// The panel's one route. DSH checks the host, the origin and the login cookie before it gets here.
import { runCli } from './cli.js'
import { DaemonError } from './connection.js'
import { writeSummary } from './summarize.js'
import { commandFor } from './writes.js'

const READ_DEADLINE_MS = 20_000
const CLI_TIMEOUT_MS = 60_000
const READS = new Set([
  'turns', 'items', 'explain', 'compare', 'stats', 'shortened', 'original', 'cost', 'search', 'show', 'config', 'preset', 'limit',
  'standing', 'advise', 'previewDrop', 'previewUndrop', 'previewBudget', 'previewSweep', 'previewPin',
])
const WITHOUT_DAEMON = new Set(['down', 'stalled', 'garbled', 'unknown-op'])

export function registerRoute(ctx, shim) {
  // A connection of its own, so that a long comparison never stands in front of a hook's reply.
  const link = shim.link.twin()
  ctx.effect(() => () => link.close())

  async function read(op, params) {
    try {
      return await link.call(op, params, READ_DEADLINE_MS)
    } catch (error) {
      if (!WITHOUT_DAEMON.has(error.code)) throw error
      const { stdout } = await runCli(link.home, ['call', '--', JSON.stringify({ ...params, op })], CLI_TIMEOUT_MS)
      if (!stdout) throw new DaemonError('down', error.message)
      return { ...JSON.parse(stdout), offline: true }
    }
  }

  // The socket changes no rule and no setting. The command does, so each file has one writer.
  async function write(op, params) {
    const command = op === 'restart' ? [op] : commandFor(op, params)
    const { ok, stdout, stderr } = await runCli(link.home, command, CLI_TIMEOUT_MS, params.language)
    if (!ok) throw new DaemonError('refused', stderr.trim())
    return { ok: true, said: stderr.trim(), told: stdout.trim() }
  }

  /** `doctor` exits 1 when it finds a problem, so only a lack of output is a failure. */
  async function checkHealth({ language }) {
    const { stdout, stderr } = await runCli(link.home, ['doctor', '--json'], CLI_TIMEOUT_MS, language)
    if (!stdout) throw new DaemonError('refused', stderr.trim())
    return { ...JSON.parse(stdout), ok: true }
  }

  /** It only writes the text. The user reads that, and confirms it as any other summary. */
  async function summarize(live, params, signal) {
    const preview = await read('previewDrop', { ...params, summary: '.' })
    if (!preview.ok) return preview
    if (preview.outcome.code === 'obstacle') throw new DaemonError('failed', preview.outcome.text)
    if (!preview.summaryRequest) throw new DaemonError('summary-of-dropped')
    if (!live) throw new DaemonError('not-loaded')
    return { ok: true, text: await writeSummary(ctx, shim, live, preview.summaryRequest, signal) }
  }

  ctx.connection.fetch.register({
    path: '/api/dshd.call',
    methods: ['POST'],
    requestBody: 'buffered',
    async fetch(request) {
      try {
        const { op, ...asked } = await request.json()
        shim.link.language = ['en', 'zh'].find((known) => String(asked.language).startsWith(known)) ?? shim.link.language
        const params = { ...asked, language: shim.link.language, inDsh: true }
        if (op === 'setUp') {
          shim.plugin.setUpIfNeeded()
          return Response.json({ ok: true })
        }
        if (shim.plugin.notReady) throw shim.plugin.notReady
        if (op === 'doctor') return Response.json(await checkHealth(params))
        const live = ctx.sessions.get(params.session)
        if (live) await link.flush(live)
        if (op === 'summarize') return Response.json(await summarize(live, params, request.signal))
        return Response.json(await (READS.has(op) ? read(op, params) : write(op, params)))
      } catch (error) {
        const message = error.textIn?.(shim.link.language) ?? error.message
        return Response.json({ ok: false, error: { code: error.code ?? 'failed', message, fix: error.fix } })
      }
    },
  })
}
