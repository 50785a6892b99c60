// Makes DSH's token meter count what is really sent, so that what is left out does not bring compaction on.
// The host has no hook for this, so its `measure` is wrapped. Any surprise leaves the host's own figure.
import { messageOf, newestFirst } from './events.js'
import { asSent, changesNothing } from './filter.js'

const CHARS_PER_TOKEN = 4 // The host's own rule.

export class Meter {
  // A compaction fails if the measure changes while it runs, so the plan here changes only between steps.
  #expected = new WeakMap()
  #lastSent = new WeakMap()

  expect(session, plan) {
    this.#expected.set(session, plan)
  }

  sent(session, plan) {
    this.expect(session, plan)
    this.#lastSent.set(session, { plan, seq: session.seq })
  }

  install(ctx, trace) {
    const prototype = Object.getPrototypeOf(ctx.tokenMeter)
    const { measure } = prototype
    const meter = this
    prototype.measure = function (session, ...rest) {
      const full = measure.call(this, session, ...rest)
      try {
        return meter.#discount(session, full, (message) => this.estimateMessage(message))
      } catch (error) {
        trace.fault('tokenMeter', error)
        trace.update({ meter: false })
        return full
      }
    }
    ctx.effect(() => () => { prototype.measure = measure })
    trace.update({ meter: true })
    ctx.on('session/event', (session, event) => {
      try {
        if (event.type === 'compaction/summary' || event.type === 'compaction/prune') this.#correctRing(ctx, session, event)
      } catch (error) {
        trace.fault('ring', error)
      }
    })
  }

  /**
   * The ring shows the last reported prompt, less all that was compacted since. What that prompt never held must not
   * be taken off it. The next reply sets the ring anew, so nothing of this lasts.
   */
  #correctRing(ctx, session, event) {
    const plan = this.#lastSent.get(session)?.plan ?? this.#expected.get(session)
    const ring = plan && !changesNothing(plan) && ctx.get('sessionProjections')?.stateOf(session, 'contextPressure')
    if (typeof ring?.sampledSurfaceTokens !== 'number') return
    const size = (message) => (message ? ctx.tokenMeter.estimateMessage(message) : 0)
    const messages = event.data.shadowedSeqs.map((seq) => messageOf(session.eventAt(seq))).filter(Boolean)
    const unsent = messages.reduce((sum, message) => sum + size(message) - size(asSent(message, plan)), 0)
    ring.sampledSurfaceTokens = Math.max(0, ring.sampledSurfaceTokens - unsent)
  }

  #discount(session, full, estimate) {
    const plan = this.#expected.get(session)
    if (!plan || changesNothing(plan)) return full
    const nodes = full.nodes.map((node) => {
      const message = messageOf(session.eventAt(node.seq))
      const sent = message && asSent(message, plan)
      return sent === message ? node : { ...node, tokens: sent ? estimate(sent) : 0 }
    })
    const surfaceTokens = nodes.reduce((sum, node) => sum + node.tokens, 0)
    if (surfaceTokens === full.surfaceTokens) return full

    // Like the host, take the larger of the estimate and the provider's last figure. That figure is void if the
    // request behind it was sent under another plan, or by another process.
    const schemas = Math.ceil(JSON.stringify(session.requestHeader()?.tools ?? []).length / CHARS_PER_TOKEN)
    const reported = this.#reportedUnder(session, plan)
    const totalTokens = Math.max(schemas + surfaceTokens, reported && reported + full.surfaceDeltaTokens)
    if (!Number.isFinite(totalTokens)) throw new TypeError('the measure has an unknown shape')
    return { ...full, nodes, surfaceTokens, totalTokens }
  }

  #reportedUnder(session, plan) {
    const sent = this.#lastSent.get(session)
    if (sent?.plan.revision !== plan.revision) return 0
    for (const event of newestFirst(session)) {
      if (event.seq < sent.seq) break
      const usage = event.type === 'assistant/message' && event.data.usage
      if (usage) return usage.inputTokens + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0) + usage.outputTokens
    }
    return 0
  }
}
