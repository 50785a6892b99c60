// A test plugin: loads the installed shim as a host would that lacks one function, such as `llm.stream`, or service.
export const name = 'test-lacking-host'

export async function apply(ctx, { shim, lacking }) {
  const [service, ...keys] = lacking.split('.')
  const without = (owner, [key, ...rest]) => owner && new Proxy({}, {
    get(_, name) {
      if (name === key) return rest.length ? without(owner[name], rest) : undefined
      return typeof owner[name] === 'function' ? owner[name].bind(owner) : owner[name]
    },
  })
  const host = {
    on: (...args) => ctx.on(...args),
    effect: (...args) => ctx.effect(...args),
    get: (name) => (name !== service ? ctx.get(name) : keys.length ? without(ctx.get(name), keys) : undefined),
    inject(names, start) {
      if (keys.length || !names.includes(service)) ctx.inject(names, (scope) => start(without(scope, [service, ...keys])))
    },
  }
  ;(await import(shim)).apply(host)
}
