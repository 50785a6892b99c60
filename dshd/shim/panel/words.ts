// The panel's words and figures, in the page's language.
import type { Failure } from './data'
import type { Range } from './ranges'
import { STRINGS, type Counted, type Key } from './strings'

const RANGES_NAMED = 12
let translate: Dsh.Translate = (key) => key

export const speakWith = (host: Dsh.Translate) => void (translate = host)
export const t = (key: Key, values?: Record<string, string | number>) => translate(key, values)
export const isKey = (key: string): key is Key => key in STRINGS.en

export const count = (value: number) => value.toLocaleString('en-US')
export const about = (value: number) => `~${count(value)}`
export const compact = (value: number) => value.toLocaleString('en-US', { notation: 'compact', maximumFractionDigits: 1 })
export const percent = (share: number | null) => (share === null ? '–' : `${(share * 100).toFixed(1)}%`)
export const sign = (value: number) => (value < 0 ? '−' : value > 0 ? '+' : '')
export const signed = (value: number) => sign(value) + count(Math.abs(value))
export const counted = (key: Counted, n: number) => t(n === 1 ? `${key}.one` : key, { n: count(n) })
export const listed = (parts: unknown[]) => parts.filter(Boolean).join(t('comma'))
export const dotted = (...parts: unknown[]) => parts.filter(Boolean).join(' · ')
export const sentenceCase = (text: string) => text.charAt(0).toUpperCase() + text.slice(1)

export function money(amount: number | null | undefined, currency: string) {
  if (amount === null || amount === undefined) return t('noPrice')
  const size = Math.abs(amount)
  return size ? `${currency === 'CNY' ? '¥' : '$'}${size.toFixed(size >= 0.1 ? 2 : size >= 1e-4 ? 4 : 6)}` : '0'
}

/** Exactly, as the user would type it. */
export const amountOf = ({ amount, currency }: { amount: number; currency: string }) =>
  (currency === 'CNY' ? '¥' : '$') + amount.toLocaleString('en-US', { maximumFractionDigits: 8 })

export function duration(ms: number) {
  const seconds = Math.round(ms / 1000)
  return seconds < 120 ? t('secondsN', { n: seconds }) : t('minutesN', { n: count(Math.round(seconds / 60)) })
}

export const clockTime = (ms: number) => new Date(ms).toLocaleTimeString('en-GB', { hour: '2-digit', minute: '2-digit' })

export const share = (part: number, whole: number | null, currency: string) =>
  dotted(money(part, currency), whole && `${Math.round((part / whole) * 100)}%`)

export function turnsName(ranges: Range[]) {
  const names = ranges.map(([from, to]) => (from === to ? from : `${from}–${to}`))
  const n = listed([...names.slice(0, RANGES_NAMED), names.length > RANGES_NAMED && '…'])
  return t(ranges.length === 1 && ranges[0][0] === ranges[0][1] ? 'turnsNamed.one' : 'turnsNamed', { n })
}

export const turnName = (turn: number) => sentenceCase(turnsName([[turn, turn]]))

export function explained({ code, message, fix }: Failure) {
  const key = `error.${code}`
  return isKey(key) ? t(key, { cause: message }) : [sentenceCase(message), fix].filter(Boolean).join('\n')
}

/** `80K`, `1.5m` or `150,000`; 0 for anything else. */
export function tokensIn(text: string) {
  const found = /^(\d{1,12}(?:\.\d+)?)\s*([km]?)$/.exec(
    text
      .trim()
      .toLowerCase()
      .replace(/,(?=\d{3})/g, ''),
  )
  if (found?.[1].includes('.') && !found[2]) return 0 // `200.000` could be read in two ways.
  return found ? Math.round(Number(found[1]) * (found[2] === 'm' ? 1e6 : found[2] ? 1e3 : 1)) : 0
}
