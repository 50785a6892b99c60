// Each session's current plan: the daemon's, or while it is away the one that it saved.
import fs from 'node:fs'
import path from 'node:path'
import { runCli } from './cli.js'
import { DaemonError } from './connection.js'
import { latestTurn, outdatedSince, signatureOf, turnsRetriedSince } from './events.js'
import { appendLine, readJson } from './home.js'

// Longer than a tool result's: the first query after a restart may have to read the whole log.
const DEADLINE_MS = 1000
const FRESH_MS = 100
const ONE_SHOT_DEADLINE_MS = 3000

const NONE = new Map()
export const NO_PLAN = Object.freeze({
  revision: null, seq: -1, time: 0, drop: NONE, dryRun: NONE, cuts: NONE, restore: NONE, restoreForCompaction: NONE,
})

export class Plans {
  #link
  #known = new WeakMap()
  #checked = new WeakMap()
  #justAsked = new WeakMap()
  #recorded = new WeakMap()
  #hasCeiling = false
  hasFollowUps = false
  reusableTools = new Set()

  constructor(link) {
    this.#link = link
  }

  /** For a step that is about to begin. Never rejects. */
  async forStep(session, step) {
    const plan = await this.#refresh(session, { midTurn: step > 1 })
    this.#justAsked.set(session, { plan, seq: session.seq, at: performance.now() })
    return plan
  }

  /** A step's request follows within milliseconds, so it asks again only after a wait or a change to the history. */
  async forRequest(session) {
    const last = this.#justAsked.get(session)
    this.#justAsked.delete(session)
    const holds = last && performance.now() - last.at < FRESH_MS && !outdatedSince(session, last.seq)
    const mayPassCeiling = this.#hasCeiling && session.snapshotEvents(last?.seq).some((event) => event.surfaceOp)
    return holds && !mayPassCeiling ? last.plan : this.#refresh(session)
  }

  async #refresh(session, { midTurn = false } = {}) {
    const known = this.#known.get(session) ?? NO_PLAN
    let plan
    try {
      const query = ['modelRequest', { sessionId: session.id, revision: known.revision }, DEADLINE_MS]
      // The last step's results cannot change a plan without a ceiling or a new rule. So in the middle of a turn the
      // question goes out while they are still being flushed, and is repeated only if the plan is new.
      const [early] = await Promise.all([midTurn && !this.#hasCeiling && this.#link.call(...query), this.#link.flush(session)])
      const reply = early?.unchanged && !early.hasCeiling ? early : await this.#link.call(...query)
      plan = reply.unchanged ? known : parse(reply.answer)
      this.reusableTools = new Set(reply.reusableTools)
      this.hasFollowUps = reply.hasFollowUps === true
      this.#hasCeiling = reply.hasCeiling === true
      this.#checked.set(session, { seq: session.seq, time: Date.now() })
    } catch (error) {
      this.#link.trace.fault('modelRequest', error)
      this.hasFollowUps = false
      plan = await this.#fallBack(session, known).catch(() => known)
    }
    this.#known.set(session, plan)
    return plan
  }

  /** A plan leaves no mark in the log, so the ledger goes by this journal. Call it before the request goes out. */
  recordApplied(session, { revision, cutBy }, droppedTurns, model) {
    const key = `${revision} ${droppedTurns}`
    if (this.#recorded.get(session)?.key === key) return
    const line = { revision: revision ?? '', dropTurns: droppedTurns.map((turn) => [turn, turn]), cutBy, model }
    if (droppedTurns.length || cutBy || fs.existsSync(this.#link.home.plan(session.id))) this.#journal(session, line)
    this.#recorded.set(session, { key, line })
  }

  /** Nor does a request for a summary. */
  recordSummary(session, model, summaryUsage) {
    this.#journal(session, { revision: '', dropTurns: [], ...this.#recorded.get(session)?.line, model, summaryUsage })
  }

  #journal(session, line) {
    appendLine(this.#link.home.applied(session.id), { version: 1, time: Date.now(), seq: session.seq, ...line })
  }

  /** Of a session that need not be open, and that is making no request. Never rejects. */
  async savedFor(sessionId) {
    await this.#link.call('sync', { session: sessionId }, ONE_SHOT_DEADLINE_MS).catch(() => this.#oneShot(sessionId))
    try {
      return this.#saved(sessionId) ?? NO_PLAN
    } catch {
      return NO_PLAN
    }
  }

  #oneShot(sessionId) {
    return runCli(this.#link.home, ['sync', '--no-daemon', '--', sessionId], ONE_SHOT_DEADLINE_MS).catch(() => {})
  }

  async #fallBack(session, known) {
    if (fs.existsSync(this.#link.home.sessionDatabase)) return NO_PLAN // As the daemon would say.
    let own = this.#saved(session.id)
    if (this.#needsOneShot(session, own)) {
      await this.#oneShot(session.id)
      own = this.#saved(session.id)
    }
    // Message ids survive forking, so the parent's plan fits the turns that a new fork inherited.
    const saved = own ?? (known === NO_PLAN && session.header.isSeeded && this.#savedByParent(session))
    return withRetriedTurns(session, saved && saved.time >= known.time ? saved : known)
  }

  /**
   * A saved plan cannot know of a fork, a compaction, a retry or an edit of the rule file that came after it. Those are rare
   * enough to have the command work the plan out afresh. It gets one try for each, as DSH is waiting.
   */
  #needsOneShot(session, own) {
    const checked = this.#checked.get(session)
    this.#checked.set(session, { seq: session.seq, time: Date.now() })
    if (!checked && !own && session.header.isSeeded) return true
    const edited = fs.statSync(this.#link.home.rules, { throwIfNoEntry: false })?.ctimeMs ?? 0
    if (edited > Math.max(checked?.time ?? 0, own?.time ?? 0) && (own || latestTurn(session).turn > 1)) return true
    return outdatedSince(session, checked?.seq ?? (own?.seq ?? -1) + 1)
  }

  #saved(sessionId) {
    const record = readJson(this.#link.home.plan(sessionId))
    return record && parse(record)
  }

  /** A fork that names no parent has it in the session that wrote the latest of its events. See `lineage.py`. */
  #savedByParent(session) {
    if (session.header.parentSession) return this.#saved(session.header.parentSession)
    const { plans } = this.#link.home
    const saved = fs.readdirSync(plans).map((name) => readJson(path.join(plans, name)))
    const bySignature = new Map(saved.filter((record) => record?.signature).map((record) => [record.signature, record]))
    const first = session.snapshotEvents().findLast((event) => bySignature.has(signatureOf(event)))
    return first && parse(bySignature.get(signatureOf(first)))
  }
}

/** A plan that is older than a retry may leave out its question. Failing a new one, that whole turn is sent. */
function withRetriedTurns(session, plan) {
  const turns = plan.drop.size || plan.cuts.size ? turnsRetriedSince(session, plan.seq + 1) : NONE
  if (!turns.size) return plan
  const drop = new Map([...plan.drop].filter(([, { turn }]) => !turns.has(turn)))
  const isSummarized = [...plan.cuts.values()].some(([cut]) => cut.kind === 'summary' && turns.has(cut.turn))
  const cuts = isSummarized ? new Map([...plan.cuts].filter(([, [cut]]) => cut.kind !== 'summary')) : plan.cuts
  return { ...plan, revision: null, drop, cuts, cutBy: isSummarized ? { ...plan.cutBy, summaries: [] } : plan.cutBy }
}

function checkedCut(cut) {
  const mayLackText = cut.kind === 'summary' || cut.kind === 'work'
  if (typeof cut.text !== 'string' && !(mayLackText && cut.text === undefined)) throw new DaemonError('garbled')
  return cut
}

function parse(record) {
  if (record?.version !== 1 || typeof record.revision !== 'string') throw new DaemonError('garbled')
  const sizes = (table) => new Map(Object.entries(table).map(([id, [turn, chars, tokens]]) => [id, { turn, chars, tokens }]))
  const texts = (table) => new Map(Object.entries(table).filter(([, text]) => typeof text === 'string'))
  return {
    revision: record.revision,
    seq: record.seq,
    time: record.time,
    drop: sizes(record.drop),
    dryRun: sizes(record.dryRun),
    cuts: new Map(Object.entries(record.cuts ?? {}).map(([id, cuts]) => [id, cuts.map(checkedCut)])),
    cutBy: record.cutBy,
    restore: texts(record.restore),
    restoreForCompaction: texts(record.restoreForCompaction ?? record.restore),
  }
}
