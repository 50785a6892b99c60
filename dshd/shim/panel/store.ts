// State that outlives its component, as DSH unmounts a tab that is not selected.
import { useSyncExternalStore } from 'react'

export class Store<T> {
  #listeners = new Set<() => void>()
  #value: T

  constructor(value: T) {
    this.#value = value
  }

  get = () => this.#value

  set = (value: T) => {
    this.#value = value
    this.#listeners.forEach((listener) => listener())
  }

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  get isWatched() {
    return this.#listeners.size > 0
  }
}

export const useStore = <T>(store: Store<T>) => useSyncExternalStore(store.subscribe, store.get)

export function storePerSession<T>(initial: T) {
  const stores = new Map<string, Store<T>>()
  return (session: string) => stores.get(session) ?? stores.set(session, new Store(initial)).get(session)!
}
