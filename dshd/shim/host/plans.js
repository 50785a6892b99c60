// Each session's current plan: the daemon's, or while it is away the one that it saved, or a command's.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { runCli } from './cli.js'
import { DaemonError } from './connection.js'
import { appendLine, readJson } from './home.js'

// Longer than a tool result's: the first query after a restart may have to read the whole log.
const DEADLINE_MS = 1000
const FRESH_MS = 100
const ONE_SHOT_DEADLINE_MS = 3000

const NONE = new Map()
export const NO_PLAN = Object.freeze({
  revision: null, seq: -1, drop: NONE, dryRun: NONE, cuts: NONE, restore: NONE, restoreForCompaction: NONE,
  comeback: NONE, movedFolders: NONE,
})

export class Plans {
  #link
  #history
  #known = new WeakMap()
  #checked = new WeakMap()
  #justAsked = new WeakMap()
  #recorded = new WeakMap()
  #hasCeiling = false
  #lastReplies = new WeakMap()
  hasFollowUps = false
  reusableTools = new Set()
  leastResultChars = 0

  constructor(link, history) {
    this.#link = link
    this.#history = history
  }

  /** For a step that is about to begin. Never rejects. */
  async forStep(session) {
    const timeline = await this.#history.of(session).catch(() => undefined)
    if (!timeline) return NO_PLAN
    const fresh = this.#fresh(session, timeline)
    if (fresh) return fresh
    const plan = await this.#refresh(session, timeline, { midTurn: timeline.hasReplied })
    this.#justAsked.set(session, { plan, turn: timeline.turn, seq: session.seq, at: performance.now() })
    return plan
  }

  async forRequest(session) {
    const timeline = await this.#history.of(session)
    const plan = this.#fresh(session, timeline)
    this.#justAsked.delete(session)
    return plan ?? this.#refresh(session, timeline)
  }

  /** Whether the session's calls were repeating when the daemon last looked. */
  mayLoop(session) {
    return this.#lastReplies.get(session)?.mayLoop === true
  }

  /** Whether the provider had probably forgotten the session when the daemon last looked. */
  isCold(session) {
    return this.#lastReplies.get(session)?.isCold === true
  }

  /** A step's hooks follow each other within milliseconds, so they ask again only after a wait or a change to the history. */
  #fresh(session, timeline) {
    const last = this.#justAsked.get(session)
    if (last?.turn !== timeline.turn) return undefined // A step that the guard stopped leaves its answer behind.
    if (performance.now() - last.at >= FRESH_MS || timeline.isOutdatedSince(last.seq)) return undefined
    const mayPassCeiling = this.#hasCeiling && timeline.lastMessageSeq >= last.seq
    return mayPassCeiling ? undefined : last.plan
  }

  async #refresh(session, timeline, { midTurn = false } = {}) {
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
      this.leastResultChars = Number(reply.leastResultChars) || 0
      this.hasFollowUps = reply.hasFollowUps === true
      this.#lastReplies.set(session, { mayLoop: reply.mayLoop, isCold: reply.isCold })
      this.#hasCeiling = reply.hasCeiling === true
      this.#checked.set(session, { ...reply.basis, seq: session.seq })
    } catch (error) {
      this.#link.trace.fault('modelRequest', error)
      this.hasFollowUps = false
      plan = await this.#fallBack(session, timeline, known).catch(() => known)
    }
    this.#known.set(session, plan)
    return plan
  }

  /** A plan leaves no mark in the log, so the ledger goes by this journal. Call it before the request goes out. */
  recordApplied(session, { revision, cutBy, comeback }, droppedTurns, model) {
    const key = `${revision} ${droppedTurns}`
    if (this.#recorded.get(session)?.key === key) return
    const line = { revision: revision ?? '', dropTurns: droppedTurns.map((turn) => [turn, turn]), cutBy, model }
    if (comeback.size) line.hadComeback = true
    if (droppedTurns.length || cutBy || fs.existsSync(this.#link.home.plan(session.id))) this.#journal(session, line)
    this.#recorded.set(session, { key, line })
  }

  /** A request for a summary leaves no mark in the log, so its usage goes into the journal. */
  recordSummary(session, model, summaryUsage) {
    this.#journal(session, { revision: '', dropTurns: [], ...this.#recorded.get(session)?.line, model, summaryUsage })
  }

  #journal(session, line) {
    appendLine(this.#link.home.applied(session.id), { version: 1, time: Date.now(), seq: session.seq, ...line })
  }

  /** Of a session that need not be open, and that is making no request. Never rejects. */
  async savedFor(sessionId) {
    try {
      return parse(await this.#link.call('plan', { session: sessionId }, ONE_SHOT_DEADLINE_MS))
    } catch {
      return (await this.#oneShot(sessionId)) ?? this.#saved(sessionId) ?? NO_PLAN
    }
  }

  async #oneShot(sessionId) {
    const request = JSON.stringify({ op: 'plan', session: sessionId })
    try {
      return parse(JSON.parse((await runCli(this.#link.home, ['call', '--', request], ONE_SHOT_DEADLINE_MS)).stdout))
    } catch (error) {
      this.#link.trace.fault('plan', new DaemonError(error.code === 'not-installed' ? 'down' : 'command-failed'))
    }
  }

  async #fallBack(session, timeline, known) {
    if (fs.existsSync(this.#link.home.sessionDatabase)) {
      this.#checked.delete(session)
      return NO_PLAN // As the daemon would say.
    }
    const rules = digestOf(this.#link.home.rules)
    const { plan, basis } = await this.#withoutDaemon(session, timeline, known, rules)
    this.#checked.set(session, { ...basis, seq: session.seq })
    return withRetriedTurns(timeline, plan)
  }

  /**
   * A plan cannot know of a fork, a compaction, a retry, an edit of the rule file or the end of a turn that came after it.
   * Those are rare enough to have the command work it out afresh. It gets one try for each, as DSH is waiting.
   */
  async #withoutDaemon(session, timeline, known, rules) {
    const checked = this.#checked.get(session)
    const holds = (basis, seq) => basis?.rules === rules && !timeline.hasEnded(basis.waitsFor) && !timeline.isOutdatedSince(seq)
    if (holds(checked, checked?.seq)) return { plan: known, basis: checked }
    const own = this.#saved(session.id)
    if (holds(own?.basis, own?.seq + 1)) return { plan: own, basis: own.basis }
    const hadPlan = known !== NO_PLAN || fs.existsSync(this.#link.home.plan(session.id))
    const isUntouched = !hadPlan && !session.header.isSeeded && !timeline.isOutdatedSince(0)
    if (isUntouched && (!rules || timeline.turn <= 1)) return { plan: known, basis: { rules: '' } }

    await this.#link.flush(session)
    const fresh = await this.#oneShot(session.id)
    if (fresh) return { plan: fresh, basis: { ...fresh.basis, rules } }
    // Message ids survive forking, so the parent's plan fits the turns that a new fork inherited.
    const saved = own ?? (known === NO_PLAN && session.header.isSeeded && this.#savedByParent(session, timeline))
    const plan = saved && saved.seq >= known.seq ? saved : known
    const waitsFor = (plan === known ? checked : plan.basis)?.waitsFor
    return { plan, basis: { rules, waitsFor: timeline.hasEnded(waitsFor) ? null : waitsFor } }
  }

  #saved(sessionId) {
    try {
      return parse(readJson(this.#link.home.plan(sessionId)))
    } catch {
      return undefined
    }
  }

  /** A fork that names no parent has it in the session that wrote the latest of its events. See `lineage.py`. */
  #savedByParent(session, timeline) {
    if (session.header.parentSession) return this.#saved(session.header.parentSession)
    const { plans } = this.#link.home
    const saved = fs.readdirSync(plans).map((name) => readJson(path.join(plans, name)))
    const bySignature = new Map(saved.filter((record) => record?.signature).map((record) => [record.signature, record]))
    const latest = timeline.signatures.findLast((signature) => bySignature.has(signature))
    return latest && parse(bySignature.get(latest))
  }
}

function digestOf(file) {
  try {
    return fs.statSync(file).isFile() ? createHash('sha256').update(fs.readFileSync(file)).digest('hex') : ''
  } catch {
    return ''
  }
}

/** A plan that is older than a retry may leave out its question. Failing a new one, that whole turn is sent. */
function withRetriedTurns(timeline, plan) {
  const turns = plan.drop.size || plan.cuts.size ? timeline.turnsRetriedSince(plan.seq + 1) : NONE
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
    basis: record.basis,
    drop: sizes(record.drop),
    dryRun: sizes(record.dryRun),
    cuts: new Map(Object.entries(record.cuts ?? {}).map(([id, cuts]) => [id, cuts.map(checkedCut)])),
    cutBy: record.cutBy,
    restore: texts(record.restore),
    restoreForCompaction: texts(record.restoreForCompaction ?? record.restore),
    comeback: texts(record.comeback ?? {}),
    movedFolders: texts(record.movedFolders ?? {}),
  }
}
