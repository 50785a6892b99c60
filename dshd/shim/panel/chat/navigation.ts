// Getting to a tab, and to a turn of any session. DSH offers no call for either, so this leans on its store and its page.
import { useEffect } from 'react'
import { showWords } from '../highlights'
import { Store, useStore } from '../store'

const MORE = '[aria-haspopup=menu]:is([data-conversation-tabs] *, [data-conversation-tabs] ~ *, [data-conversation-tabs] ~ * *)'
const MENU_FRAMES = 30
const LANDING_FRAMES = 300
const SETTLING_FRAMES = 20

interface Destination {
  session: string
  turn: number
  words?: string[]
  onNotShown?(): void // The chat does not show those words, as in a step that is folded away.
}

let host: Dsh.Context | undefined
const destination = new Store<Destination | null>(null)

export const navigateWith = (ctx: Dsh.Context) => void (host = ctx)

async function appearing(find: () => HTMLElement | null | undefined, frames: number) {
  for (let frame = 0; !find() && frame < frames; frame++) await new Promise(requestAnimationFrame)
  return find()
}

/** Newer hosts fold a tab that does not fit, or is not pinned, into a More menu beside the others. */
async function clickTab(label: string) {
  const named = (selector: string) =>
    [...document.querySelectorAll<HTMLElement>(selector)].find((item) => item.textContent.trim() === label)
  const tab = named('[data-conversation-tabs] [role=tab]')
  if (!tab) document.querySelector<HTMLElement>(MORE)?.click()
  ;(tab ?? (await appearing(() => named('[role^=menuitem]'), MENU_FRAMES)))?.click()
}

export function selectView(actions: Dsh.ViewActions | undefined, view: string, label?: string) {
  const select = actions?.setView ?? actions?.openView
  if (select) select(view)
  else if (label) void clickTab(label)
}

export const canOpen = (session: string) =>
  Boolean(host?.get('uiWorkspace') && host.get('sessions')?.list.getSnapshot().byId[session])

export function openTurn(wanted: Destination) {
  destination.set(wanted)
  host?.get('uiWorkspace')?.openSession(wanted.session)
}

/** The chat loads its history in pages, and follows its end until the reader scrolls. */
async function land({ session, turn, words, onNotShown }: Destination, seq: number) {
  const find = () => document.querySelector<HTMLElement>(`[data-chat-turn="${turn}"]:not([hidden], :empty)`)
  await appearing(() => document.querySelector<HTMLElement>('[data-chat-turn]'), LANDING_FRAMES)
  await host?.get('sessions')?.binding(session)?.session.loadThrough(seq)
  await appearing(find, LANDING_FRAMES)
  for (let frame = 0; frame < SETTLING_FRAMES; frame++) {
    find()?.scrollIntoView({ block: 'start', behavior: 'instant' })
    await new Promise(requestAnimationFrame)
  }
  find()?.setAttribute('tabindex', '-1')
  find()?.focus({ preventScroll: true })
  if (words && !showWords([...document.querySelectorAll(`[data-chat-turn="${turn}"]`)], words)) onNotShown?.()
}

export function useArrival({ sessionId, useProjection, actions }: Dsh.SessionProps) {
  const wanted = useStore(destination)
  const turn = wanted?.session === sessionId ? wanted.turn : undefined
  const seq = useProjection('turnOutline')?.find((item) => item.turn === turn)?.seq
  useEffect(() => {
    if (!wanted || seq === undefined) return
    destination.set(null)
    selectView(actions, 'chat')
    void land(wanted, seq)
  }, [wanted, seq, actions])
}
