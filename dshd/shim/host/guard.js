// Asks the daemon whether a request may go, and holds or ends the turn if it may not.
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { Cards } from './cards.js'
import { runCli } from './cli.js'
import { onceEach } from './dispatch.js'
import { appendAuditEvent, readJson } from './home.js'
import { watchText } from './repetition.js'
import { recordCall } from './unlogged.js'

const DEADLINE_MS = 1000
const ONE_SHOT_DEADLINE_MS = 30_000 // A limit is worth a wait.
const POLL_MS = 500
const POLL_WITHOUT_DAEMON_MS = 5000
const MAX_UNFLUSHED = 16 // DSH flushes by itself within a moment.
const GO = Object.freeze({ action: 'go' })
const CODES = ['DSHD_LIMIT', 'DSHD_LOOP']

const failure = (code, message) => ({ type: 'finish', reason: { kind: 'error', failure: { code, message } } })

export function guardRequests(ctx, { link, features, history, plans }) {
  const cards = new Cards(ctx, link)
  const lastVerdicts = new WeakMap()
  const toldUnpriced = new WeakMap()
  const unflushed = new Set() // Sessions with a reply that the daemon may not be able to read yet.
  const lastNews = new WeakMap() // The `seq` of each session's latest message or usage.
  const repetitions = new WeakSet() // Sessions whose last reply was cut, and is to be tried once more.

  /** A file that is there and cannot be read may still have a last good version. */
  function hasLimitsOrHolds() {
    if (!fs.existsSync(link.home.limits)) return false
    const state = readJson(link.home.limits)
    return !state || Object.keys(state.limits ?? {}).length > 0 || Object.values(state.later ?? {}).some((until) => until > Date.now())
  }

  /** DSH flushes before it sends a request. Where that adds nothing that the guard goes by, the question is asked meanwhile. */
  async function flushNews(session) {
    const isReadable = link.hasFlushed(session, lastNews.get(session) ?? Infinity)
    unflushed.delete(session)
    const flushes = [session, ...unflushed].map((each) => link.flush(each).catch(() => {}))
    unflushed.clear()
    await Promise.all(isReadable ? flushes.slice(1) : flushes)
  }

  async function verdictOn(request, session) {
    const hasLimits = hasLimitsOrHolds()
    if (!hasLimits && !plans.mayLoop(session) && !features.lackOf('drops')) return GO
    const { provider, model, purpose = '' } = request
    const params = { sessionId: session.id, provider, model, purpose, language: link.spoken }
    await flushNews(session)
    let verdict
    try {
      verdict = await link.call('guard', params, DEADLINE_MS)
    } catch (error) {
      link.trace.fault('guard', error)
      const last = lastVerdicts.get(session) ?? GO
      verdict = hasLimits || last.action !== 'go' ? { ...((await oneShot(params)) ?? last), isSlow: true } : GO
    }
    if (!isSound(verdict)) return GO
    lastVerdicts.set(session, verdict)
    return verdict
  }

  async function oneShot(params) {
    try {
      const { stdout } = await runCli(link.home, ['call', '--', JSON.stringify({ ...params, op: 'guard' })], ONE_SHOT_DEADLINE_MS)
      const reply = JSON.parse(stdout)
      return reply.ok ? reply : undefined
    } catch (error) {
      link.trace.fault('guard', error)
    }
  }

  function audit(request, session, guard, action, facts) {
    try {
      appendAuditEvent(link.home, request, history.known(session).turn, { guard, action, ...facts })
    } catch (error) {
      link.trace.fault('audit', error)
    }
  }

  /** The verdict that ends the turn, or nothing once the request may go. Rejects if the user presses Stop. */
  async function refusalOf(request, session) {
    let verdict = await verdictOn(request, session)
    let held
    try {
      while (verdict.action !== 'go') {
        // A compaction runs before DSH has logged the user's prompt, so it must not wait. The step after it will.
        const card = request.purpose || verdict.action === 'hold' ? undefined : cards.join(verdict, request)
        if (request.purpose || (await card?.isRefusedAtOnce())) return verdict
        if (held?.key !== verdict.key) audit(request, session, verdict.cause, 'held', verdict.facts)
        held = verdict
        const pause = sleep(verdict.isSlow ? POLL_WITHOUT_DAEMON_MS : POLL_MS, undefined, { signal: request.signal })
        if ((await Promise.race([pause, card?.answer ?? pause])) === 'stop') return verdict
        verdict = await verdictOn(request, session)
      }
    } finally {
      cards.leave(request)
    }
    if (held) audit(request, session, held.cause, 'released')
    if (verdict.unpricedModel && toldUnpriced.get(session) !== verdict.unpricedModel) {
      toldUnpriced.set(session, verdict.unpricedModel)
      audit(request, session, 'unpriced', 'uncounted')
    }
  }

  async function* guarded(request, session, next) {
    const refusal = await refusalOf(request, session).catch((error) => {
      if (request.signal?.aborted) throw error
      link.trace.fault('guard', error)
    })
    if (refusal) {
      audit(request, session, refusal.cause, 'stopped', refusal.facts)
      return yield failure(refusal.code, refusal.message)
    }
    if (request.purpose) return yield* next()
    const [watch, cutBefore] = [watchText(link, session), repetitions.has(session)]
    repetitions.delete(session)
    let isWhole = false
    for await (const chunk of next()) {
      isWhole ||= chunk?.type === 'usage' || chunk?.type === 'finish'
      yield chunk
      if (!isWhole && watch.take(chunk)) break // That closes the connection.
    }
    if (isWhole || !watch.found) return
    const { provider, model } = request
    recordCall(link, { sessionId: session.id, purpose: 'repeating', provider, model, usage: watch.found.usage })
    audit(request, session, 'text', cutBefore ? 'stopped' : 'retried')
    if (!cutBefore) repetitions.add(session)
    yield failure('DSHD_LOOP', watch.found.message)
  }

  const once = onceEach()
  features.listen(ctx, 'llm/stream', (request, next) => {
    const session = request?.sessionId && ctx.sessions.get(request.sessionId)
    return session ? once(request, () => guarded(request, session, next), next) : next()
  }, { isFirst: true })

  // A provider can be set to retry every error for ever, so the guard's own go no further.
  features.listen(ctx, 'agent/request-error', async (error, next) => {
    if (!CODES.includes(error?.failure?.code)) return next()
    return repetitions.has(error.agent?.session) ? { kind: 'retry' } : undefined
  }, { isFirst: true })

  features.listen(ctx, 'session/event', (session, event) => {
    if (event?.surfaceOp || event?.data?.usage || event?.type === 'assistant/attempt') lastNews.set(session, event.seq)
    if (event?.type === 'assistant/message') {
      unflushed.add(session)
      if (unflushed.size > MAX_UNFLUSHED) unflushed.delete(unflushed.values().next().value)
    } else if (event?.type === 'user/message' && event.data?.source?.kind === 'user') {
      cards.forgetStops(session.id)
      repetitions.delete(session)
    }
  })
}

function isSound({ action, code, message, question }) {
  const canEnd = CODES.includes(code) && typeof message === 'string'
  return action === 'go' || (canEnd && (action === 'hold' || (action === 'ask' && typeof question?.question === 'string')))
}
