// What the chat shows with a turn: the actions on its answer, and its badges.
import type { costs, scalpel } from '../api'
import { confirm } from '../changes/Confirm'
import { stateName } from '../context/rows'
import { useQuery, useTurns } from '../data'
import { Dialog, openDialog } from '../dialogs'
import { Muted } from '../parts'
import { showOriginal } from '../savings/Original'
import { turnToCompare, VIEW } from '../Tab'
import { counted, dotted, t, turnName } from '../words'
import { selectView } from './navigation'
import { Remember } from './Remember'

const ALL = 100_000
const NONE: costs.ShortenedResult[] = []

export function useShortened({ sessionId: session }: Dsh.SessionProps, context?: scalpel.Context) {
  const cause = `${context?.sentTokens} ${context?.turns.length}`
  return useQuery('shortened', context ? { session, limit: ALL } : null, cause, Infinity).data?.results ?? NONE
}

const DropAction = ({ session, turn }: { session: string; turn: number }) => (
  <button
    type="button"
    className="dshd-action"
    aria-label={`${t('drop')}: ${turnName(turn)}`}
    onClick={() => confirm({ session, change: { op: 'drop', turns: [[turn, turn]] } })}
  >
    {t('drop')}
  </button>
)

export function AnswerActions(props: Dsh.SessionProps & { messageId: string }) {
  const { sessionId, messageId, actions, useChat } = props
  const closes = (node: Dsh.ChatNode) => node.kind === 'turn-tail' && node.data.closing?.finalNode.messageId === messageId
  const turn = useChat((chat) => [...chat.nodes.values()].find(closes)?.data.turn)
  const row = useTurns(props).data?.turns.find((other) => other.turn === turn)
  if (turn === undefined) return null

  // The turn goes by a store of our own, as the form of a view's focus differs between hosts.
  const compare = () => {
    turnToCompare(sessionId, turn)
    selectView(actions, VIEW, t('name'))
  }
  const remember = () => openDialog(<Remember session={sessionId} prompt={row?.prompt ?? ''} />)
  return (
    <span className="dshd-actions" tabIndex={-1} data-dshd-rest>
      <button type="button" className="dshd-action" onClick={compare}>
        {t('compare')}
      </button>
      {row?.state === 'sent' && row.hasAnswer && <DropAction session={sessionId} turn={turn} />}
      <button type="button" className="dshd-action" onClick={remember}>
        {t('remember')}
      </button>
    </span>
  )
}

export function Badges(props: Dsh.SessionProps & { turn: { turn: number } }) {
  const {
    sessionId: session,
    turn: { turn },
  } = props
  const context = useTurns(props).data
  const shortened = useShortened(props, context)
    .filter((result) => result.turn === turn)
    .reverse()
  const row = context?.turns.find((other) => other.turn === turn)
  if (!context || !row) return null

  const note = context.notes.find((other) => other.turn === turn)
  const cut = row.state !== 'compacted' && (stateName(row) || (row.itemsPutAway > 0 && counted('itemsPutAway', row.itemsPutAway)))
  const restore = () => confirm({ session, change: { op: 'undrop', turns: [[turn, turn]] } })
  return (
    <div className="dshd-look dshd-badges" tabIndex={-1} data-dshd-rest>
      {cut && row.state !== 'running' && (
        <button type="button" className="dshd-badge" onClick={restore}>
          {dotted(cut, t('restoreBadge'))}
        </button>
      )}
      {shortened.length > 0 && (
        <button type="button" className="dshd-badge" onClick={() => showOriginal(session, shortened)}>
          {counted('resultsShortened', shortened.length)}
        </button>
      )}
      {note && <NoteBadge text={note.text} />}
      {row.state === 'sent' && !row.hasAnswer && <DropAction session={session} turn={turn} />}
    </div>
  )
}

export const NoteBadge = ({ text }: { text: string }) => (
  <button type="button" className="dshd-badge" onClick={() => openDialog(<Note text={text} />)}>
    {t('noteBadge')}
  </button>
)

const Note = ({ text }: { text: string }) => (
  <Dialog title={t('noteBadge')} isWide>
    <Muted>{t('noteHelp')}</Muted>
    <pre className="dshd-pre dshd-transcript" role="region" aria-label={t('noteBadge')} tabIndex={0}>
      {text}
    </pre>
  </Dialog>
)
