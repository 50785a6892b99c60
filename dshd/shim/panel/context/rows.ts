// The rows of the table of turns, and what is selected among them.
import type { scalpel } from '../api'
import { counted, isKey, t } from '../words'

export type Row = { id: string; turn: scalpel.TurnRow; item?: scalpel.ItemRow; items: number }

/** Turns or items, never both, as no cut takes both. */
export interface Selection {
  turns: number[]
  items: string[]
  /** The row that was last chosen by itself, and the selection that a range from there is added to. */
  anchor?: { id: string; base: Selection }
}

export const NOTHING: Selection = { turns: [], items: [] }

export function rowsOf(turns: scalpel.TurnRow[], items: scalpel.ItemRow[], opened: ReadonlySet<number>): Row[] {
  const byTurn = Map.groupBy(items, (item) => item.turn)
  return turns.flatMap((turn) => {
    const own = byTurn.get(turn.turn) ?? []
    const shown = opened.has(turn.turn) ? own : []
    return [
      { id: `dshd-turn-${turn.turn}`, turn, items: own.length },
      ...shown.map((item) => ({ id: `dshd-item-${item.id}`, turn, item, items: 0 })),
    ]
  })
}

export const canSelect = ({ turn, item }: Row) => (item ?? turn).state !== 'running'

export const isSelected = ({ turns, items }: Selection, { turn, item }: Row) =>
  item ? items.includes(item.id) : turns.includes(turn.turn)

/** With `rows` added or taken out. The last of them decides whether that is about turns or items. */
export function changed(selection: Selection, rows: Row[], isOn: boolean): Selection {
  const apply = <T>(old: T[], named: T[]) =>
    isOn ? [...new Set([...old, ...named])] : old.filter((value) => !named.includes(value))
  const open = rows.filter(canSelect)
  if (!open.length) return selection
  if (rows.at(-1)?.item)
    return {
      turns: [],
      items: apply(
        selection.items,
        open.flatMap(({ item }) => (item ? [item.id] : [])),
      ),
    }
  return {
    items: [],
    turns: apply(
      selection.turns,
      open.flatMap(({ turn, item }) => (item ? [] : [turn.turn])),
    ),
  }
}

export function stateName(turn: scalpel.TurnRow) {
  if (turn.state === 'dropped' && turn.cut === 'summary') return t('state.summary')
  return turn.state === 'sent' ? turn.cut === 'work' && t('state.work') : t(`state.${turn.state}`)
}

export function endingName({ ending }: scalpel.TurnRow) {
  const key = `ending.${ending}`
  return ending && ending !== 'completed' && t(isKey(key) ? key : 'ending.other')
}

export function labelsOf({ turn, item }: Row) {
  if (item)
    return item.state === 'sent' ? [] : [t(item.cut === 'item' || item.cut === 'sweep' ? 'state.putAway' : `state.${item.state}`)]
  const isWhole = turn.state === 'sent' || turn.state === 'running'
  const labels = [
    stateName(turn),
    turn.pinned && t('state.pinned'),
    isWhole && turn.itemsPutAway && counted('itemsPutAway', turn.itemsPutAway),
  ]
  return labels.filter((label) => typeof label === 'string')
}
