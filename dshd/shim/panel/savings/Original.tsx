// A shortened result's original, with what the model did not get marked.
import { Checkbox } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo, useState } from 'react'
import type { costs } from '../api'
import { useQuery } from '../data'
import { Dialog, openDialog } from '../dialogs'
import { Small, Tabs, Waiting } from '../parts'
import { isIn, type Range } from '../ranges'
import { counted, dotted, t, turnName } from '../words'

const FORMS = ['original', 'shown'] as const
const LINES_A_PAGE = 2000
// Colour codes, links and titles for a terminal, and what is left of its control characters.
// eslint-disable-next-line no-control-regex
const FOR_A_TERMINAL = /\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f]/g

export const nameOf = ({ tool, subject }: costs.ShortenedResult) => `${tool} ${subject}`

export const showOriginal = (session: string, results: costs.ShortenedResult[]) =>
  openDialog(<Original session={session} results={results} />)

function Original({ session, results }: { session: string; results: costs.ShortenedResult[] }) {
  const [at, setAt] = useState(0)
  const [form, setForm] = useState<(typeof FORMS)[number]>('original')
  const { messageId, turn } = results[at]
  const { data, error } = useQuery('original', { session, messageId }, '', Infinity)
  return (
    <Dialog title={dotted(t('shortenedResult'), turnName(turn))} isWide>
      {results.length === 1 ? (
        <p className="dshd-clip">{nameOf(results[0])}</p>
      ) : (
        <select value={at} aria-label={t('shortened')} onChange={(event) => setAt(Number(event.target.value))}>
          {results.map((result, index) => (
            <option key={result.messageId} value={index}>
              {nameOf(result)}
            </option>
          ))}
        </select>
      )}
      <Tabs label={t('shortenedResult')} names={FORMS} value={form} onChange={setForm}>
        {data ? (
          <Lines key={messageId + form} label={t(form)} text={data[form]} leftOut={form === 'original' ? data.leftOut : []} />
        ) : (
          <Waiting error={error} />
        )}
      </Tabs>
    </Dialog>
  )
}

function Lines({ label, text, leftOut }: { label: string; text: string; leftOut: Range[] }) {
  const [limit, setLimit] = useState(LINES_A_PAGE)
  const [isFiltered, setFiltered] = useState(false)
  const lines = useMemo(
    () =>
      text
        .replace(FOR_A_TERMINAL, '')
        .replace(/\n$/, '')
        .split('\n')
        .map((line, at) => ({ line, number: at + 1, isOut: isIn(leftOut, at + 1) })),
    [text, leftOut],
  )
  const out = lines.filter(({ isOut }) => isOut)
  const listed = isFiltered ? out : lines
  return (
    <>
      {out.length > 0 && (
        <div className="dshd-line dshd-legend">
          <span className="dshd-fill">
            <i className="dshd-whole" />
            {counted('linesLeftOut', out.length)}
          </span>
          <Checkbox checked={isFiltered} label={t('onlyThose')} onChange={setFiltered} />
        </div>
      )}
      <div className="dshd-lines" role="region" aria-label={label} tabIndex={0}>
        {listed.slice(0, limit).map(({ line, number, isOut }) => (
          <div key={number} data-line={number}>
            {isOut ? <mark>{line}</mark> : <span>{line}</span>}
          </div>
        ))}
        {listed.length > limit && <Small onClick={() => setLimit(limit + LINES_A_PAGE)}>{t('showMore')}</Small>}
      </div>
    </>
  )
}
