// The turns, which open into their items. Only the rows in view exist, so five thousand cost no more than twenty.
import { useLayoutEffect, useMemo, useRef, useState, type KeyboardEvent, type MouseEvent } from 'react'
import type { scalpel } from '../api'
import { Label } from '../parts'
import { about, counted, dotted, t, turnName } from '../words'
import { canSelect, changed, endingName, isSelected, labelsOf, NOTHING, rowsOf, type Row, type Selection } from './rows'

const ROW_PX = 36 // As in the style sheet.
const ROWS_DRAWN = 60
const ROWS_ABOVE = 12
const PARTS = [
  ['prompt', 'prompts'],
  ['answer', 'answers'],
  ['reasoning', 'reasoning'],
  ['tool', 'results'],
] as const
const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }

interface Props {
  turns: scalpel.TurnRow[]
  items: scalpel.ItemRow[]
  selection: Selection
  onSelect(selection: Selection): void
}

export function TurnTable({ turns, items, selection, onSelect }: Props) {
  const scroller = useRef<HTMLDivElement>(null)
  const [opened, setOpened] = useState<ReadonlySet<number>>(new Set())
  const [top, setTop] = useState(0)
  const [cursorId, setCursorId] = useState(selection.anchor?.id ?? '')
  const rows = useMemo(() => rowsOf(turns, items, opened), [turns, items, opened])
  const largest = useMemo(() => turns.reduce((most, turn) => Math.max(most, turn.tokens), 1), [turns])
  const cursor = useMemo(
    () =>
      Math.max(
        0,
        rows.findIndex((row) => row.id === cursorId),
      ),
    [rows, cursorId],
  )
  const first = Math.max(0, Math.min(top, rows.length) - ROWS_ABOVE)
  const drawn = rows.slice(first, first + ROWS_DRAWN)

  // After a compaction, hundreds of turns that nothing can be done with may come first.
  const [firstLive] = useState(() => turns.findIndex((turn) => turn.state !== 'compacted'))
  useLayoutEffect(() => {
    if (firstLive > ROWS_ABOVE) scroller.current!.scrollTop = (firstLive - 1) * ROW_PX
  }, [firstLive])

  function open({ turn: { turn } }: Row, isOpen: boolean) {
    setOpened(new Set(isOpen ? [...opened, turn] : [...opened].filter((other) => other !== turn)))
    setCursorId(`dshd-turn-${turn}`)
  }

  function extendTo(at: number) {
    const anchored = rows.findIndex((row) => row.id === selection.anchor?.id)
    const from = anchored >= 0 ? anchored : cursorId ? cursor : at
    const base = (anchored >= 0 && selection.anchor?.base) || selection
    const between = rows.slice(Math.min(from, at), Math.max(from, at) + 1)
    onSelect({ ...changed(base, at < from ? between.reverse() : between, true), anchor: { id: rows[from].id, base } })
  }

  function toggle(row: Row) {
    const { turns, items } = changed(selection, [row], !isSelected(selection, row))
    onSelect({ turns, items, anchor: { id: row.id, base: { turns, items } } })
  }

  function moveTo(at: number, isExtending: boolean) {
    const view = scroller.current!
    view.scrollTop = Math.min(at * ROW_PX, Math.max(view.scrollTop, (at + 2) * ROW_PX - view.clientHeight))
    if (isExtending) extendTo(at)
    else if (selection.anchor) onSelect({ turns: selection.turns, items: selection.items })
    setCursorId(rows[at].id)
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key } = event
    if (key in MOVES) moveTo(Math.max(0, Math.min(rows.length - 1, cursor + MOVES[key])), event.shiftKey)
    else if (key === 'ArrowRight' || key === 'ArrowLeft') open(rows[cursor], key === 'ArrowRight')
    else if (key === 'Enter' || key === ' ') toggle(rows[cursor])
    else if (key === 'Escape' && selection.turns.length + selection.items.length) onSelect(NOTHING)
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  function onClick(event: MouseEvent, at: number) {
    const row = rows[at]
    if ((event.target as Element).closest('.dshd-opener')) return open(row, !opened.has(row.turn.turn))
    if (event.shiftKey) extendTo(at)
    else toggle(row)
    setCursorId(row.id)
  }

  return (
    <div
      ref={scroller}
      className="dshd-grid"
      role="treegrid"
      tabIndex={0}
      aria-label={t('turns')}
      aria-multiselectable
      aria-rowcount={rows.length + 1}
      aria-activedescendant={drawn.includes(rows[cursor]) ? rows[cursor].id : undefined}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / ROW_PX))}
    >
      <div className="dshd-row dshd-columns" role="row" aria-rowindex={1}>
        <div role="columnheader">{t('turn')}</div>
        <div role="columnheader">{t('prompt')}</div>
        <div role="columnheader" className="dshd-number">
          {t('tokens')}
        </div>
        <div role="columnheader">{t('size')}</div>
      </div>
      <div role="rowgroup" style={{ height: rows.length * ROW_PX, paddingTop: first * ROW_PX }}>
        {drawn.map((row, offset) => (
          <div
            key={row.id}
            id={row.id}
            className="dshd-row"
            role="row"
            aria-rowindex={first + offset + 2}
            aria-level={row.item ? 2 : 1}
            aria-expanded={row.items ? opened.has(row.turn.turn) : undefined}
            aria-selected={isSelected(selection, row)}
            aria-disabled={!canSelect(row)}
            data-state={(row.item ?? row.turn).state}
            data-cursor={row === rows[cursor] || undefined}
            onClick={(event) => onClick(event, first + offset)}
          >
            <Cells row={row} largest={largest} />
          </div>
        ))}
      </div>
    </div>
  )
}

function Cells({ row, largest }: { row: Row; largest: number }) {
  const { turn, item } = row
  const { state, tokens } = item ?? turn
  const what = item ? `${t(`item.${item.kind}`, { tool: item.tool })} ${item.label}` : turn.prompt
  const ending = !item && endingName(turn)
  const parts = item
    ? [[item.kind === 'arguments' ? 'arguments' : 'results', tokens] as const]
    : PARTS.map(([name, part]) => [part, turn.parts[name]] as const).filter(([, size]) => size)
  const sizes = dotted(...parts.map(([part, size]) => `${t(`part.${part}`)} ${about(size)}`))
  return (
    <>
      <div role="gridcell" className="dshd-lead" aria-label={turnName(turn.turn)}>
        <i className="dshd-tick" />
        {!item && turn.turn}
        {row.items > 0 && (
          <span className="dshd-opener" title={counted('items', row.items)}>
            <i />
          </span>
        )}
      </div>
      <div role="gridcell" className="dshd-what">
        {ending && <b className="dshd-loss">⚠︎ {ending}</b>}
        <span className="dshd-clip" title={what}>
          {what}
        </span>
        {labelsOf(row).map((label) => (
          <Label key={label}>{label}</Label>
        ))}
      </div>
      <div role="gridcell" className="dshd-number">
        {state === 'compacted' ? '–' : about(tokens)}
      </div>
      <div role="gridcell" className="dshd-bar" title={sizes} aria-label={sizes}>
        {parts.map(([part, size]) => (
          <i key={part} data-part={part} style={{ width: `max(2px, ${Math.min(100, (100 * size) / largest)}%)` }} />
        ))}
      </div>
    </>
  )
}
