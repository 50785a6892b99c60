// A test plugin: loads the installed shim as a host would that lacks some things, or has changed them.
//
//   llm, llm.stream       a service, or one of its functions
//   session.eventAt       a member of every session
//   hook llm/stream       a hook that is never called; with `refused` after it, one that cannot be listened to
//   prepend ignored       or `prepend refused`
//   event turn/start      an event that has another name
//   message ids           requests whose messages have none
export const name = 'test-lacking-host'

export async function apply(ctx, { shim, lacking }) {
  const lacks = (thing) => lacking.includes(thing)
  const shimFolder = new URL('.', shim).href

  const without = (owner, path) => owner && new Proxy({}, {
    getPrototypeOf: () => Object.getPrototypeOf(owner),
    get(_, key) {
      const inner = `${path}.${String(key)}`
      if (lacks(inner)) return undefined
      if (lacking.some((thing) => thing.startsWith(`${inner}.`))) return without(owner[key], inner)
      return typeof owner[key] === 'function' ? owner[key].bind(owner) : owner[key]
    },
  })
  function service(key, read) {
    if (lacks(key)) return undefined
    return lacking.some((thing) => thing.startsWith(`${key}.`)) ? without(read(), key) : read()
  }

  function changed(hook, listener) {
    if (hook === 'session/event') {
      return (session, event) => listener(session, lacks(`event ${event.type}`) ? { ...event, type: 'renamed' } : event)
    }
    if (hook === 'llm/stream' && lacks('message ids')) {
      return (request, next) => listener({ ...request, messages: request.messages.map((message) => ({ ...message, id: undefined })) }, next)
    }
    return listener
  }

  const hostOver = (scope) => new Proxy({
    effect: (...args) => scope.effect(...args),
    get: (key) => service(key, () => scope.get(key)),
    inject: (names, start) => names.some(lacks) || scope.inject(names, (inner) => start(hostOver(inner))),
    on(hook, listener, options) {
      if (lacks(`hook ${hook} refused`) || (options && lacks('prepend refused'))) throw new TypeError('not on this host')
      if (!lacks(`hook ${hook}`)) scope.on(hook, changed(hook, listener), lacks('prepend ignored') ? undefined : options)
    },
  }, { get: (own, key) => own[key] ?? service(key, () => scope[key]) })

  // DSH itself still needs these members, so they are gone only for callers in the shim.
  const members = lacking.filter((thing) => thing.startsWith('session.')).map((thing) => thing.split('.')[1])
  ctx.on('session/created', (session) => {
    const prototype = Object.getPrototypeOf(session)
    for (const member of members.splice(0)) {
      const { get, value } = Object.getOwnPropertyDescriptor(prototype, member)
      Object.defineProperty(prototype, member, {
        get() {
          const isForShim = new Error().stack.split('\n')[2].includes(shimFolder)
          return isForShim ? undefined : value ?? get.call(this)
        },
      })
    }
  })
  ;(await import(shim)).apply(hostOver(ctx))
}
