// The model-request hook: apply the session's plan, and audit what was really left out.
import { latestTurn } from './events.js'
import { applyPlan, takesAnything, tally } from './filter.js'
import { appendLine } from './home.js'
import { NO_PLAN } from './plans.js'

export function filterRequests(ctx, link, plans, meter, followUps) {
  // DSH decides whether to compact in this hook, so the meter needs the plan before any other listener runs.
  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    if (agent?.session) meter.expect(agent.session, await plans.forStep(agent.session, step))
    return next()
  }, { prepend: true })

  function attempt(what, action) {
    try {
      return action()
    } catch (error) {
      link.trace.fault(what, error)
    }
  }

  async function filtered(request, session) {
    const offered = await plans.forRequest(session)
    const { turn, openIds } = latestTurn(session)
    const isCompaction = request.purpose === 'compaction'
    const messages = attempt('modelRequest', () => applyPlan(request.messages, offered, openIds, isCompaction))
    const plan = messages ? offered : NO_PLAN
    // A full disk is no reason to send a dropped turn.
    const taken = tally(request.messages, plan.drop, plan.cuts)
    attempt('audit', () => audit(link.home, request, taken, tally(request.messages, plan.dryRun), turn))
    if (!request.purpose) meter.sent(session, plan)
    // A compaction holds only the older messages, and the plan is the same for the rest.
    const turns = isCompaction ? [...new Set([...plan.drop.values()].map((size) => size.turn))] : taken.droppedTurns
    attempt('journal', () => plans.recordApplied(session, plan, turns, request.model))
    return messages ?? request.messages
  }

  const ours = new WeakSet()
  // This has to be a generator, and must not throw: either would fail the user's turn.
  ctx.on('llm/stream', async function* (request, next) {
    const session = request.sessionId && ctx.sessions.get(request.sessionId)
    if (!session || ours.has(request) || request.purpose === 'session-title') return yield* next()
    const made = await followUps.answer(request, session)
    if (made) return yield* made
    const messages = await filtered(request, session).catch((error) => {
      link.trace.fault('modelRequest', error)
      return request.messages
    })
    if (messages.length === request.messages.length && messages.every((message, at) => message === request.messages[at])) {
      return yield* next()
    }
    // The request is frozen and next() takes no arguments, so a changed request has to be dispatched anew.
    const copy = Object.freeze({ ...request, messages: Object.freeze(messages) })
    ours.add(copy)
    yield* ctx.llm.stream(copy)
  })
}

/**
 * The shim writes the audit itself: only it knows what was applied, it goes on applying while the daemon is away,
 * and an operation for reporting would let the model's shell forge lines.
 */
function audit(home, request, real, dry, turn) {
  const dryRun = !takesAnything(real)
  if (dryRun && !dry.droppedMessages) return
  appendLine(home.audit, {
    version: 1,
    time: new Date().toISOString(),
    sessionId: request.sessionId,
    turn,
    purpose: request.purpose ?? 'turn',
    model: request.model,
    ...(dryRun ? dry : real),
    dryRun,
    ...(!dryRun && dry.droppedMessages && { dryRunTurns: dry.droppedTurns }),
  })
}
