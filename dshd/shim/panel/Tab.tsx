// A session's tab: its four pages, and what has to be said above any of them.
import { useEffect, useRef } from 'react'
import { ComparePage, picks } from './compare/ComparePage'
import { ContextPage } from './context/ContextPage'
import { useTurns } from './data'
import { LimitsOffer } from './guard/Limits'
import { Offline } from './Health'
import { Boundary, Broken, Notice, Problem, Tabs, Waiting, Warning } from './parts'
import { SavingsPage } from './savings/SavingsPage'
import { Settings } from './Settings'
import { Store, useStore } from './store'
import { sentenceCase, t } from './words'

export const VIEW = 'dshd'
const FOCUS_AFTER_MS = 100
const PAGES = { context: ContextPage, compare: ComparePage, savings: SavingsPage }
const NAMES = ['context', 'compare', 'savings', 'settings'] as const
const page = new Store<(typeof NAMES)[number]>('context')
const wantsFocus = new Store(false)

export function turnToCompare(session: string, turn: number) {
  picks(session).set([turn])
  page.set('compare')
  wantsFocus.set(true)
}

export function Tab(props: Dsh.ViewProps) {
  const { sessionId, viewRequest, completeViewRequest } = props
  const name = useStore(page)
  const { data, error } = useTurns(props)

  useEffect(() => {
    if (viewRequest?.view !== VIEW) return
    // A view's focus is a string, or on newer hosts an object such as {kind, turn, step}.
    const turn = Number(typeof viewRequest.focus === 'object' ? viewRequest.focus.turn : viewRequest.focus)
    if (turn) turnToCompare(sessionId, turn)
    completeViewRequest()
  }, [sessionId, viewRequest, completeViewRequest])

  const root = useRef<HTMLDivElement>(null)
  const isFocusWanted = useStore(wantsFocus)
  useEffect(() => {
    if (!isFocusWanted) return
    // DSH gives the focus to the composer when the tab changes.
    const timer = setTimeout(() => {
      root.current?.querySelector<HTMLElement>('[role=tab][aria-selected=true]')?.focus()
      wantsFocus.set(false)
    }, FOCUS_AFTER_MS)
    return () => clearTimeout(timer)
  }, [isFocusWanted])

  function body() {
    if (name === 'settings') return <Settings session={sessionId} />
    if (!data)
      return error?.code === 'unknown-session' ? (
        <Notice title={t('contextEmpty')} help={t('contextEmptyHelp')} />
      ) : (
        <Waiting error={error} />
      )
    const Page = PAGES[name]
    const warnings = [
      ...data.warnings.filter((text) => !(data.rulesError && text.includes(data.rulesError.message))),
      ...data.notices,
    ]
    return (
      <>
        <Problem error={error} />
        {!error && <Offline />}
        {data.obstacle && <Warning>{data.obstacle.text}</Warning>}
        {data.rulesError && <Broken file={data.rulesError} />}
        {warnings.map((text) => (
          <Warning key={text}>{sentenceCase(text)}</Warning>
        ))}
        {name === 'context' && <LimitsOffer />}
        <Page context={data} />
      </>
    )
  }

  // The attribute tells DSH that this view leaves room for the composer, which floats over it.
  return (
    <div className="dshd dshd-look" data-conversation-composer-overlay="">
      <div ref={root} className="dshd-page" tabIndex={-1} data-dshd-rest>
        <Tabs label={t('name')} names={NAMES} value={name} onChange={page.set}>
          <Boundary key={`${sessionId} ${name}`} fallback={<Notice help={t('crashed')} />}>
            {body()}
          </Boundary>
        </Tabs>
      </div>
    </div>
  )
}
