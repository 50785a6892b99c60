// DSH's request for a summary repeats the conversation, meaning to read it from the cache. But it leaves out the effort,
// which opens the prompt, and it prunes old results first. This sends it as an extension of what was last sent.
import { dispatchedWith } from './dispatch.js'
import { applyPlan } from './filter.js'
import { appendAuditEvent } from './home.js'
import { charsOf, shrunk } from './shrinking.js'
import { recordCall } from './unlogged.js'

const OVERFLOW = 'CONTEXT_WINDOW_EXCEEDED'
const SHRINK_BY = 0.75
const MOST_SHRINKINGS = 12 // A request that is refused for its size costs nothing.

const endOf = (chunks) => chunks.findLast((chunk) => chunk?.type === 'finish')?.reason
const usageIn = (chunks) => chunks.findLast((chunk) => chunk?.type === 'usage')?.usage
const hasOverflowed = (chunks) => endOf(chunks)?.failure?.code === OVERFLOW
const isAlike = (one, other) => one === other || JSON.stringify(one.content) === JSON.stringify(other?.content)
const cutsOf = (plan) => JSON.stringify([plan.cutBy, [...plan.drop.keys()]])

export class Compactions {
  #shim
  #meter

  constructor(shim, meter) {
    this.#shim = shim
    this.#meter = meter
  }

  /** The chunks of the first version of the request that works. Nobody watches a summary being written. */
  async *stream(ctx, request, { messages, plan, facts }, next) {
    const session = ctx.sessions.get(request.sessionId)
    const send = async (changed) => {
      const chunks = []
      for await (const chunk of dispatchedWith(ctx, request, changed, facts, next)) chunks.push(chunk)
      return chunks
    }
    const warm = await this.#warmVersion(ctx, request, session, messages, plan).catch((error) => this.#fault(error))
    if (warm) {
      const chunks = await send(warm)
      const usage = usageIn(chunks)
      // At a higher effort, the reasoning may leave no room for the summary.
      if (!hasOverflowed(chunks) && !(warm.reasoningEffort && endOf(chunks)?.kind === 'max-tokens')) {
        if (usage) this.#audit(request, session, 'extended', { usage, usageAlone: usageAlone(request, messages, warm, usage) })
        return yield* chunks
      }
      const { sessionId, provider, model } = request
      if (usage) recordCall(this.#shim.link, { sessionId, purpose: 'summary', provider, model, usage })
    }
    let [sent, chunks] = [messages, await send({ messages })]
    for (let tries = 0; hasOverflowed(chunks) && tries < MOST_SHRINKINGS; tries += 1) {
      const smaller = shrunk(messages, charsOf(sent) * SHRINK_BY)
      if (charsOf(smaller) >= charsOf(sent)) break
      sent = smaller
      chunks = await send({ messages: sent })
    }
    if (sent !== messages && !hasOverflowed(chunks)) {
      this.#audit(request, session, 'shrunk', { leftOutChars: charsOf(messages) - charsOf(sent) })
    }
    yield* chunks
  }

  /** The fields to change, or nothing if the request is as warm as it can be. */
  async #warmVersion(ctx, request, session, messages, plan) {
    const { history, plans } = this.#shim
    const { config } = session.requestHeader?.() ?? {}
    if (config?.provider !== request.provider || config.model !== request.model || plans.isCold(session)) return undefined
    const { asLastSent, openIds } = history.known(session)
    const before = this.#meter.lastPlan(session) ?? plan
    let whole = messages
    if (cutsOf(before) === cutsOf(plan)) {
      const unpruned = request.messages.map((message) => asLastSent.get(message.id) ?? message)
      whole = applyPlan(unpruned, before, openIds, false).messages
    }
    const reasoningEffort = await effortToAdd(ctx, request, config)
    const isChanged = whole.some((message, at) => !isAlike(message, messages[at]))
    if (!reasoningEffort && !isChanged) return undefined
    return { messages: whole, ...(reasoningEffort && { reasoningEffort }) }
  }

  #audit(request, session, compaction, facts) {
    try {
      appendAuditEvent(this.#shim.link.home, request, this.#shim.history.known(session).turn, { compaction, ...facts })
    } catch (error) {
      this.#fault(error)
    }
  }

  #fault(error) {
    this.#shim.link.trace.fault('compaction', error)
  }
}

async function effortToAdd(ctx, request, { reasoningEffort }) {
  if (!reasoningEffort || request.reasoningEffort) return undefined
  const model = await ctx.llm.resolveModelInfo?.(request.provider, request.model, request.signal)
  return model?.reasoning?.defaultEffort === reasoningEffort ? undefined : reasoningEffort
}

/**
 * An estimate of what the request would have used as DSH made it. With another effort nothing hits. Otherwise the hits end
 * with the last reply before the first pruned result, as a provider stores a prefix where a request ends.
 */
function usageAlone({ tools }, messages, warm, usage) {
  const prompt = usage.inputTokens + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0)
  const standing = JSON.stringify(tools ?? []).length
  const tokensOf = (some) => Math.round((prompt * (standing + charsOf(some))) / (standing + charsOf(warm.messages)))
  const shared = messages.slice(0, messages.findIndex((message, at) => !isAlike(message, warm.messages[at])))
  const stored = shared.slice(0, shared.findLastIndex((message) => message.role === 'assistant') + 1)
  const cacheReadTokens = warm.reasoningEffort ? 0 : Math.min(tokensOf(stored), usage.cacheReadTokens ?? 0)
  return { inputTokens: tokensOf(messages) - cacheReadTokens, cacheReadTokens }
}

/** When DSH compacts is a setting of DSH's, which no log shows. */
export function reportCompactionSettings(ctx, { link }) {
  ctx.inject(['compaction'], (scope) => {
    try {
      const { auto, thresholdRatio, headroomTokens, modelPolicies } = scope.compaction.config
      link.trace.update({ compaction: { auto, thresholdRatio, headroomTokens, modelPolicies } })
    } catch {
      // Another plugin does the compacting, by rules of its own.
    }
  })
}
