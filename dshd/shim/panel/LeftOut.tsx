// What a sum of money lacks.
import { Muted, Warning } from './parts'
import { count, isKey, listed, money, t } from './words'

interface Lacks {
  currency: string
  unpricedModels: string[]
  inOtherCurrency: number
  withoutUsage: Record<string, number>
}

export function LeftOut({ currency, unpricedModels, inOtherCurrency, withoutUsage }: Lacks) {
  const calls = Object.entries(withoutUsage).map(([purpose, n]) => {
    const key = `calls.${purpose}`
    return isKey(key) && t(key, { n: count(n) })
  })
  return (
    <>
      {unpricedModels.length > 0 && (
        <Warning>
          {t('unpriced', { models: unpricedModels.join(', ') })}{' '}
          {inOtherCurrency > 0 && t('otherCurrency', { n: money(inOtherCurrency, currency === 'CNY' ? 'USD' : 'CNY') })}
        </Warning>
      )}
      {calls.length > 0 && <Muted>{t('notCounted', { calls: listed(calls) })}</Muted>}
    </>
  )
}
