// The one slot that is there for as long as a session is open, whatever its tab. It does what has no slot of its own.
import { useEffect, useState } from 'react'
import { createPortal } from 'react-dom'
import type { costs } from '../api'
import { refresh, useTurns } from '../data'
import { Small } from '../parts'
import { showOriginal } from '../savings/Original'
import { Store, useStore } from '../store'
import { t } from '../words'
import { useArrival } from './navigation'
import { NoteBadge, useShortened } from './Turn'

const answer = new Store<(Dsh.CommandResult & { session: string }) | null>(null)

/** DSH shows a command's answer in the chat alone, which a new session and another tab do not have. */
export function onCommand(session: string, name: string, result: Dsh.CommandResult) {
  if (name !== 'dshd') return
  answer.set(document.querySelector('[data-slot="conversation.chat.flow"]') ? null : { ...result, session })
  void refresh()
}

export function Dock(props: Dsh.SessionProps) {
  const { sessionId, useSession } = props
  const isRunning = useSession((session) => session.running)
  const context = useTurns(props).data
  const shortened = useShortened(props, context)
  // DSH draws a turn's badges only once it has ended.
  const note =
    isRunning && context?.notes.find(({ turn }) => context.turns.at(-1)?.turn === turn && !context.turns.at(-1)?.ending)
  useArrival(props)
  useEffect(() => answer.set(null), [sessionId, isRunning])
  return (
    <>
      <Answer session={sessionId} />
      {note && (
        <div className="dshd-look dshd-badges dshd-in-dock">
          <NoteBadge text={note.text} />
        </div>
      )}
      <CardBadges session={sessionId} results={shortened} />
    </>
  )
}

function Answer({ session }: { session: string }) {
  const result = useStore(answer)
  useEffect(() => {
    const onKeyDown = ({ key }: KeyboardEvent) => key === 'Escape' && answer.set(null)
    document.addEventListener('keydown', onKeyDown)
    return () => document.removeEventListener('keydown', onKeyDown)
  }, [])
  return (
    result?.session === session && (
      <div className="dshd-look dshd-answer" role="status">
        <pre className={result.kind === 'error' ? 'dshd-loss' : ''} role="region" aria-label="/dshd" tabIndex={0}>
          {result.text}
        </pre>
        <Small onClick={() => answer.set(null)}>{t('close')}</Small>
      </div>
    )
  )
}

/** A tool's card has no slot to add to, so the badge goes into the element around it. */
function CardBadges({ session, results }: { session: string; results: costs.ShortenedResult[] }) {
  const [cards, setCards] = useState<[HTMLElement, costs.ShortenedResult][]>([])
  useEffect(() => {
    // A provider may use a call's id again in a later turn.
    const byCall = new Map(results.map((result) => [`${result.turn} ${result.callId}`, result]))
    let frame = 0
    function look() {
      frame = 0
      const found = [...document.querySelectorAll<HTMLElement>('[data-chat-call-id]')].flatMap((card): typeof cards => {
        const result = byCall.get(`${card.closest<HTMLElement>('[data-chat-turn]')?.dataset.chatTurn} ${card.dataset.chatCallId}`)
        return result ? [[card, result]] : []
      })
      setCards((last) => (last.length === found.length && last.every(([card], at) => card === found[at][0]) ? last : found))
    }
    look()
    const observer = new MutationObserver(() => (frame ||= requestAnimationFrame(look)))
    if (results.length) observer.observe(document.body, { childList: true, subtree: true })
    return () => {
      observer.disconnect()
      cancelAnimationFrame(frame)
    }
  }, [results])
  return cards.map(([card, result]) =>
    createPortal(
      <div className="dshd-look dshd-badges dshd-on-card">
        <button type="button" className="dshd-badge" onClick={() => showOriginal(session, [result])}>
          {t('shortenedBadge')}
        </button>
      </div>,
      card,
      result.messageId,
    ),
  )
}
