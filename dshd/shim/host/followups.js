// Answers a request with the step that the user's graph names. The daemon picks it; what only DSH knows is checked here.
import { DaemonError } from './connection.js'
import { messageOf, newestFirst } from './events.js'

const DEADLINE_MS = 250
const ESCALATION = 'sandbox_permissions'

export class FollowUps {
  #ctx
  #link
  #plans
  // The calls of each session's latest step that DSH let run. No text tells for sure that a hook denied one.
  #ran = new WeakMap()

  constructor(link, plans) {
    this.#link = link
    this.#plans = plans
  }

  install(ctx) {
    this.#ctx = ctx
    ctx.on('tools/execute', (exec, next) => {
      if (exec.agent?.session) this.#ran.get(exec.agent.session)?.add(exec.callId)
      return next()
    }, { prepend: true })
  }

  /** The chunks of a reply, or nothing if the model is to be asked. Never rejects. */
  async answer(request, session) {
    if (!this.#ctx || request.purpose) return undefined
    const ran = this.#ran.get(session)
    if (!this.#plans.hasFollowUps) return void this.#ran.delete(session)
    this.#ran.set(session, new Set())
    try {
      if (!ran?.size || !wentAhead(session, ran)) return undefined
      const step = await this.#link.ask(session, 'nextStep', {}, DEADLINE_MS)
      const fits = step.calls?.length && step.after === request.messages.at(-1).id
      return fits && !this.#needsTheModel(request, session) ? chunksOf(blocksOf(step, request.tools)) : undefined
    } catch (error) {
      this.#link.trace.fault('nextStep', error)
    }
  }

  #needsTheModel(request, session) {
    const isWaiting = this.#ctx.agents.get(session.id).inbox.hasPending !== false
    return isWaiting || request.signal?.aborted || isPlanning(session)
  }
}

/** Whether every call of the last step ran, with any approval that it needed. */
function wentAhead(session, ran) {
  for (const event of newestFirst(session)) {
    if (event.type === 'assistant/message') return true
    if (event.type === 'approval/decided' && !event.data.outcome.startsWith('allowed')) return false
    if (event.type === 'tool/result' && !ran.has(messageOf(event).toolCallId)) return false
  }
  return false
}

function isPlanning(session) {
  for (const event of newestFirst(session)) if (event.type === 'plan/mode') return event.data.active
  return false
}

function blocksOf({ reasoning, text, calls }, tools) {
  const isSound = ({ id, name, arguments: raw }) =>
    typeof id === 'string' && tools.some((tool) => tool.name === name) && !(ESCALATION in JSON.parse(raw))
  if (typeof reasoning !== 'string' || !text.startsWith('[dshd') || !calls.every(isSound)) throw new DaemonError('invalid-answer')
  return [
    { type: 'reasoning', text: reasoning },
    { type: 'text', text },
    ...calls.map(({ id, name, arguments: raw }) => ({ type: 'tool-call', id, name, arguments: raw })),
  ]
}

/** With no usage: a usage of zero would empty DSH's ring. */
function chunksOf(blocks) {
  const chunks = blocks.flatMap((block, index) => [
    { type: 'block-start', index, blockType: block.type },
    block.type === 'tool-call'
      ? { type: 'tool-call-delta', index, id: block.id, name: block.name, argumentsDelta: block.arguments }
      : { type: `${block.type}-delta`, index, text: block.text },
    { type: 'block-end', index, block },
  ])
  return [...chunks, { type: 'finish', reason: { kind: 'tool-calls' } }]
}
