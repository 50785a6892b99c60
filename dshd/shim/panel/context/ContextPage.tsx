// The Context page: what the next request holds, and the ways to make it smaller.
import type { scalpel } from '../api'
import { putBackWarning } from '../changes/change'
import { useQuery } from '../data'
import { LeftOut } from '../LeftOut'
import { Figures, Muted, Notice, Problem, Warning } from '../parts'
import { storePerSession, useStore } from '../store'
import { about, count, dotted, money, percent, share, t } from '../words'
import { Chart } from './Chart'
import { Cuts } from './Cuts'
import { Offers } from './Offers'
import { Room } from './Room'
import { NOTHING } from './rows'
import { Standing } from './Standing'
import { TurnTable } from './TurnTable'

const NO_ITEMS: scalpel.ItemRow[] = []
const RUNNING_MS = 10_000 // `explain` reads the whole log.
const selections = storePerSession(NOTHING)

export function ContextPage({ context }: { context: scalpel.Context }) {
  const { sessionId: session, turns, putBack, outlook } = context
  const store = selections(session)
  const selection = useStore(store)
  const last = turns.at(-1)
  const items = useQuery('items', { session }, `${context.sentTokens} ${last?.ending}`, Infinity).data?.items ?? NO_ITEMS
  const requests = `${last?.turn} ${last?.ending} ${last?.ending ? '' : Math.floor(Date.now() / RUNNING_MS)}`
  const { data: explanation, error } = useQuery('explain', { session }, requests, Infinity)
  if (!last) return <Notice title={t('contextEmpty')} help={t('contextEmptyHelp')} />

  const dropped = turns.reduce((sum, turn) => sum + (turn.state === 'dropped' ? turn.tokens : 0), 0)
  const colds = explanation?.requests.filter(({ cold }) => cold).length ?? 0
  return (
    <>
      <Figures
        of={[
          ['nextRequest', about(context.sentTokens)],
          !!outlook.compactsAt && [
            'compactsAt',
            dotted(about(outlook.compactsAt), percent(context.sentTokens / outlook.compactsAt)),
          ],
          dropped > 0 && ['droppedTokens', about(dropped)],
          putBack.tokens > 0 && ['putBackTokens', about(putBack.tokens)],
          !!explanation?.requests.length && ['spent', money(explanation.cost, explanation.currency)],
          !!explanation?.subagentsCost && [
            'bySubagents',
            share(explanation.subagentsCost, explanation.cost, explanation.currency),
          ],
          colds > 0 && ['coldRequests', count(colds)],
        ]}
      />
      {outlook.isCold && last.ending && <Warning>{outlook.cache}</Warning>}
      {explanation && <LeftOut {...explanation} />}
      {putBack.tokens > 0 && <Warning>{putBackWarning(putBack)}</Warning>}
      {explanation?.requests.length ? (
        <Chart {...explanation} />
      ) : (
        <div className="dshd-picture">
          {error ? <Problem error={error} /> : <Muted>{t(explanation ? 'noRequests' : 'loading')}</Muted>}
        </div>
      )}
      <div className="dshd-split">
        <div className="dshd-turns" tabIndex={-1} data-dshd-rest>
          <TurnTable turns={turns} items={items} selection={selection} onSelect={store.set} />
          <Offers context={context} items={items} selection={selection} onClear={() => store.set(NOTHING)} />
        </div>
        <div className="dshd-stack">
          <Cuts context={context} />
          <Room session={session} />
          <Standing context={context} />
        </div>
      </div>
    </>
  )
}
