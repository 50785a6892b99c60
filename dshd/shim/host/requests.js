// The model-request hook: apply the session's plan, and audit what was really left out.
import { Compactions } from './compaction.js'
import { DaemonError } from './connection.js'
import { dispatchBehind, dispatchedWith } from './dispatch.js'
import { Lacking } from './features.js'
import { applyPlan, takesAnything, tally } from './filter.js'
import { appendLine } from './home.js'
import { NO_PLAN } from './plans.js'
import { withSignaturesSetAside } from './reasoning.js'

export function filterRequests(ctx, { link, features, history, plans }, meter, followUps) {
  const compactions = new Compactions({ link, history, plans }, meter)

  async function prepareStep(session) {
    if (session && !features.lackOf('drops')) meter.expect(session, await plans.forStep(session))
  }

  // DSH decides whether to compact in `agent/pre-step`, so the meter needs the plan before any listener of that runs.
  // Either of these hooks is enough: a later DSH may lack the first, or not let a listener go first in the second.
  features.listen(ctx, 'system-prompt/assemble', async (...parameters) => {
    const session = parameters[1]?.agent?.session
    if (session && history.known(session).isOpen) await prepareStep(session)
    return parameters.at(-1)()
  })
  features.listen(ctx, 'agent/pre-step', async (step, next) => {
    await prepareStep(step?.agent?.session)
    return next()
  }, { isFirst: true })

  function attempt(what, action) {
    try {
      return action()
    } catch (error) {
      link.trace.fault(what, error)
    }
  }

  /** The timeline, if the request holds this session's history in a form that the shim knows. */
  async function timelineFor(request, session) {
    const timeline = await history.of(session)
    const holdsHistory = Array.isArray(request.messages) && request.messages.some((message) => timeline.ids.has(message.id))
    if (holdsHistory) features.found('message ids', true)
    else if (!request.purpose) features.expected('message ids')
    features.found('turn/start', timeline.turn > 0 || !holdsHistory)
    features.expected('session/event')
    const lacking = features.lackOf('drops')
    if (lacking) throw new Lacking(lacking)
    return holdsHistory ? timeline : undefined
  }

  async function filtered(request, session, { turn, openIds }) {
    const isCompaction = request.purpose === 'compaction'
    let plan = await plans.forRequest(session)
    let sent = attempt('modelRequest', () => applyPlan(request.messages, plan, openIds, isCompaction))
    if (!sent) {
      plan = NO_PLAN
      sent = applyPlan(request.messages, plan, openIds, isCompaction)
    }
    // A full disk is no reason to send a dropped turn.
    const taken = tally(request.messages, plan.drop, plan.cuts)
    attempt('audit', () => audit(link.home, request, taken, tally(request.messages, plan.dryRun), turn))
    if (!request.purpose) meter.sent(session, plan)
    // A compaction holds only the older messages, and the plan is the same for the rest.
    const turns = isCompaction ? [...new Set([...plan.drop.values()].map((size) => size.turn))] : taken.droppedTurns
    attempt('journal', () => plans.recordApplied(session, plan, turns, request.model))
    return { ...sent, plan, refilter: (messages) => applyPlan(messages, plan, openIds, isCompaction).messages }
  }

  /** A made step's chunks, or the messages to send, or nothing if the request is to pass as it is. */
  async function decide(request) {
    const session = request.sessionId && ctx.sessions.get(request.sessionId)
    if (!session || request.purpose === 'session-title') return undefined
    features.found('llm/stream', true)
    link.trace.beat()
    const earlier = dispatchBehind(request)
    if (earlier) return again(request, earlier)
    const timeline = await timelineFor(request, session)
    if (!timeline) return undefined
    const made = await followUps.answer(request, session, timeline)
    if (made) return { made }
    const sent = await filtered(request, session, timeline)
    const kept = new Set(sent.messages)
    return { ...sent, takenOut: new Set(request.messages.filter((message) => !kept.has(message))) }
  }

  // This has to be a generator, and must not throw: either would fail the user's turn.
  features.listen(ctx, 'llm/stream', async function* (request, next) {
    const decision = await decide(request).catch((error) => link.trace.fault('modelRequest', error))
    if (!decision) return yield* next()
    const { made, messages, changes, plan, ...facts } = decision
    if (made) return yield* made
    if (plan && request.purpose === 'compaction') return yield* compactions.stream(ctx, request, { messages, plan, facts }, next)
    for await (const chunk of dispatchedWith(ctx, request, { messages }, facts, next)) {
      yield changes ? withSignaturesSetAside(chunk, changes) : chunk
    }
  })
}

/** A copy of a request that is filtered and audited already. If a plugin put back what was taken out, it goes once more. */
function again(request, { takenOut, refilter }) {
  if (!request.messages.some((message) => takenOut.has(message))) return undefined
  if (!refilter) throw new DaemonError('undone-by-another-plugin')
  return { messages: refilter(request.messages), takenOut }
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
    provider: request.provider,
    model: request.model,
    ...(dryRun ? dry : real),
    dryRun,
    ...(!dryRun && dry.droppedMessages && { dryRunTurns: dry.droppedTurns }),
  })
}
