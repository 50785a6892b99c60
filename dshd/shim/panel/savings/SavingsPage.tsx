// The Savings page: the ledger, with losses shown as plainly as gains, and what was shortened.
import type { costs, scalpel } from '../api'
import { Bars, tone } from '../Bars'
import { useQuery } from '../data'
import { Card, Label, Muted, Waiting, Warning } from '../parts'
import type { Key } from '../strings'
import { about, counted, money, sign, signed, t, turnName } from '../words'
import { nameOf, showOriginal } from './Original'

const DIRECTIONS = { dedupe: 1, trim: 1, edg: 1, reread: -1, inject: -1, summary: -1, 'follow-up': -1 } as const

export function SavingsPage({ context: { sessionId: session, turns } }: { context: scalpel.Context }) {
  const cause = `${turns.length} ${turns.at(-1)?.ending}`
  const own = useQuery('stats', { session }, cause)
  const all = useQuery('stats', {}, cause)
  const shortened = useQuery('shortened', { session }, cause)
  const preset = useQuery('preset', { session }).data?.preset
  if (!all.data || !own.data || !shortened.data) return <Waiting error={all.error ?? own.error ?? shortened.error} />
  const { results, total, inherited, netByTurn } = shortened.data
  const listed = results.filter((result) => !result.inherited)
  return (
    <>
      {preset === 'off' && <Warning>{t('shorteningOff')}</Warning>}
      <div className="dshd-halves">
        <Ledger
          title="thisSession"
          stats={own.data}
          chart="byTurn"
          points={netByTurn.map(({ turn, net }) => [turnName(turn), net])}
        />
        <Ledger
          title="allSessions"
          stats={all.data}
          chart="byDay"
          points={all.data.byDay.map(({ day, net }) => [day ?? '', net])}
        />
      </div>
      <Muted>{t('estimates')}</Muted>
      <Card title={t('shortened')}>
        {!listed.length && <Muted>{t('noShortened')}</Muted>}
        {total - inherited > listed.length && <Muted>{t('latestOf', { n: listed.length, total: total - inherited })}</Muted>}
        <ul className="dshd-plain">
          {listed.map((result) => (
            <li key={result.messageId}>
              <button type="button" className="dshd-entry dshd-result" onClick={() => showOriginal(session, [result])}>
                <span className="dshd-muted">{turnName(result.turn)}</span>
                <span className="dshd-fill dshd-clip">{nameOf(result)}</span>
                {result.putBackTokens > 0 && <Label>{t('wasPutBack', { n: about(result.putBackTokens) })}</Label>}
                <span className={tone(result.savedTokens - result.putBackTokens)}>
                  {t('savedOf', { n: about(result.savedTokens), total: about(result.originalTokens) })}
                </span>
              </button>
            </li>
          ))}
        </ul>
        {inherited > 0 && <Muted>{counted('inheritedResults', inherited)}</Muted>}
      </Card>
    </>
  )
}

function Ledger({ title, stats, chart, points }: { title: Key; stats: costs.Report; chart: Key; points: [string, number][] }) {
  const { money: amounts, currency, drops } = stats
  const priced = (amount = 0) => sign(amount) + money(amount, currency)
  const rows: [Key, number, number][] = [
    ...Object.entries(DIRECTIONS).map(([name, direction]): [Key, number, number] => [
      `account.${name as keyof typeof DIRECTIONS}`,
      direction * (stats.accounts[name] ?? 0),
      amounts[name],
    ]),
    ['account.carried', stats.carriedTokens, amounts.carried],
    ['account.skipped', stats.skipped.tokens, amounts.skipped],
    ['account.drop', drops.tokens, amounts.drop],
    ['account.cold', -drops.coldTokens, amounts.cold],
    ['account.warm-compaction', 0, amounts['warm-compaction']],
  ]
  const booked = rows.filter(([, tokens, amount]) => tokens || amount)
  return (
    <Card title={t(title)}>
      {!booked.length ? (
        <Muted>{t('nothingBooked')}</Muted>
      ) : (
        <>
          <div>
            <span className={`dshd-big ${tone(amounts.net)}`}>{priced(amounts.net)}</span>{' '}
            {t(amounts.net < 0 ? 'netLost' : 'netSaved')}
            <Muted>{t('besideSpent', { n: money(amounts.spent, currency) })}</Muted>
          </div>
          <table className="dshd-table">
            <thead>
              <tr>
                <td />
                <th>{t('tokens')}</th>
                <th>{t('money')}</th>
              </tr>
            </thead>
            <tbody>
              {booked.map(([name, tokens, amount]) => (
                <tr key={name}>
                  <th scope="row">{t(name)}</th>
                  <td className={tone(tokens)}>{signed(tokens)}</td>
                  <td>{priced(amount)}</td>
                </tr>
              ))}
            </tbody>
          </table>
          {stats.counts['asked-again'] > 0 && <Muted>{t('askedAgain', { n: stats.counts['asked-again'] })}</Muted>}
          {stats.unpricedModels.length > 0 && <Muted>{t('unpriced', { models: stats.unpricedModels.join(', ') })}</Muted>}
          {points.some(([, net]) => net) && <Bars title={t(chart)} points={points} format={signed} classOf={tone} />}
        </>
      )}
    </Card>
  )
}
