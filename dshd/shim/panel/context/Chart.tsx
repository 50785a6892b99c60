// Each request's size or cost, stacked by its parts, with the cold requests marked.
import { SegmentedControl } from '@deepseek-ai/dsh-client-ui-primitives'
import { memo, useId, useMemo, useState, type KeyboardEvent, type PointerEvent } from 'react'
import type { explain } from '../api'
import { about, compact, count, dotted, duration, money, sentenceCase, t, turnName } from '../words'

const PARTS = ['system', 'tools', 'prompts', 'answers', 'reasoning', 'arguments', 'results'] as const
const MEASURES = ['size', 'money'] as const
const MAX_BARS = 120
const MIN_SLOTS = 16
const MAX_MARKS = 12
const MARKS_IN_TAB_ORDER = 8

type Stack = [(typeof PARTS)[number] | 'hits' | 'misses' | 'output' | 'peak', number][]

const sizesIn = ({ parts }: explain.RequestRow): Stack => PARTS.map((part) => [part, parts[part] ?? 0])
const totalOf = (stack: Stack) => stack.reduce((sum, [, size]) => sum + size, 0)

/** The first three are at off-peak prices, so that the four add up to the cost. */
function moneyIn({ split, cost, peakAdded }: explain.RequestRow): Stack {
  const rest = cost ? 1 - peakAdded / cost : 0
  return [
    ['hits', rest * (split?.cacheHit ?? 0)],
    ['misses', rest * (split?.cacheMiss ?? 0)],
    ['output', rest * (split?.output ?? 0)],
    ['peak', peakAdded],
  ]
}

/** The request that each bar stands for: of several, the one that ranks highest, or else the last. */
function barsOf(ranks: number[]) {
  const bars: number[] = []
  ranks.forEach((rank, at) => {
    const bar = barOf(at, ranks.length)
    if (bars[bar] === undefined || rank >= ranks[bars[bar]]) bars[bar] = at
  })
  return bars
}

const barOf = (at: number, requests: number) => Math.floor((at * Math.min(requests, MAX_BARS)) / requests)

/** Cold requests that are too close for a mark each share one, which says how many they are. */
function marksOf(requests: explain.RequestRow[], slots: number) {
  const marks: number[][] = []
  requests.forEach(({ cold }, at) => {
    if (!cold) return
    const last = marks.at(-1)
    const isClose = last && barOf(at, requests.length) - barOf(last[0], requests.length) < Math.floor(slots / MAX_MARKS)
    if (isClose) last.push(at)
    else marks.push([at])
  })
  return marks
}

export function Chart({ requests, turns, currency, cost }: explain.Explanation) {
  const id = useId()
  const [measure, setMeasure] = useState<(typeof MEASURES)[number]>('size')
  const isMoney = measure === 'money'
  const stacks = useMemo(() => requests.map(isMoney ? moneyIn : sizesIn), [requests, isMoney])
  const bars = useMemo(
    () => barsOf(requests.map((request) => (isMoney ? request.cost : request.cold?.tokens) ?? 0)),
    [requests, isMoney],
  )
  const top = useMemo(() => stacks.reduce((most, stack) => Math.max(most, totalOf(stack)), 0) || 1, [stacks])
  const [pointed, setPointed] = useState<number>()
  const at = Math.min(pointed ?? Infinity, requests.length - 1)
  const slots = Math.max(MIN_SLOTS, bars.length)
  const marks = useMemo(() => marksOf(requests, slots), [requests, slots])
  const written = (size: number) => (isMoney ? money(size, currency) : compact(size))
  const turn = turns.find((row) => row.turn === requests[at].turn)

  function summary(index: number) {
    const request = requests[index]
    const which = t('requestN', { n: count(index + 1), total: count(requests.length) })
    return dotted(
      which,
      turnName(request.turn),
      t('tokensN', { n: about(totalOf(sizesIn(request))) }),
      money(request.cost, currency),
    )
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
      <div className="dshd-marks" id={`${id}-${measure}-panel`}>
        {marks.map(([index, ...others]) => (
          <button
            key={index}
            type="button"
            aria-label={dotted(`${summary(index)}. ${coldness(index)}`, others.length && t('moreCold', { n: others.length }))}
            tabIndex={marks.length > MARKS_IN_TAB_ORDER ? -1 : 0}
            style={{ left: `${(100 * (barOf(index, requests.length) + 0.5)) / slots}%` }}
            onFocus={() => setPointed(index)}
            onPointerEnter={() => setPointed(index)}
          >
            ▼{others.length > 0 && others.length + 1}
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
          <Bars stacks={stacks} bars={bars} top={top} />
        </svg>
        <span className="dshd-axis">{written(top)}</span>
      </div>
      <div className="dshd-line dshd-legend">
        {stacks[at].map(([part, size]) => (
          <span key={part}>
            <i data-part={part} />
            {t(`part.${part}`)} {written(size)}
          </span>
        ))}
        <span className="dshd-fill">
          <b>▼</b> {t('coldRequest')}
        </span>
        {!!cost && (
          <SegmentedControl
            id={id}
            label={t('chartShows')}
            value={measure}
            options={MEASURES.map((value) => ({ value, label: t(value) }))}
            onChange={(value) => setMeasure(value as typeof measure)}
          />
        )}
      </div>
      <p className="dshd-pointed-at">
        {summary(at)}
        {requests[at].cold && (
          <>
            {' '}
            · <b>{coldness(at)}</b> <span className="dshd-muted">{sentenceCase(requests[at].cold.detail)}</span>
          </>
        )}
        {requests[at].reason && <b> · {sentenceCase(requests[at].reason)}</b>}
        {turn && (
          <span className="dshd-muted"> · {t('turnTook', { model: duration(turn.modelMs), tools: duration(turn.toolsMs) })}</span>
        )}
      </p>
    </section>
  )
}

const Bars = memo(({ stacks, bars, top }: { stacks: Stack[]; bars: number[]; top: number }) =>
  bars.map((index, x) => {
    let y = 1
    return stacks[index].map(([part, size]) => {
      const height = size / top
      return (
        height > 0 && <rect key={`${x} ${part}`} data-part={part} x={x + 0.12} width={0.76} y={(y -= height)} height={height} />
      )
    })
  }),
)
