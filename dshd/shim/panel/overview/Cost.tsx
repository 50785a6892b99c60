// What all sessions cost.
import { useState } from 'react'
import type { costs } from '../api'
import { Bars } from '../Bars'
import { shortId } from '../changes/change'
import { useLatest, useQuery } from '../data'
import { LeftOut } from '../LeftOut'
import { Figures, Muted, Notice, Small, Tabs, Waiting, Warning } from '../parts'
import { compact, count, dotted, money, percent, sentenceCase, share, t } from '../words'
import { Advice } from './Advice'

const GROUPS = ['day', 'project', 'model', 'session'] as const
const PERIODS = [7, 30, 0] as const
const DAY_MS = 86_400_000
const REFRESH_MS = 15_000
const ROWS_A_PAGE = 30

/** In the browser's time zone, as the daemon on the same machine counts days. */
const dayAt = (ms: number) => new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 10)

export function Cost() {
  const [by, setBy] = useState<(typeof GROUPS)[number]>('day')
  const [days, setDays] = useState(0)
  const since = days ? dayAt(Date.now() - (days - 1) * DAY_MS) : null
  const { data, error } = useLatest(useQuery('cost', { by, since }, '', REFRESH_MS))
  if (!data) return <Waiting error={error} />
  if (!data.rows.length && !days) return <Notice title={t('costEmpty')} help={t('costEmptyHelp')} />

  const { total, currency } = data
  return (
    <>
      <div className="dshd-line">
        <h3 className="dshd-fill">{t('cost')}</h3>
        <select value={days} aria-label={t('period')} onChange={(event) => setDays(Number(event.target.value))}>
          {PERIODS.map((n) => (
            <option key={n} value={n}>
              {n ? t('lastDays', { n }) : t('allTime')}
            </option>
          ))}
        </select>
      </div>
      <Figures
        of={[
          ['spent', money(total.cost, currency)],
          ['requests', count(total.requests)],
          ['hitRate', percent(total.hitRate)],
          total.subagents > 0 && ['bySubagents', share(total.subagents, total.cost, currency)],
          !!total.peakAdded && ['peakAdded', money(total.peakAdded, currency)],
        ]}
      />
      {total.split && (
        <Muted>
          {t('split', {
            hits: money(total.split.cacheHit, currency),
            misses: money(total.split.cacheMiss, currency),
            output: money(total.split.output, currency),
          })}
        </Muted>
      )}
      {data.warnings.map((warning) => (
        <Warning key={warning}>{sentenceCase(warning)}</Warning>
      ))}
      <LeftOut {...total} currency={currency} withoutUsage={data.withoutUsage} />
      {!!total.cost && <Advice since={since} />}
      <Tabs label={t('groupBy')} names={GROUPS} value={by} onChange={setBy}>
        {data.by === 'day' && data.rows.length > 1 && (
          <Bars
            title={t('costByDay')}
            points={everyDay(data.rows)}
            format={(cost) => money(cost, currency)}
            classOf={() => 'dshd-accent'}
          />
        )}
        <Table key={data.by} report={data} />
      </Tabs>
      <Muted>{t(data.priceLists.others ? 'priceLists' : 'priceList', data.priceLists)}</Muted>
    </>
  )
}

/** With the days on which nothing was spent, so that the axis is time. */
function everyDay(rows: costs.Row[]) {
  const byDay = new Map(rows.map(({ key, cost }) => [key, cost ?? 0]))
  const first = Date.parse(rows[0].key)
  return Array.from({ length: (Date.parse(rows.at(-1)!.key) - first) / DAY_MS + 1 }, (_, at): [string, number] => {
    const day = new Date(first + at * DAY_MS).toISOString().slice(0, 10)
    return [day, byDay.get(day) ?? 0]
  })
}

function Table({ report: { by, rows, currency } }: { report: costs.CostReport }) {
  const [limit, setLimit] = useState(ROWS_A_PAGE)
  const nameOf = (row: costs.Row) =>
    by === 'session' && row.key
      ? dotted(`${shortId(row.key)} ${row.title ?? row.cwd ?? ''}`, row.isDeleted && t('deleted'))
      : row.key || t('unknown')
  const hasSubagents = rows.some((row) => row.subagents)
  return (
    <>
      <table className="dshd-table dshd-costs">
        <thead>
          <tr>
            <th>{t(by === 'week' ? 'day' : by)}</th>
            <th>{t('requests')}</th>
            <th>{t('tokens')}</th>
            <th>{t('hitRate')}</th>
            {hasSubagents && <th>{t('bySubagents')}</th>}
            <th>{t('cost')}</th>
          </tr>
        </thead>
        <tbody>
          {(by === 'day' ? rows.toReversed() : rows).slice(0, limit).map((row) => (
            <tr key={row.key}>
              <th scope="row">{nameOf(row)}</th>
              <td>{count(row.requests)}</td>
              <td>{compact(Object.values(row.usage).reduce((sum, tokens) => sum + tokens, 0))}</td>
              <td>{percent(row.hitRate)}</td>
              {hasSubagents && <td>{percent(row.subagents && row.cost ? row.subagents / row.cost : null)}</td>}
              <td>{money(row.cost, currency)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <div>
          <Small onClick={() => setLimit(limit + ROWS_A_PAGE)}>{t('showMore')}</Small>
        </div>
      )}
    </>
  )
}
