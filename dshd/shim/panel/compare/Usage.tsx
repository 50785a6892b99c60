import type { compare } from '../api'
import type { Key } from '../strings'
import { count, percent, t, turnName } from '../words'

const FIELDS = ['inputTokens', 'cacheReadTokens', 'cacheWriteTokens', 'outputTokens'] as const

const ROWS: [Key, (answer: compare.Answer) => string | false | null][] = [
  ['model', ({ model }) => model],
  ['total', ({ totalTokens }) => totalTokens !== null && count(totalTokens)],
  ...FIELDS.map((name): (typeof ROWS)[number] => [
    name,
    ({ usage, unreported }) => usage && !unreported.includes(name) && count(usage[name]),
  ]),
  ['hitRate', ({ hitRate }) => hitRate !== null && percent(hitRate)],
]

export const Usage = ({ answers }: { answers: compare.Answer[] }) => (
  <details>
    <summary className="dshd-muted">{t('usage')}</summary>
    <table className="dshd-table">
      <thead>
        <tr>
          <td />
          {answers.map(({ turn }, side) => (
            <th key={side}>{turnName(turn)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {ROWS.map(([name, valueOf]) => (
          <tr key={name}>
            <th scope="row">{t(name)}</th>
            {answers.map((answer, side) => (
              <td key={side}>{valueOf(answer) || t('missing')}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </details>
)
