// What would have lowered the bill of a period.
import { useQuery } from '../data'
import { Card, Muted, Problem } from '../parts'
import { count, money, percent, t } from '../words'

const WAIT_MS = 2000
const REFRESH_MS = 15_000

/** What the daemon puts between backticks is a command or a setting. */
const WithCode = ({ text }: { text: string }) =>
  text.split('`').map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece))

export function Advice({ since, until }: { since: string | null; until: string | null }) {
  const { data, error } = useQuery('advise', { since, until, waitMs: WAIT_MS }, '', REFRESH_MS)
  return (
    <Card title={t('advice')}>
      <Problem error={error} />
      {!data && !error && <Muted>{t('loading')}</Muted>}
      {!!data?.pending && <Muted>{t('advicePending', { n: count(data.pending) })}</Muted>}
      {data && !data.pending && !data.advice.length && <Muted>{t('noAdvice')}</Muted>}
      <ol className="dshd-plain dshd-stack dshd-advice">
        {data?.advice.map(({ text, saving, atStake, share, evidence, action }) => (
          <li key={text}>
            <b className={saving ? 'dshd-gain' : undefined}>
              {t(saving ? 'toSave' : 'wasSpent', { n: money(atStake, data.currency), share: percent(share) })}
            </b>
            <div className="dshd-muted">
              <WithCode text={evidence} />
            </div>
            <WithCode text={action} />
          </li>
        ))}
      </ol>
    </Card>
  )
}
