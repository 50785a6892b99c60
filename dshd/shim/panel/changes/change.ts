// A change of a session's rule: how to ask for its preview, and what that preview means in words.
import type { scalpel } from '../api'
import { useQuery } from '../data'
import type { Range } from '../ranges'
import type { Key } from '../strings'
import { about, count, counted, listed, obstacleText, sentenceCase, t, turnsName } from '../words'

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

const isCutting = ({ op }: Change) => op === 'drop' || op === 'budget' || op === 'sweep'

/** Why there is nothing to confirm, if so. */
export function refusalOf(change: Change, preview: scalpel.Preview) {
  if (isCutting(change) && preview.obstacle && preview.obstacle.code !== 'no-shim') return obstacleText(preview.obstacle)
  if (named(preview.added) || named(preview.removed) || preview.added.keepTurns?.length || preview.added.keepItems?.length) {
    return ''
  }
  if (preview.added.pinTurns?.length || preview.removed.pinTurns?.length) return ''
  if (change.op === 'sweep') return t('sweepFreesLittle', { n: count(preview.tokensBefore - (preview.smallestTokens ?? 0)) })
  if (change.op === 'unpin' && preview.pinned.length) return t('inheritedPin')
  if (change.op !== 'budget') return t('alreadySo')
  return preview.fits
    ? t('alreadyFits', { n: count(preview.tokensBefore) })
    : t('cannotFit', { n: count(preview.smallestTokens ?? 0) })
}

export const putBackWarning = ({ tokens, turns }: scalpel.PutBack) => t('putBack', { n: about(tokens), turns: turnsName(turns) })

/** All that the command would warn of. */
export function warningsOf(change: Change, preview: scalpel.Preview) {
  const ifAny = (key: Key, ranges: Range[]) => ranges.length > 0 && sentenceCase(t(key, { turns: turnsName(ranges) }))
  const isCut = isCutting(change)
  return [
    ...preview.warnings.map(sentenceCase),
    isCut && preview.tokensAfter > preview.tokensBefore && t(preview.putBack.tokens ? 'larger' : 'largerByStub'),
    isCut && preview.putBack.tokens > 0 && putBackWarning(preview.putBack),
    isCut && ifAny('stillInSummary', preview.compactedTurns),
    isCut && ifAny('partlyInSummary', preview.partlyCompactedTurns),
    ifAny('followsSummary', preview.broughtBack),
    change.op === 'undrop' && named(preview.stillOut) && t('stillOut', { what: named(preview.stillOut) }),
    change.op === 'undrop' && preview.added.summaries?.length && t('summaryComesBack'),
    change.op === 'pin' && named(preview.about) && t('pinRestoresNothing', { what: named(preview.about) }),
    ifAny('questionKept', preview.questionsKept),
    ifAny('noLongerAudited', preview.noLongerAudited),
    preview.forks.length > 0 && `${counted('forks', preview.forks.length)} ${listed(preview.forks.map(shortId))}`,
  ].filter((warning) => typeof warning === 'string' && warning !== '') as string[]
}

export const shortId = (id: string) => id.replace(/^session-(\w{8}).*/, '$1')
