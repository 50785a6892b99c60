// Judges DSH by what it has. A feature that lacks something is off, and the heartbeat says what it lacks.

const TIMELINE = ['session.id', 'session.seq', 'session.header', 'session events']
const REQUESTS = [...TIMELINE, 'llm/stream', 'message ids', 'turn/start']

// `calls` are the functions of services, which can be checked at once. The others show only when DSH is at work.
const NEEDS = {
  drops: { calls: ['llm.stream', 'sessions.get', 'sessions.flush'], others: REQUESTS },
  'follow-ups': {
    calls: ['agents.get', 'llm.stream', 'sessions.get', 'sessions.flush'],
    others: [...REQUESTS, 'tools/execute', 'inbox.hasPending'],
  },
  shortening: { calls: ['sessions.flush'], others: ['session.id', 'tools/post-execute'] },
  reuse: { calls: ['sessions.flush'], others: ['session.id', 'tools/execute', 'tools/post-execute'] },
  notes: { calls: ['sessions.flush'], others: ['session.id', 'session.header', 'agent/pre-step'] },
  meter: {
    calls: ['tokenMeter.measure', 'tokenMeter.estimateMessage'],
    others: [...TIMELINE, 'session.requestHeader', 'measure'],
  },
  ring: { calls: ['sessionProjections.stateOf', 'tokenMeter.estimateMessage'], others: ['session/event', 'contextPressure'] },
  command: { calls: ['commands.register', 'sessions.flush'], others: ['session.id'] },
  summaries: {
    calls: ['llm.stream', 'sessions.get', 'sessions.flush'],
    others: [...REQUESTS, 'session.requestHeader', 'session.deriveMessages', 'session.toolHistory'],
  },
  mentions: { calls: ['sessionQuery.readSurface', 'sessions.get', 'sessions.flush'], others: ['surface events'] },
  guard: { calls: ['sessions.get', 'sessions.flush'], others: ['session.id', 'llm/stream'] },
  'model costs': { calls: [], others: ['llm/stream'] },
  'web costs': { calls: ['web.search', 'web.fetch'], others: [] },
  panel: { calls: ['connection.fetch.register', 'sessions.get', 'sessions.flush'], others: [] },
}

/** DSH lacks something. That has been noted, so it is no fault to trace. */
export class Lacking extends Error {
  code = 'missing-service'
  fix = 'See `dshd doctor`.'

  constructor(need) {
    super(`This DSH has no working ${need}`)
  }
}

export class Features {
  #ctx
  #trace
  /** For each feature that was added, the call that it is still without. */
  #lackingCall = new Map()
  /** Whether each of the other needs works, as far as that has shown. */
  #works = new Map()
  #reported = ''

  constructor(ctx, trace) {
    this.#ctx = ctx
    this.#trace = trace
  }

  /** `start`, if there is one, runs once DSH offers the feature's services. */
  add(feature, start) {
    const { calls } = NEEDS[feature]
    const serviceOf = (call) => call.split('.')[0]
    this.#noteCall(feature, calls.find((call) => !this.#ctx.get(serviceOf(call))) ?? calls[0])
    this.#ctx.inject([...new Set(calls.map(serviceOf))], (scope) => {
      try {
        const lacking = calls.find((call) => !isFunction(scope, call))
        if (!lacking) start?.(scope)
        this.#noteCall(feature, lacking)
      } catch (error) {
        this.#trace.fault(feature, error)
      }
    })
  }

  /** What keeps the feature off, if anything does. */
  lackOf(feature) {
    return this.#lackingCall.get(feature) ?? NEEDS[feature].others.find((need) => this.#works.get(need) === false)
  }

  found(need, works) {
    if (this.#works.get(need) === works) return
    this.#works.set(need, works)
    this.#report()
  }

  /** DSH has done something that should have shown this need at work. One that has worked before is not in doubt. */
  expected(need) {
    if (!this.#works.has(need)) this.found(need, false)
  }

  /** Listens to one of DSH's hooks, ahead of the other listeners if `isFirst` and if this DSH allows that. */
  listen(scope, hook, listener, { isFirst = false } = {}) {
    for (const options of isFirst ? [[{ prepend: true }], []] : [[]]) {
      try {
        return void scope.on(hook, listener, ...options)
      } catch {
        // A later DSH may refuse the option, or not know the hook.
      }
    }
    this.found(hook, false)
  }

  #noteCall(feature, call) {
    this.#lackingCall.set(feature, call)
    this.#report()
  }

  #report() {
    const lacks = [...this.#lackingCall.keys()].map((feature) => [feature, this.lackOf(feature)])
    const missing = Object.fromEntries(lacks.filter(([, need]) => need))
    if (JSON.stringify(missing) === this.#reported) return
    this.#reported = JSON.stringify(missing)
    this.#trace.update({ missing })
  }
}

/** To read a member that has become a service of its own throws. */
function isFunction(scope, call) {
  try {
    return typeof call.split('.').reduce((owner, key) => owner[key], scope) === 'function'
  } catch {
    return false
  }
}

/** Wraps a method of one of DSH's services for as long as the shim is loaded. Throws if that is not a class's method. */
export function wrapMethod(scope, service, name, wrap) {
  const prototype = Object.getPrototypeOf(service)
  const original = prototype[name]
  if (typeof original !== 'function') throw new Lacking(name)
  prototype[name] = wrap(original)
  scope.effect(() => () => { prototype[name] = original })
}
