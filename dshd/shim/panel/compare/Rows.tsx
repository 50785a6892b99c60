// The aligned paragraphs, list items and table rows of two or three answers.
import { Fragment, memo, useRef, useState } from 'react'
import type { compare } from '../api'
import { Label, Markdown, Small } from '../parts'
import { t, turnsName } from '../words'
import { useMarks } from './marks'

const ROWS_A_PAGE = 200
const MAX_DEPTH = 4
const SOURCE_CHARS = 40 // On each side of a change.

export const Rows = memo(({ comparison, isSearched }: { comparison: compare.Comparison; isSearched: boolean }) => {
  const [limit, setLimit] = useState(ROWS_A_PAGE)
  const { rows, answers, totalRows } = comparison
  const after = (row?: compare.Row) => (row ? row.index + 1 : 0)
  const gap = (n: number) =>
    n > 0 && (
      <div className="dshd-gap" role="row">
        <span role="cell">⋯ {t(isSearched ? 'unmatchedHidden' : 'equalHidden', { n })} ⋯</span>
      </div>
    )
  return (
    <>
      {rows.slice(0, limit).map((row, at) => (
        <Fragment key={row.index}>
          {gap(row.index - after(rows[at - 1]))}
          <div className="dshd-pair" role="row" data-same={row.same}>
            <div role="rowheader" aria-label={t(row.same ? 'same' : 'different')}>
              {row.same ? '=' : '≠'}
            </div>
            {row.cells.map((spans, side) => {
              const twin = row.same
                ? undefined
                : answers.find((_, other) => other !== side && row.groups[other] === row.groups[side])
              return spans ? (
                <Cell key={side} spans={spans} row={row} look={row.looks[side]!} twin={twin?.turn} />
              ) : (
                <div key={side} className="dshd-absent" role="cell" aria-label={t('absent')} />
              )
            })}
          </div>
        </Fragment>
      ))}
      {rows.length <= limit ? (
        gap(totalRows - after(rows.at(-1)))
      ) : (
        <div className="dshd-gap" role="row">
          <span role="cell">
            <Small onClick={() => setLimit(limit + ROWS_A_PAGE)}>{t('showMore')}</Small>
          </span>
        </div>
      )}
    </>
  )
})

function Cell({ spans, row, look, twin }: { spans: compare.Span[]; row: compare.Row; look: compare.Look; twin?: number }) {
  const drawn = useRef<HTMLDivElement>(null)
  const needsSource = useMarks(drawn, spans, look.kind === 'code')
  const isWhole = spans.length === 1 && spans[0].changed
  const isAlone = row.cells.filter(Boolean).length === 1
  return (
    <div role="cell" data-whole={isWhole && isAlone} data-reworded={isWhole && !isAlone}>
      <div
        ref={drawn}
        className="dshd-text"
        data-kind={look.kind}
        style={{ paddingLeft: `${2 * Math.min(look.depth, MAX_DEPTH)}ch` }}
      >
        {look.columns.length ? (
          look.columns.map((column, at) => (
            <Markdown key={at} text={column.replace(/^[-+*#>](?= |$)|(?<=^\d+)[.)](?= |$)/, '\\$&')} />
          ))
        ) : (
          <Markdown text={look.markdown ?? spans.map(({ text }) => text).join('')} />
        )}
      </div>
      {needsSource && <Source spans={spans} />}
      {row.moved && <Label>{t('moved')}</Label>}
      {twin !== undefined && !row.moved && <Label>{t('sameAs', { turn: turnsName([[twin, twin]]) })}</Label>}
    </div>
  )
}

const withoutMiddle = (text: string) =>
  text.length > 3 * SOURCE_CHARS ? `${text.slice(0, SOURCE_CHARS)} … ${text.slice(-SOURCE_CHARS)}`.toWellFormed() : text

/** For a change that drawing hides, such as a link's address. */
const Source = ({ spans }: { spans: compare.Span[] }) => (
  <pre className="dshd-pre dshd-source" aria-label={t('source')}>
    {spans.map(({ text, changed }, at) => (changed ? <mark key={at}>{text}</mark> : withoutMiddle(text)))}
  </pre>
)
