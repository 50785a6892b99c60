// The cost beside the composer, which moves during a turn and opens the details.
import type { guard } from '../api'
import { useLatest, useQuery, useTurns, useWriter } from '../data'
import { Dialog, openDialog } from '../dialogs'
import { Card, Figures, Muted, Problem, Small, Waiting, Warning } from '../parts'
import { clockTime, dotted, money, share, t } from '../words'
import { LimitFields } from './Limits'

const RUNNING_MS = 1000
const IDLE_MS = 3000
const NEAR_SHARE = 0.8

/** A session has no log before its first message, and then only the day's figures are known. */
function useLimits(session: string, everyMs: number) {
  const own = useQuery('limit', { session }, '', everyMs)
  const isEmpty = own.error?.code === 'unknown-session'
  const others = useQuery('limit', isEmpty ? {} : null)
  return useLatest(isEmpty ? others : own)
}

function levelOf(readings: guard.Reading[]) {
  const highest = Math.max(0, ...readings.map(({ spent, amount }) => spent / amount))
  return highest >= 1 ? 'reached' : highest >= NEAR_SHARE ? 'near' : undefined
}

export function Figure({ sessionId, useSession }: Dsh.SessionProps) {
  const isRunning = useSession((session) => session.running)
  const { data } = useLimits(sessionId, isRunning ? RUNNING_MS : IDLE_MS)
  const outlook = useTurns({ sessionId, useSession }).data?.outlook
  const { write } = useWriter()
  if (!data) return null
  const { currency, heldUntil, unpricedModels } = data
  const level = levelOf(data.readings)
  const own = data.sessionCost || !unpricedModels.length ? money(data.sessionCost, currency) : t('noPrice')
  const hours = data.hasPeakPrices && t(data.isPeak ? 'peak' : 'offPeak')
  return (
    <span className="dshd-look dshd-figure-line">
      <button
        type="button"
        className="dshd-figure"
        data-level={level}
        title={t('figureHelp')}
        onClick={() => openDialog(<Details session={sessionId} />)}
      >
        {dotted(
          own,
          t('todayN', { n: money(data.today, currency) }),
          heldUntil ? t('heldUntil', { time: clockTime(heldUntil) }) : hours,
          !isRunning && outlook?.isCold && !!outlook.nextCost && t('coldNext', { n: money(outlook.nextCost, currency) }),
          data.offline && t('notRunning'),
          level && t(`level.${level}`),
          data.readings.length > 0 && unpricedModels.length > 0 && t('notLimited'),
        )}
      </button>
      {heldUntil && (
        <button
          type="button"
          className="dshd-figure dshd-accent"
          onClick={() => write('later', { session: sessionId, off: true })}
        >
          {t('goOnNow')}
        </button>
      )}
    </span>
  )
}

function Details({ session }: { session: string }) {
  const { data, error } = useLimits(session, IDLE_MS)
  const outlook = useQuery('turns', { session }).data?.outlook
  const { write, error: refusal } = useWriter()
  if (!data)
    return (
      <Dialog title={t('spending')}>
        <Waiting error={error} />
      </Dialog>
    )
  const { currency, heldUntil, sessionCost, subagentsCost } = data
  const isStopped = data.readings.some(({ spent, amount, allowedMore }) => spent >= amount && allowedMore <= 0)
  return (
    <Dialog title={t('spending')}>
      <Figures
        of={[
          ['thisSession', money(sessionCost, currency)],
          subagentsCost > 0 && ['bySubagents', share(subagentsCost, sessionCost, currency)],
          ['today', money(data.today, currency)],
        ]}
      />
      <Problem error={refusal ?? error} />
      {data.offline && <Muted>{t('guardOffline')}</Muted>}
      {outlook?.isCold && <Warning>{outlook.cache}</Warning>}
      {outlook?.compaction && <Muted>{outlook.compaction}</Muted>}
      {isStopped && (
        <div className="dshd-line">
          <span className="dshd-fill dshd-loss">{t('stoppedByLimit')}</span>
          <Small onClick={() => write('allow', { session })}>{t('allowAgain')}</Small>
        </div>
      )}
      {heldUntil ? (
        <div className="dshd-line">
          <span className="dshd-fill">{t('heldHelp', { time: clockTime(heldUntil) })}</span>
          <Small onClick={() => write('later', { session, off: true })}>{t('goOnNow')}</Small>
        </div>
      ) : data.isPeak ? (
        <div className="dshd-line">
          <span className="dshd-fill">{t('peakHelp')}</span>
          <Small onClick={() => write('later', { session })}>{t('waitUntil', { time: clockTime(data.offPeakAt) })}</Small>
        </div>
      ) : (
        data.hasPeakPrices && <Muted>{t('offPeakHelp')}</Muted>
      )}
      <Card title={t('limits')}>
        <LimitFields session={data.sessionId ?? undefined} />
      </Card>
    </Dialog>
  )
}
