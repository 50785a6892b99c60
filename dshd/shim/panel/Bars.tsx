const MAX_BARS = 92
const MAX_LABELS = 4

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
  const [high, low] = [Math.max(0, ...values), Math.min(0, ...values)]
  const span = high - low || 1
  const labelEvery = Math.ceil(points.length / MAX_LABELS)
  return (
    <div className="dshd-bars">
      <span className="dshd-muted">{title}</span>
      <div className="dshd-scale" aria-hidden>
        <span>{format(high)}</span>
        <span>{format(low)}</span>
      </div>
      <svg className="dshd-chart" viewBox={`0 0 ${points.length} 1`} preserveAspectRatio="none" role="img" aria-label={title}>
        <line x1={0} x2={points.length} y1={high / span} y2={high / span} />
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
      <div className="dshd-labels" aria-hidden>
        {points.map(([name], at) => (
          <span key={name}>{(points.length - 1 - at) % labelEvery === 0 && name.replace(/^\d{4}-/, '')}</span>
        ))}
      </div>
    </div>
  )
}
