// The turn table. Only the rows in view exist, so a thousand turns cost no more than twenty.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.turns.js', factory: () => ({ build({ React, h, count, about }) {
  const ROW_PX = 36 // As in the style sheet.
  const ROWS_DRAWN = 60
  const ROWS_ABOVE = 10
  const PARTS = ['prompt', 'answer', 'reasoning', 'tool']
  const MOVES = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }

  function TurnTable({ t, turns, selected, onPick, onClear }) {
    const scroller = React.useRef()
    const [top, setTop] = React.useState(0)
    const [cursor, setCursor] = React.useState(0)
    const largest = React.useMemo(() => turns.reduce((most, turn) => Math.max(most, turn.tokens), 1), [turns])
    const first = Math.max(0, top - ROWS_ABOVE)

    function pick(at) {
      setCursor(at)
      if (turns[at].state !== 'running') onPick(turns[at].turn)
    }

    function onKeyDown(event) {
      if (event.key in MOVES) {
        const at = Math.max(0, Math.min(turns.length - 1, cursor + MOVES[event.key]))
        const view = scroller.current
        view.scrollTop = Math.min(at * ROW_PX, Math.max(view.scrollTop, (at + 1) * ROW_PX - view.clientHeight))
        setCursor(at)
      } else if (event.key === 'Enter' || event.key === ' ') pick(cursor)
      else if (event.key === 'Escape') onClear()
      else return
      event.preventDefault()
      event.stopPropagation()
    }

    const onScroll = ({ target }) => setTop(Math.floor(target.scrollTop / ROW_PX))
    const cells = (role, ...contents) => contents.map(([content, className]) => h('div', { role, className }, content))
    const row = (turn, at) => h('div', {
      key: turn.turn,
      id: `dshd-turn-${turn.turn}`,
      className: at === cursor ? 'dshd-row dshd-cursor' : 'dshd-row',
      role: 'row',
      'aria-rowindex': at + 2,
      'aria-selected': Boolean(selected) && selected[0] <= turn.turn && turn.turn <= selected[1],
      'aria-disabled': turn.state === 'running',
      'data-state': turn.state,
      onClick: () => pick(at),
    }, ...cells('gridcell',
      [turn.turn, 'dshd-number'],
      [t(turn.state)],
      [turn.prompt, 'dshd-clip'],
      [turn.state === 'compacted' ? '–' : count(turn.chars), 'dshd-number'],
      [turn.state === 'compacted' ? '–' : about(turn.tokens), 'dshd-number'],
      [bar(t, turn, largest)]))

    return h('div', {
      className: 'dshd-grid',
      role: 'grid',
      tabIndex: 0,
      'aria-label': t('turns'),
      'aria-multiselectable': true,
      'aria-rowcount': turns.length + 1,
      'aria-activedescendant': `dshd-turn-${turns[cursor]?.turn}`,
      onKeyDown,
    },
    h('div', { className: 'dshd-row dshd-columns', role: 'row' }, ...cells('columnheader',
      [t('turn'), 'dshd-number'], [t('state')], [t('question')], [t('chars'), 'dshd-number'], [t('tokens'), 'dshd-number'], [t('size')])),
    h('div', { className: 'dshd-rows', ref: scroller, tabIndex: -1, onScroll },
      h('div', { role: 'rowgroup', style: { height: turns.length * ROW_PX, paddingTop: first * ROW_PX } },
        turns.slice(first, first + ROWS_DRAWN).map((turn, offset) => row(turn, first + offset)))))
  }

  function bar(t, turn, largest) {
    const present = PARTS.filter((part) => turn.parts[part])
    const title = present.map((part) => `${t(part)} ${about(turn.parts[part])}`).join(' · ')
    return h('div', { className: 'dshd-bar', role: 'img', title, 'aria-label': title },
      present.map((part) =>
        h('span', { key: part, 'data-part': part, style: { width: `max(2px, ${(100 * turn.parts[part]) / largest}%)` } })))
  }

  const legend = (t) => PARTS.map((part) =>
    h('span', { key: part, className: 'dshd-muted' }, h('span', { className: 'dshd-swatch', 'data-part': part }), t(part)))

  return { TurnTable, legend }
} }) })
