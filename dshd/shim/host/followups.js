// Answers a request with the step that the user's graph names. The daemon picks it; what only DSH knows is checked here.
import { DaemonError } from './connection.js'
import { signsCalls } from './reasoning.js'

const DEADLINE_MS = 250
const ESCALATION = 'sandbox_permissions'

export class FollowUps {
  #ctx
  #shim
  // The calls of each session's latest step that DSH let run. No text tells for sure that a hook denied one.
  #ran = new WeakMap()

  constructor(shim) {
    this.#shim = shim
  }

  install(ctx) {
    this.#ctx = ctx
    this.#shim.features.listen(ctx, 'tools/execute', (exec, next) => {
      if (exec?.agent?.session) this.#ran.get(exec.agent.session)?.add(exec.callId)
      return next()
    }, { isFirst: true })
  }

  /** The chunks of a reply, or nothing if the model is to be asked. Never rejects. */
  async answer(request, session, timeline) {
    if (!this.#ctx || request.purpose) return undefined
    const { link, features, plans } = this.#shim
    try {
      const isWaiting = () => this.#ctx.agents.get(session.id)?.inbox?.hasPending
      if (!timeline.hasReplied) features.found('inbox.hasPending', typeof isWaiting() === 'boolean')
      const ran = this.#ran.get(session)
      if (!plans.hasFollowUps || features.lackOf('follow-ups')) return void this.#ran.delete(session)
      this.#ran.set(session, new Set())
      if (!ran?.size || !wentAhead(timeline.step, ran)) return undefined
      if (signsCalls(request.model, request.messages.findLast((message) => message.role === 'assistant'))) return undefined
      const step = await link.ask(session, 'nextStep', {}, DEADLINE_MS)
      const fits = step.calls?.length && step.after === request.messages.at(-1).id
      const needsTheModel = isWaiting() !== false || request.signal?.aborted || timeline.isPlanning
      return fits && !needsTheModel ? chunksOf(blocksOf(step, request.tools)) : undefined
    } catch (error) {
      link.trace.fault('nextStep', error)
    }
  }
}

/** Whether every call of the last step ran, with any approval that it needed. */
const wentAhead = ({ callIds, wasDenied }, ran) => !wasDenied && callIds.every((id) => ran.has(id))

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
