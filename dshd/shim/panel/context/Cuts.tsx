// The rules in force, each with its undo.
import type { scalpel } from '../api'
import type { Change } from '../changes/change'
import { confirm } from '../changes/Confirm'
import { Card, Muted, Small } from '../parts'
import { counted, dotted, sentenceCase, t, turnsName } from '../words'

function nameOf({ kind, turns, count }: scalpel.CutRow) {
  if (kind === 'items' || kind === 'swept') return counted(kind === 'items' ? 'itemsPutAway' : 'itemsSwept', count)
  return sentenceCase(t(`cut.${kind}`, { turns: turnsName(turns) }))
}

function undoOf({ kind, turns, items }: scalpel.CutRow): Change {
  if (kind === 'pins') return { op: 'unpin', turns }
  if (kind === 'swept') return { op: 'undrop', swept: true }
  return kind === 'items' ? { op: 'undrop', items } : { op: 'undrop', turns, only: kind === 'audit' ? 'turns' : kind }
}

export function Cuts({ context: { sessionId: session, cuts, turns } }: { context: scalpel.Context }) {
  return (
    <Card title={t('rules')}>
      {!cuts.length && <Muted>{t(turns.some(({ state }) => state === 'compacted') ? 'noRulesButCompacted' : 'noRules')}</Muted>}
      <ul className="dshd-plain dshd-cuts">
        {cuts.map((cut) => {
          const name = nameOf(cut)
          const canChange = cut.status !== 'in-summary'
          const edit = () => confirm({ session, change: { op: 'drop', turns: cut.turns, summary: cut.text } })
          return (
            <li key={`${name} ${cut.owner} ${cut.status}`} className="dshd-line">
              <div className="dshd-fill">
                {name}
                {cut.kind === 'items' && <Muted>{cut.text}</Muted>}
                <Muted>{dotted(cut.status && t(`status.${cut.status}`), cut.owner && t('inherited'))}</Muted>
              </div>
              {canChange && cut.kind === 'summary' && (
                <Small aria-label={`${t('edit')}: ${name}`} onClick={edit}>
                  {t('edit')}
                </Small>
              )}
              {canChange && (
                <Small aria-label={`${t('undo')}: ${name}`} onClick={() => confirm({ session, change: undoOf(cut) })}>
                  {t('undo')}
                </Small>
              )}
            </li>
          )
        })}
      </ul>
    </Card>
  )
}
