// The cuts that choose for themselves: a sweep, a budget and the ceiling.
import { Checkbox, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState, type FormEvent } from 'react'
import { confirm } from '../changes/Confirm'
import { Card, Muted, Small } from '../parts'
import { Ceiling } from '../Settings'
import { t, tokensIn } from '../words'

const DEFAULT_KEEP = '2'

export const Room = ({ session }: { session: string }) => (
  <Card title={t('makeRoom')}>
    <div className="dshd-line">
      <div className="dshd-fill">
        <Muted>{t('sweepHelp')}</Muted>
      </div>
      <Small onClick={() => confirm({ session, change: { op: 'sweep' } })}>{t('sweep')}</Small>
    </div>
    <hr />
    <Budget session={session} />
    <hr />
    <Ceiling />
  </Card>
)

function Budget({ session }: { session: string }) {
  const [text, setText] = useState('')
  const [keep, setKeep] = useState(DEFAULT_KEEP)
  const [gentle, setGentle] = useState(false)
  const [isRefused, setRefused] = useState(false)

  function onType(typed: string) {
    setText(typed)
    setRefused(false)
  }

  function onSubmit(event: FormEvent) {
    event.preventDefault()
    const budget = tokensIn(text)
    setRefused(!budget)
    if (budget) confirm({ session, change: { op: 'budget', budget, keep: Number(keep), gentle } })
  }

  return (
    <form className="dshd-form" onSubmit={onSubmit}>
      <label className="dshd-field">
        {t('budget')}
        <Input value={text} placeholder="200K" onChange={(event) => onType(event.target.value)} />
      </label>
      <Small type="submit">{t('preview')}</Small>
      {isRefused && (
        <p className="dshd-problem" role="alert">
          {t('badTokens')}
        </p>
      )}
      <label className="dshd-line">
        <span className="dshd-fill">{t('keepLast')}</span>
        <Input
          className="dshd-narrow"
          type="number"
          min={0}
          max={9999}
          value={keep}
          onChange={(event) => setKeep(event.target.value)}
        />
      </label>
      <Checkbox checked={gentle} label={t('gentle')} onChange={setGentle} />
    </form>
  )
}
