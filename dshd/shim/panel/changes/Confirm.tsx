// The step before every change of a rule: exactly what it will do, and what that costs.
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, useState } from 'react'
import type { scalpel } from '../api'
import { call, useAfterTyping, useLatest, useQuery, useWriter, type Failure } from '../data'
import { closeDialog, Dialog, openDialog } from '../dialogs'
import { Figures, Muted, Problem, Small, Warning } from '../parts'
import { isIn, type Range } from '../ranges'
import { storePerSession, useStore, type Store } from '../store'
import { about, counted, dotted, money, sentenceCase, t, turnName } from '../words'
import { titleOf, usePreview, verbOf, type Change } from './change'

const TURNS_LISTED = 4

interface Asked {
  session: string
  change: Change
  lead?: string
  onDone?(): void
}

export const confirm = (asked: Asked) => openDialog(<Confirm key={JSON.stringify(asked)} {...asked} />)

/** A summary that is being written. It outlives its dialog, which a stray key or click can close. */
interface Draft {
  text?: string
  isWriting?: boolean
  error?: Failure
}

const drafts = storePerSession<Draft>({})

function Confirm({ session, change: asked, lead, onDone }: Asked) {
  const draft = drafts(JSON.stringify([session, asked]))
  const { text: typed, isWriting } = useStore(draft)
  const summary = useAfterTyping(typed)
  const isEmpty = typed?.trim() === ''
  const change = asked.op === 'drop' && summary?.trim() ? { ...asked, summary } : asked
  const { data: preview, error, isStale } = useLatest(usePreview(session, change))
  const { isVoid, review } = useReview(JSON.stringify(change), isStale ? undefined : preview?.key)
  const writer = useWriter()
  const [said, setSaid] = useState('')

  const refusal = preview && !said && !writer.isBusy ? preview.outcome?.text : ''
  const canApply = preview && !(error || isEmpty || isWriting || isVoid || writer.isBusy || said)
  const isCatchingUp = typed !== undefined && (isStale || typed !== summary)
  const isReady = canApply && !(refusal || isStale || isCatchingUp)
  // A click straight after typing waits for the preview of that very text.
  const confirmedText = useRef<string>()
  useEffect(() => {
    if (confirmedText.current === undefined || isCatchingUp) return
    const isSameText = confirmedText.current === typed
    confirmedText.current = undefined
    if (isSameText) void apply()
  })

  async function apply() {
    if (canApply && isCatchingUp) confirmedText.current = typed
    if (!isReady) return
    const { op, ...params } = change
    const written = await writer.write(op, { session, ...params, expect: preview.key })
    if (!written) return
    draft.set({})
    onDone?.()
    if (written.said) setSaid(written.said)
    else closeDialog()
  }

  if (said)
    return (
      <Dialog title={t('done')} footer={<Button onClick={closeDialog}>{t('close')}</Button>}>
        <Warning>{said}</Warning>
      </Dialog>
    )
  const showsVoid = isVoid && !writer.isBusy
  // `aria-disabled`, as a button that is really disabled loses the focus.
  const footer = (
    <>
      <Button variant="outline" onClick={closeDialog}>
        {t('cancel')}
      </Button>
      <Button variant="primary" aria-disabled={!isReady && !(canApply && isCatchingUp)} data-modal-autofocus onClick={apply}>
        {t(verbOf(change))}
      </Button>
    </>
  )
  return (
    <Dialog title={titleOf(change, preview)} footer={footer}>
      {lead && !showsVoid && <p>{lead}</p>}
      {preview && <Prompts session={session} turns={preview.added.dropTurns.length ? preview.added.dropTurns : preview.turns} />}
      {'items' in asked && asked.items && <Items session={session} ids={asked.items} />}
      {asked.op === 'drop' && asked.summary !== undefined && preview && (
        <SummaryField session={session} turns={asked.turns} draft={draft} digest={preview.summary ?? ''} />
      )}
      <div className="dshd-stack" aria-live="polite">
        {showsVoid && (
          <>
            <Warning>{t('void')}</Warning>
            {!lead && (
              <div>
                <Small onClick={review}>{t('review')}</Small>
              </div>
            )}
          </>
        )}
        {!preview && !error && <Muted>{t('loading')}</Muted>}
        {preview && !showsVoid && !error && (refusal ? <p>{refusal}</p> : <Effect change={change} preview={preview} />)}
      </div>
      <Problem error={error ?? (showsVoid ? undefined : writer.error)} />
    </Dialog>
  )
}

/** What the user was first shown for a change is what they confirm. A later preview with another key voids it. */
function useReview(change: string, key: string | undefined) {
  const [seen, setSeen] = useState<{ change: string; key: string }>()
  useEffect(() => setSeen((last) => (key && last?.change !== change ? { change, key } : last)), [change, key])
  return { isVoid: Boolean(key && seen?.change === change && seen.key !== key), review: () => key && setSeen({ change, key }) }
}

function Prompts({ session, turns }: { session: string; turns: Range[] }) {
  const rows = useQuery('turns', { session }, 'false').data?.turns.filter(({ turn }) => isIn(turns, turn)) ?? []
  return (
    rows.length > 0 && (
      <ul className="dshd-plain dshd-muted">
        {rows.slice(0, TURNS_LISTED).map(({ turn, prompt }) => (
          <li key={turn} className="dshd-clip">
            {dotted(turnName(turn), prompt)}
          </li>
        ))}
        {rows.length > TURNS_LISTED && <li>{t('andMore', { n: rows.length - TURNS_LISTED })}</li>}
      </ul>
    )
  )
}

function Items({ session, ids }: { session: string; ids: string[] }) {
  const rows = useQuery('items', { session }, 'named', Infinity).data?.items.filter(({ id }) => ids.includes(id)) ?? []
  return (
    <ul className="dshd-plain dshd-muted">
      {rows.slice(0, TURNS_LISTED).map(({ id, turn, kind, tool, label }) => (
        <li key={id} className="dshd-clip">
          {dotted(turnName(turn), `${t(`item.${kind}`, { tool })} ${label}`)}
        </li>
      ))}
      {rows.length > TURNS_LISTED && <li>{t('andMore', { n: rows.length - TURNS_LISTED })}</li>}
    </ul>
  )
}

function Effect({ change, preview }: { change: Change; preview: scalpel.Preview }) {
  const { tokensBefore, tokensAfter, coldTokens, coldCost, paybackRequests } = preview
  const isPin = change.op === 'pin' || change.op === 'unpin'
  const price = coldTokens ? dotted(about(coldTokens), coldCost && money(coldCost, preview.currency)) : t('nothing')
  const cold = preview.isCold ? t('coldAnyway') : price
  return (
    <>
      {!isPin && (
        <Figures
          of={[
            ['nextRequest', `${about(tokensBefore)} → ${about(tokensAfter)}`],
            ['goesCold', cold],
            paybackRequests !== null && ['payback', paybackRequests ? counted('aboutRequests', paybackRequests) : t('atOnce')],
          ]}
        />
      )}
      {[...preview.warnings.map(sentenceCase), ...(preview.notices ?? []).map(({ text }) => text)].map((warning) => (
        <Warning key={warning}>{warning}</Warning>
      ))}
      {change.op !== 'undrop' && <Muted>{t(isPin ? 'pinHelp' : 'undoHelp')}</Muted>}
    </>
  )
}

function SummaryField({
  session,
  turns,
  draft,
  digest,
}: {
  session: string
  turns?: Range[]
  draft: Store<Draft>
  digest: string
}) {
  const { text, isWriting, error } = useStore(draft)
  async function askTheModel() {
    if (isWriting) return
    draft.set({ text, isWriting: true })
    const written = await call<{ text: string }>('summarize', { session, turns })
    draft.set({ text: written.data?.text ?? text, error: written.error })
  }
  return (
    <>
      <label className="dshd-field">
        {t('summaryField')}
        <textarea
          rows={7}
          value={text ?? digest}
          readOnly={isWriting}
          onChange={(event) => draft.set({ text: event.target.value })}
        />
      </label>
      {text?.trim() === '' && <Muted>{t('emptySummary')}</Muted>}
      <div className="dshd-line">
        <Small aria-disabled={isWriting} onClick={askTheModel}>
          {t(isWriting ? 'modelWrites' : 'askModel')}
        </Small>
        {text !== undefined && !isWriting && <Small onClick={() => draft.set({})}>{t('startOver')}</Small>}
        <Muted>{t('askModelHelp')}</Muted>
      </div>
      <Problem error={error} />
    </>
  )
}
