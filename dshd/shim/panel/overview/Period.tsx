// Which days the page is about. They are the daemon's days, whatever the browser's time zone.
import { Store, useStore } from '../store'
import { t } from '../words'

const DAY_MS = 86_400_000
const NAMES = ['all', 'today', 'week', 'lastWeek', 'month', 'days7', 'days30', 'range'] as const

interface Choice {
  name: (typeof NAMES)[number]
  since?: string
  until?: string
}

const chosen = new Store<Choice>({ name: 'all' })

export const dayAfter = (day: string, days: number) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10)

/** Nothing until `today` is known, where that is needed. */
export function useDays(today?: string): { since: string | null; until: string | null } | undefined {
  const { name, since, until } = useStore(chosen)
  if (name === 'all') return { since: null, until: null }
  if (name === 'range') {
    const isReversed = since && until && since > until
    return { since: (isReversed ? until : since) || null, until: (isReversed ? since : until) || null }
  }
  if (!today) return undefined
  const monday = dayAfter(today, -((new Date(today).getUTCDay() + 6) % 7))
  if (name === 'lastWeek') return { since: dayAfter(monday, -7), until: dayAfter(monday, -1) }
  const starts = {
    today,
    week: monday,
    month: `${today.slice(0, 8)}01`,
    days7: dayAfter(today, -6),
    days30: dayAfter(today, -29),
  }
  return { since: starts[name], until: today }
}

export function Period() {
  const choice = useStore(chosen)
  return (
    <>
      <select
        value={choice.name}
        aria-label={t('period')}
        onChange={(event) => chosen.set({ ...choice, name: event.target.value as Choice['name'] })}
      >
        {NAMES.map((name) => (
          <option key={name} value={name}>
            {t(`period.${name}`)}
          </option>
        ))}
      </select>
      {choice.name === 'range' &&
        (['since', 'until'] as const).map((end) => (
          <input
            key={end}
            type="date"
            max="9999-12-31"
            value={choice[end] ?? ''}
            aria-label={t(end)}
            onChange={(event) => chosen.set({ ...choice, [end]: event.target.value })}
          />
        ))}
    </>
  )
}
