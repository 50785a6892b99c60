// A test plugin: lets a test do what the web UI would, on this host and on newer ones.
import fs from 'node:fs'
import net from 'node:net'
import { randomUUID } from 'node:crypto'

export const name = 'test-remote'
export const inject = ['agents', 'commands', 'sessions', 'systemPrompt', 'tools']

export function apply(ctx, { socket }) {
  let cards = []
  const actions = {
    command: ({ session, text }) => ctx.commands.execute(ctx.agents.get(session), text, [], new AbortController().signal),

    ring: ({ session }) => ctx.get('sessionProjections').snapshot(ctx.agents.get(session).session).values.contextPressure.projectedTokens,

    section: ({ text, name = 'test' }) => void ctx.systemPrompt.section({ name, order: 5, text }),

    addTool: () => void ctx.tools.register({
      name: 'late',
      description: 'Does nothing.',
      parameters: { type: 'object', properties: {} },
      output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
      execute: async () => '',
    }),

    // Has DSH ask before each call of this tool, and answers for the user.
    gate({ tool, outcome }) {
      ctx.on('tools/pre-execute', (exec, next) => (exec.name === tool ? { kind: outcome ? 'ask' : 'deny', reason: 'Not now.' } : next()))
      ctx.on('approval/request', () => outcome, { prepend: true })
    },

    // The tests have no network.
    failOnce({ tool, message }) {
      const stop = ctx.on('tools/execute', (exec, next) => {
        if (exec.name !== tool) return next()
        stop()
        throw new Error(message)
      })
    },

    // The user sends a message while a tool runs.
    interject({ how, text }) {
      const stop = ctx.on('tools/execute', (exec, next) => {
        stop()
        exec.agent[how]({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } })
        return next()
      })
    },

    writeOnCall: ({ prefix, file }) => void ctx.on('tools/execute', (exec, next) => {
      if (exec.callId.startsWith(prefix)) fs.writeFileSync(file, '')
      return next()
    }),

    shiftClock({ ms }) {
      const now = Date.now
      Date.now = () => now() + ms
    },

    // What the soak has to know of a session, from DSH and not from dshd.
    facts({ session }) {
      const events = ctx.sessions.get(session).snapshotEvents()
      const turn = events.findLast((event) => event.type === 'turn/start').data.turn
      const isOpen = events.findLast((event) => event.type === 'turn/end')?.data.turn !== turn
      const errorCode = events.findLast((event) => event.type === 'turn/end')?.data.reason.error?.code
      return { turn, isOpen, errorCode, rewrites: events.filter((event) => event.surfaceOp?.op === 'replace').length }
    },

    // Stands in for DSH's card. `questions` gives those that are open, and `answer` answers the first.
    beAsked: () => void ctx.on('user-questions/request', (request) => new Promise((resolve, reject) => {
      const card = { request, resolve }
      cards.push(card)
      request.signal?.addEventListener('abort', () => {
        cards = cards.filter((other) => other !== card)
        reject(new Error('withdrawn'))
      })
    })),
    questions: () => cards.map(({ request }) => ({ session: request.agent.session.id, ...request.questions[0] })),
    answer({ selected = [], custom }) {
      const { request, resolve } = cards.shift()
      resolve({ answers: [{ id: request.questions[0].id, selected, custom }] })
    },

    send: ({ session, text, kind = 'user' }) =>
      void ctx.agents.get(session).followup({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind } }),

    stop: ({ session }) => void ctx.agents.get(session).cancel({ kind: 'user' }),

    // As a plugin that folds history does: the oldest prompt gives way to a text of the plugin's own.
    fold({ session: id, kind }) {
      const { session } = ctx.agents.get(id)
      const seq = session.surface.nodes.find((node) => ['user', kind].includes(session.eventAt(node).data.source?.kind))
      const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text: `Folded ${session.seq}.` }], source: { kind } }
      session.append('user/message', message, { surfaceOp: { op: 'replace', startSeq: seq, endSeq: seq }, sourceEventSeqs: [seq] })
    },

    model: ({ session, model }) => void ctx.agents.get(session).ctx
      .on('agent/request', async (_, next) => ({ ...(await next()), model }), { prepend: true }),

    effort: ({ session, effort }) => void ctx.agents.get(session).ctx
      .on('agent/request', async (_, next) => ({ ...(await next()), reasoningEffort: effort }), { prepend: true }),

    pid: () => process.pid,

    // Until every subagent that was started since this prompt has reported, and its parent has dealt with that.
    async settled({ session, prompt, waitMs = 60_000 }) {
      const agent = ctx.agents.get(session)
      const isWaiting = () => {
        const events = agent.session.snapshotEvents()
        const since = events.slice(events.findLastIndex(({ type, data }) => type === 'user/message' && data.content[0]?.text === prompt))
        const started = since.filter(({ type, data }) => type === 'tool/call' && data.name.startsWith('subagent'))
        const reported = since.flatMap(({ type, data }) => (type === 'agent/inbox/spliced' ? data.inserted : []))
          .filter(({ content }) => content[0]?.text?.startsWith('Background subagent'))
        return reported.length < started.length || agent.status !== 'idle'
      }
      for (const deadline = Date.now() + waitMs; isWaiting(); await new Promise((resolve) => setTimeout(resolve, 5))) {
        if (Date.now() > deadline) throw new Error('a subagent never reported')
      }
    },

    idle: ({ session }) => ctx.agents.get(session).whenIdle(),

    archive: ({ session }) => ctx.get('workspaceRegistry').archiveSession(session),

    quit: () => void setTimeout(() => process.exit()),

    hideTool: ({ session, name }) => void ctx.agents.get(session).ctx.tools.restrict({ deny: [name] }),

    // Newer hosts retry a failed turn by opening one with an empty message.
    async retry({ session }) {
      const agent = ctx.agents.get(session)
      agent.followup({ id: randomUUID(), role: 'user', content: [], source: { kind: 'retry' } })
      await agent.whenIdle()
    },

    // From DSH 0.2.2 on, a user's fork does not name its parent.
    async fork({ session, afterTurn, child, namesParent }) {
      const parent = ctx.agents.get(session)
      const events = parent.session.snapshotEvents()
      const end = events.find((event) => event.type === 'turn/end' && event.data.turn === afterTurn)
      const marker = { type: 'session/end-seed', seq: end.seq + 1, time: end.time, data: { inherited: true } }
      const handle = await ctx.agents.create({
        sessionId: child,
        seed: [...events.slice(0, marker.seq), marker],
        inheritedEventCount: marker.seq,
        meta: { cwd: parent.session.header.cwd, isSeeded: true, ...(namesParent && { parentSession: session }) },
        agentOptions: parent.options,
      })
      await ctx.sessions.flush(handle.agent.session)
      await handle.dispose()
    },
  }

  if (process.platform !== 'win32') fs.rmSync(socket, { force: true })
  const server = net.createServer((connection) => {
    connection.once('data', async (line) => {
      const request = JSON.parse(line)
      try {
        connection.end(`${JSON.stringify({ result: await actions[request.action](request) })}\n`)
      } catch (error) {
        connection.end(`${JSON.stringify({ error: error.stack })}\n`)
      }
    })
  })
  server.on('error', () => {}) // Of two harnesses on one home, only one can be steered.
  server.listen(socket).unref()
  ctx.effect(() => () => server.close())
}
