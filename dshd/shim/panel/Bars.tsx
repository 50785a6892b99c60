const MAX_BARS = 60
const MIN_SLOTS = 20

export const tone = (value: number) => (value > 0 ? 'dshd-gain' : value < 0 ? 'dshd-loss' : 'dshd-muted')

interface Props {
  title: string
  points: [string, number][]
  format(value: number): string
  classOf(value: number): string
}

/** The latest points. Gains stand on the line and losses hang from it, to one scale. */
export function Bars({ title, points: all, format, classOf }: Props) {
  const points = all.slice(-MAX_BARS)
  const values = points.map(([, value]) => value)
  const high = Math.max(0, ...values)
  const span = high - Math.min(0, ...values) || 1
  const slots = Math.max(MIN_SLOTS, points.length)
  return (
    <div>
      <svg className="dshd-chart" viewBox={`0 0 ${slots} 1`} preserveAspectRatio="none" role="img" aria-label={title}>
        <line x1={0} x2={slots} y1={high / span} y2={high / span} />
        {points.map(([name, value], at) => (
          <rect
            key={name}
            className={classOf(value)}
            x={at + 0.15}
            width={0.7}
            y={(high - Math.max(0, value)) / span}
            height={Math.abs(value) / span}
          >
            <title>{`${name}: ${format(value)}`}</title>
          </rect>
        ))}
      </svg>
      <div className="dshd-line dshd-muted">
        <span className="dshd-fill">{title}</span>
        {[...new Set([points[0][0], points.at(-1)![0]])].join(' – ')}
      </div>
    </div>
  )
}
