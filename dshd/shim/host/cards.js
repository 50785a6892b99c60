// Puts the guard's question to the user with DSH's own card. A session and its subagents share one.
import { randomUUID } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import { runCli } from './cli.js'

const ALLOW_TIMEOUT_MS = 60_000

export class Cards {
  #ctx
  #link
  #open = new Map()
  #joined = new Map()
  /** For each of the user's sessions, what they have said Stop to since their last message. */
  #stops = new Map()

  constructor(ctx, link) {
    this.#ctx = ctx
    this.#link = link
  }

  /** The card's `answer` resolves to `stop`, or to `allowed` once that is written. With nobody to ask, it is `stop`. */
  join(verdict, request) {
    const name = `${verdict.rootId} ${verdict.key}`
    if (this.#joined.get(request)?.name !== name || this.#joined.get(request).isAnswered) this.leave(request)
    if (!this.#open.has(name) || this.#open.get(name).isAnswered) this.#open.set(name, this.#show(name, verdict))
    const card = this.#open.get(name)
    card.waiting.add(request)
    this.#joined.set(request, card)
    return card
  }

  /** A card goes when its last request does, as after `dshd allow` or DSH's Stop button. */
  leave(request) {
    const card = this.#joined.get(request)
    this.#joined.delete(request)
    if (!card?.waiting.delete(request) || card.waiting.size) return
    card.lifetime.abort()
    if (this.#open.get(card.name) === card) this.#open.delete(card.name)
  }

  forgetStops(sessionId) {
    this.#stops.delete(sessionId)
  }

  #show(name, verdict) {
    const lifetime = new AbortController()
    const answer = this.#ask(verdict, lifetime.signal).catch(() => 'stop').finally(() => { card.isAnswered = true })
    const isRefusedAtOnce = async () => (await Promise.race([answer, setImmediate()])) === 'stop'
    const card = { name, lifetime, answer, isRefusedAtOnce, isAnswered: false, waiting: new Set() }
    return card
  }

  /** After one Stop, the parent of a stopped subagent is not asked the same again. */
  async #ask({ rootId, key, cause, question: { header, question, hint, goOn, stop } }, signal) {
    const agent = this.#ctx.get('agents')?.get(rootId)
    if (!agent || this.#stops.get(rootId)?.has(key)) return 'stop'
    let problem = ''
    for (;;) {
      const options = [{ label: goOn, description: hint }, { label: stop }]
      const questions = [{ id: 'dshd', header, question: problem + question, options }]
      const reply = await this.#ctx.get('userQuestions').ask({ questions, agent, signal }).catch((error) => {
        if (error?.code !== 'ASK_CANCELLED') throw error
      })
      const { selected = [], custom = '' } = reply?.answers[0] ?? {}
      const amount = cause === 'loop' ? '' : custom.trim()
      if (cause === 'loop' && custom.trim()) {
        // DSH does not go on to a waiting message after a turn that has ended with an error.
        const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text: custom }], source: { kind: 'user' } }
        agent.whenIdle().then(() => agent.followup(message)).catch((error) => this.#link.trace.fault('guard', error))
        break
      }
      if (!selected.includes(goOn) && (!amount || selected.includes(stop))) break
      const command = ['allow', '--', rootId, ...(amount ? [amount] : [])]
      const { ok, stderr } = await runCli(this.#link.home, command, ALLOW_TIMEOUT_MS, this.#link.language)
      if (ok) return 'allowed'
      problem = `${stderr.split('\n')[0].trim()} `
    }
    this.#stops.set(rootId, new Set([...(this.#stops.get(rootId) ?? []), key]))
    return 'stop'
  }
}
