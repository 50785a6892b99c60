// The aligned paragraphs, list items and table rows of two or three answers.
import { Fragment, memo, useRef, useState } from 'react'
import type { compare } from '../api'
import { Label, Markdown, Small } from '../parts'
import { t, turnsName } from '../words'
import { useMarks } from './marks'

const ROWS_A_PAGE = 200
const MAX_INDENT = 8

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
                <Cell key={side} spans={spans} twin={twin?.turn} />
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

/** A table's row or a nested item is no Markdown by itself, so it is given what it lacks. */
function standalone(text: string) {
  const indent = /^ */.exec(text)![0].length
  const lines = text.split('\n').map((line) => line.replace(new RegExp(`^ {0,${indent}}`), ''))
  const isRow = lines.length === 1 && /^\|.*\|\s*$/.test(lines[0])
  if (isRow) lines.push(`${'|-'.repeat(lines[0].split(/(?<!\\)\|/).length - 2)}|`)
  return { markdown: lines.join('\n'), indent: Math.min(indent, MAX_INDENT), isRow }
}

function Cell({ spans, twin }: { spans: compare.Span[]; twin?: number }) {
  const drawn = useRef<HTMLDivElement>(null)
  const { markdown, indent, isRow } = standalone(spans.map(({ text }) => text).join(''))
  useMarks(drawn, spans)
  return (
    <div role="cell" data-whole={spans.length === 1 && spans[0].changed}>
      <div ref={drawn} className="dshd-text" data-row={isRow} style={{ paddingLeft: `${indent}ch` }}>
        <Markdown text={markdown} />
      </div>
      {twin !== undefined && <Label>{t('sameAs', { turn: turnsName([[twin, twin]]) })}</Label>}
    </div>
  )
}
