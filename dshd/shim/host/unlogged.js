// Records the calls that are paid for and that DSH logs no usage of: titles, summaries, web searches and the like.
import { AsyncLocalStorage } from 'node:async_hooks'
import { onceEach } from './dispatch.js'
import { wrapMethod } from './features.js'
import { appendLine } from './home.js'

const DEEPSEEK = 'deepseek-official'
const PURPOSES = { 'session-title': 'title' }
const PAID_BY_THE_CALL = { 'deepseek-search-api': 'search-api', 'deepseek-fetch-api': 'fetch-api' }

const searching = new AsyncLocalStorage()

export function recordCall({ home, trace }, call) {
  try {
    appendLine(home.unloggedCalls, { version: 1, time: Date.now(), ...call })
  } catch (error) {
    trace.fault('unlogged', error)
  }
}

function sessionAtWork(ctx) {
  try {
    return ctx.get('agents')?.currentInitiator()?.session?.id
  } catch {
    return undefined
  }
}

export function recordModelCalls(ctx, { link, features }) {
  async function* counted(request, next) {
    const sessionId = request.sessionId ?? sessionAtWork(ctx)
    let usage
    try {
      for await (const chunk of next()) {
        if (chunk?.type === 'usage') usage = chunk.usage
        yield chunk
      }
    } finally {
      const purpose = PURPOSES[request.purpose] ?? request.purpose ?? 'other'
      if (usage) recordCall(link, { sessionId, purpose, provider: request.provider, model: request.model, usage })
    }
  }

  const once = onceEach()
  features.listen(ctx, 'llm/stream', (request, next) => {
    features.found('llm/stream', true)
    const isLogged = request?.sessionId && (!request.purpose || request.purpose === 'compaction')
    return isLogged ? next() : once(request, () => counted(request, next), next)
  })
}

export function recordWebCalls(ctx, { link }) {
  const paidFor = (kind) => (original) => async function (...parameters) {
    const provider = providerOf(this, kind)
    const call = { sessionId: sessionAtWork(ctx), provider: DEEPSEEK }
    if (provider === DEEPSEEK) return searching.run(call, () => original.apply(this, parameters))
    const result = await original.apply(this, parameters)
    if (PAID_BY_THE_CALL[provider]) recordCall(link, { ...call, purpose: PAID_BY_THE_CALL[provider], model: provider })
    else if (kind === 'search') recordCall(link, { ...call, purpose: 'search-asked', provider: provider ?? 'unknown' })
    return result
  }
  wrapMethod(ctx, ctx.web, 'search', paidFor('search'))
  wrapMethod(ctx, ctx.web, 'fetch', paidFor('fetch'))

  // DSH's own search is a model request, and DSH drops the usage in its reply. Only there can it be seen.
  wrapMethod(ctx, new Response(), 'json', (json) => function () {
    const [reply, call] = [json.call(this), searching.getStore()]
    if (call) reply.then((body) => body?.usage && recordCall(link, { ...call, ...searchIn(body) })).catch(() => {})
    return reply
  })
}

function providerOf(web, kind) {
  try {
    return web.config[`${kind}Provider`].get() ?? web[`${kind}ProviderEnv`]
  } catch {
    return undefined
  }
}

const searchIn = ({ model, usage }) => ({
  purpose: 'search',
  model,
  usage: {
    inputTokens: usage.input_tokens,
    cacheReadTokens: usage.cache_read_input_tokens,
    cacheWriteTokens: usage.cache_creation_input_tokens,
    outputTokens: usage.output_tokens,
  },
})
