// The three spending limits: their fields, and the offer of them on first use.
import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState, type FormEvent } from 'react'
import type { guard } from '../api'
import { useQuery, useWriter } from '../data'
import { Dialog, openDialog } from '../dialogs'
import { Card, Muted, Problem, Small, Waiting, Warning } from '../parts'
import { amountOf, money, sentenceCase, t } from '../words'

const KINDS = ['session', 'hour', 'day'] as const
const SUGGESTIONS_MS = 15_000 // They go over the whole bill.

export function LimitFields({ session }: { session?: string }) {
  const { data, error } = useQuery('limit', session ? { session } : {})
  const suggested = useQuery('limit', { suggest: true }, '', SUGGESTIONS_MS).data?.suggested
  if (!data) return <Waiting error={error} />
  return (
    <>
      <Muted>{t('limitsHelp')}</Muted>
      {KINDS.map((kind) => (
        <Field key={kind} kind={kind} limits={data} suggested={suggested?.[kind]} />
      ))}
      {data.warnings.map((warning) => (
        <Warning key={warning}>{sentenceCase(warning)}</Warning>
      ))}
      {data.unpricedModels.length > 0 && <Warning>{t('cannotLimit', { models: data.unpricedModels.join(', ') })}</Warning>}
    </>
  )
}

function Field({ kind, limits, suggested }: { kind: (typeof KINDS)[number]; limits: guard.Limits; suggested?: guard.Amount }) {
  const [typed, setTyped] = useState<string>()
  const { write, error } = useWriter()
  const [limit, spent] = [limits.limits[kind], limits.spent[kind]]

  async function onSubmit(event: FormEvent) {
    event.preventDefault()
    if (typed !== undefined && (await write('setLimit', { kind, amount: typed.trim() || 'off' }))) setTyped(undefined)
  }

  return (
    <form className="dshd-form" onSubmit={onSubmit}>
      <label className="dshd-field">
        {spent === undefined
          ? t(`limit.${kind}`)
          : t('limitSpent', { name: t(`limit.${kind}`), n: money(spent, limit?.currency ?? limits.currency) })}
        <Input
          value={typed ?? (limit ? amountOf(limit) : '')}
          placeholder={suggested ? t('limitOff', { n: amountOf(suggested) }) : ''}
          onChange={(event) => setTyped(event.target.value)}
        />
      </label>
      <Small type="submit" aria-disabled={typed === undefined}>
        {t('save')}
      </Small>
      <Problem error={error} />
    </form>
  )
}

export function LimitsOffer() {
  const shouldOffer = useQuery('limit', {}).data?.shouldOffer
  const suggested = useQuery('limit', shouldOffer ? { suggest: true } : null, '', SUGGESTIONS_MS).data?.suggested
  const { write, error } = useWriter()
  if (!shouldOffer || !suggested) return null
  const amounts = Object.fromEntries(KINDS.map((kind) => [kind, amountOf(suggested[kind])]))

  async function accept() {
    for (const kind of KINDS) if (!(await write('setLimit', { kind, amount: amounts[kind] }))) return
  }

  const choose = () =>
    openDialog(
      <Dialog title={t('limits')}>
        <LimitFields />
      </Dialog>,
    )

  return (
    <Card title={t('offerTitle')}>
      <div className="dshd-line">
        <span className="dshd-offer">{t('offer', amounts)}</span>
        <Small variant="primary" onClick={accept}>
          {t('offerAccept')}
        </Small>
        <Small onClick={choose}>{t('offerChoose')}</Small>
        <Small onClick={() => write('setLimit', { kind: 'day', amount: 'off' })}>{t('offerDecline')}</Small>
      </div>
      <Problem error={error} />
    </Card>
  )
}
