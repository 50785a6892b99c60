// What every request carries, part by part, and the text of each.
import type { scalpel } from '../api'
import { useQuery } from '../data'
import { Dialog, openDialog } from '../dialogs'
import { Card, Muted, Waiting } from '../parts'
import { about, count, dotted, money, t } from '../words'

const nameOf = ({ kind, name }: scalpel.StandingRow) => t(`standing.${kind}`, { name })
const canBeCalled = ({ kind }: scalpel.StandingRow) => kind !== 'system' && kind !== 'instructions'

export const Standing = ({ context: { sessionId, standing, currency } }: { context: scalpel.Context }) =>
  standing.length > 0 && (
    <Card title={t('standing')}>
      <ul className="dshd-plain dshd-cuts dshd-standing">
        {standing.map((row) => (
          <li key={`${row.kind} ${row.name}`}>
            <button
              type="button"
              className="dshd-entry dshd-hit"
              onClick={() => openDialog(<Text session={sessionId} row={row} />)}
            >
              <span>{nameOf(row)}</span>
              <span className="dshd-muted">
                {dotted(
                  t('tokensN', { n: about(row.tokens) }),
                  canBeCalled(row) && (row.calls ? t('callsN', { n: count(row.calls) }) : t('neverCalled')),
                  row.cost !== null && money(row.cost, currency),
                )}
              </span>
            </button>
          </li>
        ))}
      </ul>
    </Card>
  )

function Text({ session, row }: { session: string; row: scalpel.StandingRow }) {
  const { data, error } = useQuery('standing', { session, kind: row.kind, name: row.name }, '', Infinity)
  return (
    <Dialog title={nameOf(row)} isWide>
      {!data ? (
        <Waiting error={error} />
      ) : data.text ? (
        <pre className="dshd-pre dshd-transcript" role="region" aria-label={nameOf(row)} tabIndex={0}>
          {data.text}
        </pre>
      ) : (
        <Muted>{t('noLongerSent')}</Muted>
      )}
    </Dialog>
  )
}
