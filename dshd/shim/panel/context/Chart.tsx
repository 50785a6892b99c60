// The context request by request, stacked by kind, with its cold requests marked.
import { memo, useMemo, useState, type KeyboardEvent, type PointerEvent } from 'react'
import type { explain } from '../api'
import { about, compact, count, dotted, money, sentenceCase, t, turnName } from '../words'

const PARTS = ['system', 'tools', 'prompts', 'answers', 'reasoning', 'arguments', 'results'] as const
const MAX_BARS = 120
const MIN_SLOTS = 16
const MARKS_IN_TAB_ORDER = 8

const sizeOf = ({ parts }: explain.RequestRow) => Object.values(parts).reduce((sum, tokens) => sum + tokens, 0)

/** The request that each bar stands for: of several, the coldest, or else the last. */
function barsOf(requests: explain.RequestRow[]) {
  const bars: number[] = []
  const coldness = (at: number) => requests[at].cold?.tokens ?? 0
  requests.forEach((_, at) => {
    const bar = barOf(at, requests.length)
    if (bars[bar] === undefined || coldness(at) >= coldness(bars[bar])) bars[bar] = at
  })
  return bars
}

const barOf = (at: number, requests: number) => Math.floor((at * Math.min(requests, MAX_BARS)) / requests)

export function Chart({ requests, currency }: explain.Explanation) {
  const bars = useMemo(() => barsOf(requests), [requests])
  const top = useMemo(() => requests.reduce((most, request) => Math.max(most, sizeOf(request)), 1), [requests])
  const [pointed, setPointed] = useState<number>()
  const at = Math.min(pointed ?? Infinity, requests.length - 1)
  const slots = Math.max(MIN_SLOTS, bars.length)
  const marks = bars.filter((index) => requests[index].cold)

  function summary(index: number) {
    const request = requests[index]
    const which = t('requestN', { n: count(index + 1), total: count(requests.length) })
    return dotted(which, turnName(request.turn), t('tokensN', { n: about(sizeOf(request)) }), money(request.cost, currency))
  }

  function coldness(index: number) {
    const { cold } = requests[index]
    return cold
      ? t('coldBecause', { cause: t(`cause.${cold.cause}`), n: count(cold.tokens), cost: money(cold.cost, currency) })
      : ''
  }

  function onKeyDown(event: KeyboardEvent) {
    const colds = requests.flatMap(({ cold }, index) => (cold ? [index] : []))
    const moves: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      Home: 0,
      End: Infinity,
      PageUp: colds.findLast((index) => index < at) ?? at,
      PageDown: colds.find((index) => index > at) ?? at,
    }
    if (!(event.key in moves)) return
    event.preventDefault()
    setPointed(Math.max(0, moves[event.key]))
  }

  function onPointerMove({ currentTarget, clientX }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect()
    setPointed(bars[Math.floor(((clientX - left) / width) * slots)])
  }

  return (
    <section className="dshd-picture" aria-label={t('picture')}>
      <div className="dshd-marks">
        {marks.map((index) => (
          <button
            key={index}
            type="button"
            aria-label={`${summary(index)}. ${coldness(index)}`}
            tabIndex={marks.length > MARKS_IN_TAB_ORDER ? -1 : 0}
            style={{ left: `${(100 * (barOf(index, requests.length) + 0.5)) / slots}%` }}
            onFocus={() => setPointed(index)}
            onPointerEnter={() => setPointed(index)}
          >
            ▼
          </button>
        ))}
      </div>
      <div
        className="dshd-plot"
        role="slider"
        tabIndex={0}
        aria-label={t('pictureHelp')}
        aria-valuemin={1}
        aria-valuemax={requests.length}
        aria-valuenow={at + 1}
        aria-valuetext={dotted(summary(at), coldness(at))}
        onKeyDown={onKeyDown}
        onPointerMove={onPointerMove}
      >
        <svg viewBox={`0 0 ${slots} 1`} preserveAspectRatio="none" aria-hidden>
          <rect className="dshd-pointed" x={barOf(at, requests.length)} width={1} height={1} />
          <Bars requests={requests} bars={bars} top={top} />
        </svg>
        <span className="dshd-axis">{compact(top)}</span>
      </div>
      <div className="dshd-line dshd-legend">
        {PARTS.map((part) => (
          <span key={part}>
            <i data-part={part} />
            {t(`part.${part}`)} {compact(requests[at].parts[part] ?? 0)}
          </span>
        ))}
        <span>
          <b>▼</b> {t('coldRequest')}
        </span>
      </div>
      <p className="dshd-pointed-at">
        {summary(at)}
        {requests[at].cold && (
          <>
            {' '}
            · <b>{coldness(at)}</b> <span className="dshd-muted">{sentenceCase(requests[at].cold.detail)}</span>
          </>
        )}
      </p>
    </section>
  )
}

const Bars = memo(({ requests, bars, top }: { requests: explain.RequestRow[]; bars: number[]; top: number }) =>
  bars.map((index, x) => {
    let y = 1
    return PARTS.map((part) => {
      const height = (requests[index].parts[part] ?? 0) / top
      return (
        height > 0 && <rect key={`${x} ${part}`} data-part={part} x={x + 0.12} width={0.76} y={(y -= height)} height={height} />
      )
    })
  }),
)
