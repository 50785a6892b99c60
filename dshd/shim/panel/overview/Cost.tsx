// What all sessions cost.
import { useEffect, useState } from 'react'
import type { costs } from '../api'
import { Bars } from '../Bars'
import { shortId } from '../changes/change'
import { useQuery } from '../data'
import { openDialog } from '../dialogs'
import { LeftOut } from '../LeftOut'
import { Figures, Muted, Notice, Problem, Small, Tabs, Waiting, Warning } from '../parts'
import { Store, useStore } from '../store'
import { compact, count, dotted, money, percent, sentenceCase, share, t } from '../words'
import { Advice } from './Advice'
import { Explanation } from './Explanation'
import { dayAfter, Period, useDays } from './Period'

const GROUPS = ['day', 'project', 'model', 'session'] as const
const MAX_DAYS_DRAWN = 92
const REFRESH_MS = 15_000
const ROWS_A_PAGE = 30

const grouping = new Store<(typeof GROUPS)[number]>('day')
const daemonsDay = new Store<string | undefined>(undefined)

type Days = NonNullable<ReturnType<typeof useDays>>

export function Cost() {
  const days = useDays(useStore(daemonsDay))
  const { data, error } = useQuery('cost', { by: 'day', ...days }, '', REFRESH_MS)
  useEffect(() => data && daemonsDay.set(data.today), [data])
  const isEmpty = data && days && !data.rows.length && !days.since && !days.until
  return (
    <>
      <div className="dshd-line">
        <h3 className="dshd-fill">{t('cost')}</h3>
        <Period />
      </div>
      {!data || !days ? (
        <Waiting error={error} />
      ) : isEmpty ? (
        <Notice title={t('costEmpty')} help={t('costEmptyHelp')} />
      ) : (
        <>
          <Problem error={error} />
          <Report data={data} days={days} />
        </>
      )}
    </>
  )
}

function Report({ data, days }: { data: costs.CostReport; days: Days }) {
  const by = useStore(grouping)
  const grouped = useQuery('cost', { by, ...days }, '', REFRESH_MS)
  const { total, currency } = data
  const points = everyDay(data, days)
  return (
    <>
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
      {points.length > 1 && (
        <Bars title={t('costByDay')} points={points} format={(cost) => money(cost, currency)} classOf={() => 'dshd-accent'} />
      )}
      {!!total.cost && <Advice {...days} />}
      <Tabs label={t('groupBy')} names={GROUPS} value={by} onChange={grouping.set}>
        {grouped.data ? <Table key={by} report={grouped.data} /> : <Waiting error={grouped.error} />}
      </Tabs>
      <Muted>{t(data.priceLists.others ? 'priceLists' : 'priceList', data.priceLists)}</Muted>
    </>
  )
}

/** With the days on which nothing was spent, so that the axis is time. */
function everyDay({ rows, today }: costs.CostReport, { since, until }: Days) {
  if (!rows.length) return []
  const byDay = new Map(rows.map(({ key, cost }) => [key, cost ?? 0]))
  const [first, last] = [since ?? rows[0].key, until && until <= today ? until : rows.at(-1)!.key]
  const days = Array.from({ length: MAX_DAYS_DRAWN }, (_, at) => dayAfter(last, at + 1 - MAX_DAYS_DRAWN))
  return days.filter((day) => day >= first).map((day): [string, number] => [day, byDay.get(day) ?? 0])
}

function SessionName({ row }: { row: costs.Row }) {
  const name = row.title ?? shortId(row.key)
  const project = row.cwd?.split(/[\\/]/).findLast(Boolean)
  return (
    <>
      {row.isDeleted ? (
        name
      ) : (
        <button type="button" className="dshd-link" onClick={() => openDialog(<Explanation row={row} name={name} />)}>
          {name}
        </button>
      )}
      <div className="dshd-muted" title={row.cwd ?? undefined}>
        {dotted(project, row.lastDay, row.isDeleted && t('deleted'))}
      </div>
    </>
  )
}

function Table({ report: { by, rows, currency } }: { report: costs.CostReport }) {
  const [limit, setLimit] = useState(ROWS_A_PAGE)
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
              <th scope="row">{by === 'session' && row.key ? <SessionName row={row} /> : row.key || t('unknown')}</th>
              <td>{count(row.requests)}</td>
              <td>{compact(Object.values(row.usage).reduce((sum, tokens) => sum + tokens, 0))}</td>
              <td>{percent(row.hitRate)}</td>
              {hasSubagents && <td>{percent(row.subagents && row.cost ? row.subagents / row.cost : null)}</td>}
              <td title={row.unpricedModels.join(', ') || undefined}>
                {money(row.cost, currency)}
                {row.cost !== null && row.unpricedModels.length > 0 && ' *'}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.some((row) => row.cost !== null && row.unpricedModels.length) && <Muted>{t('starred')}</Muted>}
      {rows.length > limit && (
        <div>
          <Small onClick={() => setLimit(limit + ROWS_A_PAGE)}>{t('showMore')}</Small>
        </div>
      )}
    </>
  )
}
