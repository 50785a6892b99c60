// A change of a session's rule: how to ask for its preview, and what to call it.
import type { scalpel } from '../api'
import { useQuery } from '../data'
import type { Range } from '../ranges'
import type { Key } from '../strings'
import { about, counted, listed, t, turnsName } from '../words'

export type Change =
  | { op: 'drop'; turns?: Range[]; items?: string[]; work?: boolean; summary?: string }
  | { op: 'undrop'; turns?: Range[]; items?: string[]; swept?: boolean; only?: 'turns' | 'summary' | 'work' }
  | { op: 'budget'; budget: number; keep: number; gentle: boolean }
  | { op: 'sweep' }
  | { op: 'pin' | 'unpin'; turns: Range[] }

const PREVIEWS = {
  drop: 'previewDrop',
  undrop: 'previewUndrop',
  budget: 'previewBudget',
  sweep: 'previewSweep',
  pin: 'previewPin',
  unpin: 'previewPin',
} as const

export function usePreview(session: string, { op, ...params }: Change) {
  return useQuery(PREVIEWS[op], { session, ...params, pinned: op === 'pin' })
}

export function verbOf(change: Change): Key {
  if (change.op === 'drop') return change.summary !== undefined ? 'summarise' : change.items ? 'putAway' : 'drop'
  return ({ undrop: 'restore', budget: 'drop', sweep: 'putAway', pin: 'pin', unpin: 'unpin' } as const)[change.op]
}

/** Everything that a rule names, such as "turns 2–3, the work in turn 5, 4 items". */
function named(rule: scalpel.RuleEntry, asPlainTurns = false) {
  const items = (rule.dropItems?.length ?? 0) + (rule.sweptItems?.length ?? 0)
  return listed([
    rule.dropTurns.length && turnsName(rule.dropTurns),
    ...(rule.summaries ?? []).map(({ turns }) =>
      asPlainTurns ? turnsName(turns) : t('summarised', { turns: turnsName(turns) }),
    ),
    rule.dropWork?.length && t('workIn', { turns: turnsName(rule.dropWork) }),
    items && counted('items', items),
  ])
}

/** From the preview, and so from what will be written. */
export function titleOf(change: Change, preview?: scalpel.Preview) {
  const cuts =
    preview && (change.op === 'undrop' ? named(preview.about) : named(preview.added, true) || named(preview.about, true))
  const what = change.op === 'pin' || change.op === 'unpin' ? turnsName(change.turns) : cuts
  return what ? t('doWhat', { verb: t(verbOf(change)), what }) : t(change.op === 'sweep' ? 'sweep' : verbOf(change))
}

export const putBackWarning = ({ tokens, turns }: scalpel.PutBack) => t('putBack', { n: about(tokens), turns: turnsName(turns) })

export const shortId = (id: string) => id.replace(/^session-(\w{8}).*/, '$1')
