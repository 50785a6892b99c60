// The health check, restarting the daemon, and how to get the command: all that would otherwise need a terminal.
import { useEffect, useState } from 'react'
import { call, isOffline, useTroubles, useWriter, type Result } from './data'
import { Card, Muted, Problem, Small, Warning } from './parts'
import { useStore } from './store'
import { counted, sentenceCase, t } from './words'

interface Report {
  checks: { title: string; ok: boolean; detail: string; fix: string }[]
  command: string
  launchers: string | null
}

export function Restart({ onDone }: { onDone?(): void }) {
  const { write, isBusy, error } = useWriter()
  const restart = () => isBusy || write('restart', {}).then((done) => done && onDone?.())
  return (
    <>
      <Small aria-disabled={isBusy} onClick={restart}>
        {t(isBusy ? 'restarting' : 'restart')}
      </Small>
      <Problem error={error} />
    </>
  )
}

export const Offline = () =>
  useStore(isOffline) && (
    <div className="dshd-line">
      <div className="dshd-offer">
        <Warning>{t('offline')}</Warning>
      </div>
      <Restart />
    </div>
  )

export function Health() {
  const [{ data: report, error, isBusy }, setResult] = useState<Result<Report> & { isBusy?: boolean }>({})
  async function check() {
    setResult((last) => ({ ...last, isBusy: true }))
    setResult(await call<Report>('doctor', {}))
  }
  const causes = useTroubles()
  const [checkedWith, setCheckedWith] = useState(causes)
  useEffect(() => {
    if (causes === checkedWith) return
    setCheckedWith(causes)
    if (report || error) void check()
  }, [causes, checkedWith, report, error])
  const problems = report?.checks.filter(({ ok }) => !ok).length
  return (
    <Card title={t('health')}>
      <div className="dshd-line">
        <Small aria-disabled={isBusy} onClick={() => isBusy || check()}>
          {t(isBusy ? 'checking' : 'check')}
        </Small>
        <Restart onDone={check} />
      </div>
      <Problem error={error} />
      {report ? (
        <p role="status">{problems ? counted('problems', problems) : t('noProblems')}</p>
      ) : (
        <Muted>{t('healthHelp')}</Muted>
      )}
      {report?.checks
        .filter(({ fix }) => fix)
        .map(({ title, detail, fix }) => (
          <Warning key={title + detail}>{t('finding', { title: sentenceCase(title), detail, fix: sentenceCase(fix) })}</Warning>
        ))}
      {report && (
        <>
          <Muted>{t('commandHelp')}</Muted>
          <pre className="dshd-pre">{report.command}</pre>
          {report.launchers && <Muted>{t('pathHelp', { folder: report.launchers })}</Muted>}
        </>
      )}
    </Card>
  )
}
