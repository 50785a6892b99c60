// Starts each feature once DSH offers what it needs. One that lacks something stays off, and says so.

export class Features {
  #ctx
  #trace
  #missing = {}

  constructor(ctx, trace) {
    this.#ctx = ctx
    this.#trace = trace
  }

  /** @param {string[]} needs The host's functions that the feature calls, such as `llm.stream`. */
  add(feature, needs, start) {
    const services = [...new Set(needs.map((need) => need.split('.')[0]))]
    this.#note(feature, needs.find((need) => !this.#ctx.get(need.split('.')[0])) ?? needs[0])
    this.#ctx.inject(services, (scope) => {
      try {
        const lacking = needs.find((need) => typeof need.split('.').reduce((owner, key) => owner?.[key], scope) !== 'function')
        if (!lacking) start(scope)
        this.#note(feature, lacking)
      } catch (error) {
        this.#trace.fault(feature, error)
      }
    })
  }

  /** Services arrive one by one, so call this once DSH is at work. */
  traceMissing() {
    for (const feature of Object.keys(this.#missing)) this.#trace.fault(feature, { code: 'missing-service' })
  }

  #note(feature, need) {
    if (need) this.#missing[feature] = need
    else delete this.#missing[feature]
    this.#trace.update({ missing: this.#missing })
  }
}
