// The step-start hook: append the daemon's note on an earlier session as a message of its own.
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'

// It comes once a session, and may have to read another session's log first.
const DEADLINE_MS = 1000
const MAX_PROMPT_CHARS = 2000

/** Whether the model's shell, which gets DSH's PATH, finds the command that the note names. */
function isOnPath() {
  const file = process.platform === 'win32' ? 'dshd.exe' : 'dshd'
  return (process.env.PATH ?? '').split(path.delimiter).some((folder) => path.isAbsolute(folder) && fs.existsSync(path.join(folder, file)))
}

export function injectNotes(ctx, { link, features }) {
  const onPath = isOnPath()
  features.listen(ctx, 'agent/pre-step', async (step, next) => {
    const decision = await next()
    try {
      const agent = step?.agent
      if (!agent?.session || decision?.kind !== 'enter' || !Array.isArray(decision.messages)) return decision
      features.found('agent/pre-step', true)
      if (features.lackOf('notes')) return decision
      const prompt = decision.messages.find((message) => message.source?.kind === 'user')
      const { header } = agent.session
      if (!prompt || header.origin === 'subagent' || header.isSeeded) return decision
      const asked = prompt.content.map((block) => block.text ?? '').join('\n').slice(0, MAX_PROMPT_CHARS)
      const { text } = await link.ask(agent.session, 'stepStart', { text: asked, onPath }, DEADLINE_MS)
      if (typeof text !== 'string' || !text) return decision
      // Without an id, a role or a source kind the turn would look fine, and the session would never open again.
      const note = { id: randomUUID(), role: 'user', content: [{ type: 'text', text: text.toWellFormed() }], source: { kind: 'dshd' } }
      return { ...decision, messages: [...decision.messages, note] }
    } catch (error) {
      link.trace.fault('stepStart', error)
      return decision
    }
  })
}
