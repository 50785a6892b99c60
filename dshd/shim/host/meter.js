// Makes DSH's token meter count what is really sent, so that what is left out does not bring compaction on.
// The host has no hook for this, so its `measure` is wrapped. Any surprise leaves the host's own figure.
import { wrapMethod } from './features.js'
import { asSent, changesNothing } from './filter.js'

const CHARS_PER_TOKEN = 4 // The host's own rule.

export class Meter {
  #features
  #history
  // A compaction fails if the measure changes while it runs, so the plan here changes only between steps.
  #expected = new WeakMap()
  #lastSent = new WeakMap()

  constructor({ features, history }) {
    this.#features = features
    this.#history = history
  }

  expect(session, plan) {
    this.#expected.set(session, plan)
  }

  sent(session, plan) {
    this.expect(session, plan)
    this.#lastSent.set(session, { plan, seq: session.seq })
  }

  /** The plan of the last request, or after a restart that of the step which has just begun. */
  lastPlan(session) {
    return this.#lastSent.get(session)?.plan ?? this.#expected.get(session)
  }

  install(ctx) {
    const meter = this
    wrapMethod(ctx, ctx.tokenMeter, 'measure', (measure) => function (session, ...rest) {
      const full = measure.call(this, session, ...rest)
      try {
        meter.#features.found('measure', isMeasure(full))
        return meter.#features.lackOf('meter') ? full : meter.#discount(session, full, (message) => this.estimateMessage(message))
      } catch {
        meter.#features.found('measure', false)
        return full
      }
    })
  }

  /**
   * The ring shows the last reported prompt, less all that was compacted since. What that prompt never held must not
   * be taken off it. The next reply sets the ring anew, so nothing of this lasts.
   */
  correctRing(ctx) {
    this.#features.listen(ctx, 'session/event', (session, event) => {
      if (event?.type !== 'compaction/summary' && event?.type !== 'compaction/prune') return
      const plan = this.lastPlan(session)
      if (!plan || changesNothing(plan) || this.#features.lackOf('ring')) return
      try {
        const ring = ctx.sessionProjections.stateOf(session, 'contextPressure')
        if (typeof ring.sampledSurfaceTokens !== 'number') return // No reply has set it yet.
        const size = (message) => (message ? ctx.tokenMeter.estimateMessage(message) : 0)
        const messages = event.data.shadowedSeqs.map((seq) => this.#history.known(session).messages.get(seq)).filter(Boolean)
        const unsent = messages.reduce((sum, message) => sum + size(message) - size(asSent(message, plan)), 0)
        ring.sampledSurfaceTokens = Math.max(0, ring.sampledSurfaceTokens - unsent)
      } catch {
        this.#features.found('contextPressure', false) // A later DSH does not let a plugin change it.
      }
    })
  }

  #discount(session, full, estimate) {
    const plan = this.#expected.get(session)
    if (!plan || changesNothing(plan)) return full
    const { messages, lastUsage } = this.#history.known(session)
    const nodes = full.nodes.map((node) => {
      const message = messages.get(node.seq)
      const sent = message && asSent(message, plan)
      return sent === message ? node : { ...node, tokens: sent ? estimate(sent) : 0 }
    })
    const surfaceTokens = nodes.reduce((sum, node) => sum + node.tokens, 0)
    if (surfaceTokens === full.surfaceTokens) return full

    // Like the host, take the larger of the estimate and the provider's last figure. That figure is void if the
    // request behind it was sent under another plan, or by another process.
    const schemas = Math.ceil(JSON.stringify(session.requestHeader()?.tools ?? []).length / CHARS_PER_TOKEN)
    const sent = this.#lastSent.get(session)
    const reported = sent?.plan.revision === plan.revision && lastUsage.seq >= sent.seq ? lastUsage.tokens : 0
    const totalTokens = Math.max(schemas + surfaceTokens, reported && reported + full.surfaceDeltaTokens)
    if (!Number.isFinite(totalTokens)) throw new TypeError('the measure has an unknown shape')
    return { ...full, nodes, surfaceTokens, totalTokens }
  }
}

const isMeasure = ({ nodes, surfaceTokens, surfaceDeltaTokens, totalTokens }) =>
  [surfaceTokens, surfaceDeltaTokens, totalTokens, ...nodes.slice(-1).flatMap(({ seq, tokens }) => [seq, tokens])].every(Number.isFinite)
