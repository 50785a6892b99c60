// The step before every change of a rule: exactly what it will do, and what that costs.
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import type { scalpel } from '../api'
import { call, useAfterTyping, useLatest, useQuery, useWriter, type Failure } from '../data'
import { closeDialog, Dialog, openDialog } from '../dialogs'
import { Figures, Muted, Problem, Small, Warning } from '../parts'
import { isIn, type Range } from '../ranges'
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

function Confirm({ session, change: asked, lead, onDone }: Asked) {
  const [typed, setTyped] = useState<string>()
  const summary = useAfterTyping(typed)
  const change = asked.op === 'drop' && summary !== undefined ? { ...asked, summary } : asked
  const { data: preview, error, isStale } = useLatest(usePreview(session, change))
  const { isVoid, review } = useReview(JSON.stringify(change), isStale ? undefined : preview?.key)
  const writer = useWriter()
  const [said, setSaid] = useState('')

  const refusal = preview && !said && !writer.isBusy ? preview.outcome?.text : ''
  const isReady = preview && !(error || refusal || isVoid || isStale || typed !== summary || writer.isBusy || said)

  async function apply() {
    if (!isReady) return
    const { op, ...params } = change
    const written = await writer.write(op, { session, ...params, expect: preview.key })
    if (!written) return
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
      <Button variant="primary" aria-disabled={!isReady} data-modal-autofocus onClick={apply}>
        {t(verbOf(change))}
      </Button>
    </>
  )
  return (
    <Dialog title={titleOf(change, preview)} footer={footer}>
      {lead && !showsVoid && <p>{lead}</p>}
      {preview && <Prompts session={session} turns={preview.added.dropTurns.length ? preview.added.dropTurns : preview.turns} />}
      {asked.op === 'drop' && asked.summary !== undefined && preview && (
        <SummaryField session={session} turns={asked.turns} text={typed ?? preview.summary ?? ''} onChange={setTyped} />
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
  text,
  onChange,
}: {
  session: string
  turns?: Range[]
  text: string
  onChange(text: string): void
}) {
  const [state, setState] = useState<{ isBusy?: boolean; error?: Failure }>({})
  async function askTheModel() {
    if (state.isBusy) return
    setState({ isBusy: true })
    const { data, error } = await call<{ text: string }>('summarize', { session, turns })
    setState({ error })
    if (data) onChange(data.text)
  }
  return (
    <>
      <label className="dshd-field">
        {t('summaryField')}
        <textarea rows={7} value={text} onChange={(event) => onChange(event.target.value)} />
      </label>
      <div className="dshd-line">
        <Small aria-disabled={state.isBusy} onClick={askTheModel}>
          {t(state.isBusy ? 'modelWrites' : 'askModel')}
        </Small>
        <Muted>{t('askModelHelp')}</Muted>
      </div>
      <Problem error={state.error} />
    </>
  )
}
