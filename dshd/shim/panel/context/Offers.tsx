// The cuts that the selection allows.
import type { scalpel } from '../api'
import type { Change } from '../changes/change'
import { confirm } from '../changes/Confirm'
import { Muted, Small } from '../parts'
import { rangesOf } from '../ranges'
import type { Key } from '../strings'
import { counted, sentenceCase, t, turnsName } from '../words'
import type { Selection } from './rows'

type Offer = [Key, Change] | false

function forTurns(rows: scalpel.TurnRow[]): Offer[] {
  const turns = rangesOf(rows.map(({ turn }) => turn))
  const live = rows.filter(({ state }) => state !== 'compacted')
  const sent = live.filter(({ state }) => state === 'sent')
  return [
    sent.length > 0 && ['drop', { op: 'drop', turns }],
    sent.some(({ cut, parts }) => !cut && parts.tool) && ['dropWork', { op: 'drop', turns, work: true }],
    live.length > 0 && ['summarise', { op: 'drop', turns, summary: '' }],
    live.some(({ state, cut, itemsPutAway }) => state === 'dropped' || cut || itemsPutAway) && [
      'restore',
      { op: 'undrop', turns },
    ],
    live.some(({ pinned }) => !pinned) && ['pin', { op: 'pin', turns }],
    rows.some(({ pinned }) => pinned) && ['unpin', { op: 'unpin', turns }],
  ]
}

function forItems(rows: scalpel.ItemRow[]): Offer[] {
  const sent = rows.filter(({ state }) => state === 'sent').map(({ id }) => id)
  const away = rows.filter(({ state, cut }) => state === 'dropped' && (cut === 'item' || cut === 'sweep')).map(({ id }) => id)
  return [
    sent.length > 0 && ['putAway', { op: 'drop', items: sent }],
    away.length > 0 && ['restore', { op: 'undrop', items: away }],
  ]
}

interface Props {
  context: scalpel.Context
  items: scalpel.ItemRow[]
  selection: Selection
  onClear(): void
}

export function Offers({ context, items, selection, onClear }: Props) {
  const isEmpty = !selection.turns.length && !selection.items.length
  const what = selection.items.length ? counted('items', selection.items.length) : turnsName(rangesOf(selection.turns))
  const offers = (
    selection.items.length
      ? forItems(items.filter(({ id }) => selection.items.includes(id)))
      : forTurns(context.turns.filter(({ turn }) => selection.turns.includes(turn)))
  ).filter((offer) => offer !== false)
  return (
    <div className="dshd-line dshd-offers" role="group" aria-label={t('selection')}>
      {isEmpty ? (
        <Muted>{t('selectHelp')}</Muted>
      ) : (
        <>
          <b role="status">{sentenceCase(what)}</b>
          {offers.map(([name, change]) => (
            <Small key={name} onClick={() => confirm({ session: context.sessionId, change, onDone: onClear })}>
              {t(name)}
            </Small>
          ))}
          {!offers.length && <Muted>{t('nothingToOffer')}</Muted>}
        </>
      )}
    </div>
  )
}
