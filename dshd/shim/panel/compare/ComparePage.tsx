// The Compare page: two or three answers in aligned columns.
import { Checkbox, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo, useState, type CSSProperties } from 'react'
import type { compare, scalpel } from '../api'
import { confirm } from '../changes/Confirm'
import { stateName } from '../context/rows'
import { useAfterTyping, useLatest, useQuery } from '../data'
import { Muted, Notice, Small, Waiting } from '../parts'
import { rangesOf } from '../ranges'
import { storePerSession, useStore } from '../store'
import { count, dotted, percent, t, turnName, turnsName } from '../words'
import { Rows } from './Rows'
import { Usage } from './Usage'

const OPTION_CHARS = 60
const MANY_OPTIONS = 300
const SIDES = ['left', 'right', 'third'] as const

export const picks = storePerSession<number[]>([])

export function ComparePage({ context: { sessionId: session, turns } }: { context: scalpel.Context }) {
  const chosen = useStore(picks(session))
  const [diffOnly, setDiffOnly] = useState(false)
  const [typed, setTyped] = useState('')
  const search = useAfterTyping(typed)
  const answered = useMemo(() => turns.filter((turn) => turn.hasAnswer && turn.state !== 'running'), [turns])
  const params = { session, answers: chosen.map((turn) => ({ turn, session })), diffOnly, search, oldestFirst: true }
  const { data, error, isStale } = useLatest(
    useQuery('compare', answered.length > 1 ? params : null, String(answered.length), Infinity),
  )
  if (answered.length < 2) return <Notice title={t('needTwo')} help={t('needTwoHelp')} />

  const shown = chosen.length > 1 ? chosen : (data?.answers.map(({ turn }) => turn) ?? [])
  const choose = (numbers: number[]) => picks(session).set(numbers.filter(Boolean))
  /** An answer that another column has changes places with it, so that none is compared with itself. */
  const pick = (side: number, turn: number) =>
    choose(
      Object.assign(
        shown.map((other) => (other === turn ? shown[side] : other)),
        { [side]: turn },
      ),
    )

  return (
    <>
      <div className="dshd-line dshd-pickers">
        {SIDES.map((name, side) => (
          <label key={name} className="dshd-field">
            {t(name)}
            <Picker
              value={shown[side] ?? 0}
              mayBeNone={side === 2 || !shown[side]}
              turns={answered.filter(({ turn }) => shown[side] || !shown.includes(turn))}
              onPick={(turn) => pick(side, turn)}
            />
          </label>
        ))}
        <Small onClick={() => choose([shown[1], shown[0], shown[2]])}>{t('swap')}</Small>
      </div>
      <div className="dshd-line">
        <Input
          type="search"
          value={typed}
          placeholder={t('searchAnswers')}
          aria-label={t('searchAnswers')}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Checkbox checked={diffOnly} label={t('diffOnly')} onChange={setDiffOnly} />
        <span className="dshd-fill" />
        {data && <Muted>{t('differing', { n: data.differentRows, total: data.totalRows })}</Muted>}
      </div>
      {!data || error ? (
        <Waiting error={error} />
      ) : (
        <>
          <div className="dshd-line dshd-legend" role="group" aria-label={t('legend')}>
            <span>
              <mark>{t('legendWords')}</mark>
            </span>
            <span>
              <i className="dshd-whole" />
              {t('legendWhole')}
            </span>
            <span>
              <i className="dshd-reworded" />
              {t('legendReworded')}
            </span>
            <span>
              <i className="dshd-absent" />
              {t('absent')}
            </span>
          </div>
          <div
            className="dshd-diff"
            role="table"
            aria-label={t('compare')}
            aria-busy={isStale}
            style={{ '--columns': data.answers.length } as CSSProperties}
          >
            <div className="dshd-pair dshd-heads" role="row">
              <div role="cell" />
              {data.answers.map((answer, side) => (
                <Head key={side} answer={answer} all={data.answers} turns={turns} isStale={isStale} />
              ))}
            </div>
            <Rows comparison={data} isSearched={search !== ''} />
          </div>
          <Usage answers={data.answers} />
        </>
      )}
    </>
  )
}

interface PickerProps {
  value: number
  mayBeNone: boolean
  turns: scalpel.TurnRow[]
  onPick(turn: number): void
}

/** Thousands of options take most of a second to draw, so those wait until the user comes to the list. */
function Picker({ value, mayBeNone, turns, onPick }: PickerProps) {
  const [isVisited, setVisited] = useState(false)
  const listed = isVisited || turns.length <= MANY_OPTIONS ? turns : turns.filter(({ turn }) => turn === value)
  const visit = () => setVisited(true)
  return (
    <select value={value} onFocus={visit} onPointerDown={visit} onChange={(event) => onPick(Number(event.target.value))}>
      {mayBeNone && <option value={0}>{t('none')}</option>}
      {listed.map(({ turn, prompt }) => (
        <option key={turn} value={turn}>
          {dotted(turnName(turn), prompt.slice(0, OPTION_CHARS))}
        </option>
      ))}
    </select>
  )
}

function Head({
  answer,
  all,
  turns,
  isStale,
}: {
  answer: compare.Answer
  all: compare.Answer[]
  turns: scalpel.TurnRow[]
  isStale: boolean
}) {
  const { sessionId: session, turn, totalTokens, hitRate } = answer
  const own = turns.find((row) => row.turn === turn)
  const others = rangesOf(
    turns.filter((row) => row !== own && row.state === 'sent' && all.some((a) => a.turn === row.turn)).map((row) => row.turn),
  )
  const name = turnsName([[turn, turn]])
  const keep = () => isStale || confirm({ session, change: { op: 'drop', turns: others }, lead: t('keeping', { turn: name }) })
  return (
    <div className="dshd-head" role="columnheader" tabIndex={-1} data-dshd-rest>
      <h3>{dotted(turnName(turn), own && stateName(own))}</h3>
      <Muted>
        {dotted(
          totalTokens !== null && t('tokensN', { n: count(totalTokens) }),
          hitRate !== null && t('hitRateN', { n: percent(hitRate) }),
        )}
      </Muted>
      {own?.state === 'sent' && others.length > 0 && (
        <Small aria-disabled={isStale} onClick={keep}>
          {t('keepAndDrop', { turn: name, others: turnsName(others) })}
        </Small>
      )}
      {own?.state === 'dropped' && (
        <Small onClick={() => confirm({ session, change: { op: 'undrop', turns: [[turn, turn]] } })}>{t('restore')}</Small>
      )}
    </div>
  )
}
