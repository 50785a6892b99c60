// Talking to the shim's route, and keeping what is on screen up to date.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.data.js', factory: () => ({ build({ React }) {
  const POLL_MS = 4000 // Rules can change in a terminal, and the daemon can come back.
  const SHARE_MS = 500 // A chat has a badge for each turn, and they all ask at once.

  async function call(op, params) {
    let reply
    try {
      // No leading slash: the address is relative to the page, as the host's own calls are.
      reply = await (await fetch('api/dshd.call', { method: 'POST', body: JSON.stringify({ ...params, op }) })).json()
    } catch (error) {
      reply = { ok: false, error: { code: 'down', message: String(error) } }
    }
    delete reply.id
    return reply.ok ? { data: reply } : { error: reply.error }
  }

  let revision = 0
  let ticks = 0
  let timer
  const listeners = new Set()
  const shared = new Map()

  /** One timer serves every query on screen, and runs only while there is one. */
  function subscribe(listener) {
    if (!listeners.size) timer = setInterval(() => document.hidden || tick(), POLL_MS)
    listeners.add(listener)
    return () => {
      listeners.delete(listener)
      if (!listeners.size) clearInterval(timer)
    }
  }

  function tick() {
    ticks += 1
    listeners.forEach((listener) => listener())
  }

  /** Make every query on screen ask again. */
  function refresh() {
    revision += 1
    shared.clear()
    tick()
  }

  function sharedCall(key, op, params) {
    if (!shared.has(key)) {
      shared.set(key, call(op, params).then((result) => ({ ...result, text: JSON.stringify(result) })))
      setTimeout(() => shared.delete(key), SHARE_MS)
    }
    return shared.get(key)
  }

  /**
   * `{data}` or `{error}`; `{}` at first, and while `params` is null. While a changed query loads, the last result stays
   * with `stale` set, so that typing in a search box does not blank the page. A change of `cause` asks again.
   */
  function useQuery(op, params, cause) {
    const key = params && JSON.stringify([op, params])
    const current = React.useSyncExternalStore(subscribe, () => revision)
    const [result, setResult] = React.useState({})
    React.useEffect(() => {
      if (!key) return
      let wanted = true
      sharedCall(`${key} ${cause}`, op, params).then((next) => {
        if (wanted) setResult((last) => (last.key === key && last.text === next.text ? last : { ...next, key }))
      })
      return () => { wanted = false }
    }, [key, cause, current])
    return !key ? {} : result.key === key ? result : { data: result.data, stale: true }
  }

  /** The session's turns, asked for again when one starts or ends, and on the timer. */
  function useTurns({ sessionId, useSession }) {
    const running = useSession((session) => session.running)
    const result = useQuery('turns', { session: sessionId }, `${running} ${React.useSyncExternalStore(subscribe, () => ticks)}`)
    return result.stale ? {} : result
  }

  /** `run(op, ranges)` drops or restores, and resolves to whether it worked. */
  function useRuleChange(session) {
    const [state, setState] = React.useState({})
    async function run(op, ranges) {
      setState({ busy: true })
      let error
      for (const [from, to] of ranges) error ??= (await call(op, { session, from, to })).error
      setState({ error })
      refresh()
      return !error
    }
    return { ...state, run }
  }

  return { refresh, useQuery, useTurns, useRuleChange }
} }) })
