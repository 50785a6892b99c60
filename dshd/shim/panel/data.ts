// Talking to the shim's route, and keeping what is on screen up to date.
import { useCallback, useEffect, useMemo, useRef, useState } from 'react'
import type { Operations } from './api'
import { Store, useStore } from './store'
import { t } from './words'

const POLL_MS = 3000 // Rules can change in a terminal, and the daemon can come back.
const TICK_MS = 500
const REST_RATIO = 3 // A slow query is asked less often.
const TYPING_MS = 250

export interface Failure {
  code: string
  message: string
  fix?: string
}

/** `offline` is set if the daemon did not answer, and the command read the files instead. */
export interface Result<T> {
  data?: T & { offline?: boolean }
  error?: Failure
}

export type Reply<Op extends keyof Operations> = Operations[Op]['reply']
export type Params<Op extends keyof Operations> = Operations[Op]['request']

export const isOffline = new Store(false)
/** What has last made writing fail: the daemon's absence, or a file that is broken. An error goes when this changes. */
const troubles = new Store<Record<string, string>>({})

function noteTroubles(op: string, reply: { offline?: boolean; errors?: unknown; rulesError?: unknown }) {
  if (isOffline.get() !== Boolean(reply.offline)) isOffline.set(Boolean(reply.offline))
  const now = { ...troubles.get(), daemon: String(reply.offline), [op]: JSON.stringify([reply.errors, reply.rulesError]) }
  if (JSON.stringify(now) !== JSON.stringify(troubles.get())) troubles.set(now)
}

export function useTroubles() {
  const { daemon, config, turns } = useStore(troubles)
  return `${daemon} ${config} ${turns}`
}

export async function call<T>(op: string, params: object): Promise<Result<T>> {
  try {
    // No leading slash: the address is relative to the page, as the host's own calls are.
    const response = await fetch('api/dshd.call', {
      method: 'POST',
      body: JSON.stringify({ ...params, op, language: t('language') }),
    })
    if (!response.ok) return { error: { code: response.status === 404 ? 'no-route' : 'no-dsh', message: response.statusText } }
    const reply = await response.json()
    delete reply.id
    return reply.ok ? { data: reply } : { error: reply.error }
  } catch (error) {
    return { error: { code: 'no-dsh', message: String(error) } }
  }
}

/** One question, shared by all that ask it: a chat has a badge for each turn. */
class Query extends Store<Result<unknown>> {
  cause: unknown
  dueAt = Infinity
  #asked = 0
  #text = ''

  constructor(
    readonly op: string,
    readonly params: object,
    readonly everyMs: number,
  ) {
    super({})
  }

  /** The last data stays beside an error, so that an outage blanks nothing. */
  async load() {
    const [ticket, started] = [++this.#asked, performance.now()]
    this.dueAt = Infinity
    const result = await call(this.op, this.params)
    if (ticket !== this.#asked) return
    if (result.data) noteTroubles(this.op, result.data)
    const waitMs = Math.max(result.error ? POLL_MS : this.everyMs, REST_RATIO * Math.min(performance.now() - started, POLL_MS))
    this.dueAt = performance.now() + waitMs
    if (this.#text !== (this.#text = JSON.stringify(result))) this.set({ data: this.get().data, ...result })
  }
}

const queries = new Map<string, Query>()
const idle = new Store<Result<unknown>>({})

/** Returns what stops it. */
export function startPolling() {
  const timer = setInterval(() => {
    for (const [key, query] of queries) {
      if (!query.isWatched) {
        if (query.cause !== undefined) queries.delete(key)
      } else if (!document.hidden && query.dueAt <= performance.now()) void query.load()
    }
  }, TICK_MS)
  return () => clearInterval(timer)
}

/** Ask again all that is on screen. It resolves once the quick ones have answered. */
export async function refresh() {
  const watched = [...queries.values()].filter((query) => query.isWatched)
  queries.forEach((query, key) => query.isWatched || queries.delete(key))
  const loads = watched.map((query) => query.load())
  await Promise.all(loads.filter((_, at) => watched[at].everyMs <= POLL_MS))
}

/** `{}` at first, and while `params` is null. A change of `cause` asks again at once. */
export function useQuery<Op extends keyof Operations>(op: Op, params: Params<Op> | null, cause = '', everyMs = POLL_MS) {
  const key = params && JSON.stringify([op, params, t('language'), everyMs])
  const query = useMemo(() => {
    if (key && !queries.has(key)) {
      const [name, fields] = JSON.parse(key) as [string, object]
      queries.set(key, new Query(name, fields, everyMs))
    }
    return key ? queries.get(key) : undefined
  }, [key, everyMs])
  useEffect(() => {
    if (!query || query.cause === cause) return
    query.cause = cause
    void query.load()
  }, [query, cause])
  return useStore(query ?? idle) as Result<Reply<Op>>
}

/** The session's turns, asked for at once when one starts or ends. */
export function useTurns({ sessionId, useSession }: Pick<Dsh.SessionProps, 'sessionId' | 'useSession'>) {
  return useQuery('turns', { session: sessionId }, String(useSession((session) => session.running)))
}

/** While a changed query loads, the last result stays, so that typing does not blank the page. */
export function useLatest<T>(result: Result<T>) {
  const last = useRef(result)
  if (result.data || result.error) last.current = result
  return { ...last.current, isStale: last.current !== result }
}

export function useAfterTyping<T>(value: T) {
  const [settled, setSettled] = useState(value)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_MS)
    return () => clearTimeout(timer)
  }, [value])
  return settled
}

/** A change of a rule or a setting, which the shim has the `dshd` command make. That `told` of it, and `said` any warnings. */
export function useWriter() {
  const [state, setState] = useState<{ isBusy?: boolean; error?: Failure }>({})
  const causes = useTroubles()
  const forget = useCallback(() => setState((last) => (last.error ? {} : last)), [])
  useEffect(forget, [causes, forget])
  async function write(op: string, params: object) {
    setState({ isBusy: true })
    const { data, error } = await call<{ said: string; told: string }>(op, params)
    await refresh()
    setState({ error })
    return data
  }
  return { ...state, write, forget }
}
