// Why one session cost what it did.
import type { costs } from '../api'
import { canOpen, openTurn } from '../chat/navigation'
import { Chart } from '../context/Chart'
import { useQuery } from '../data'
import { closeDialog, Dialog } from '../dialogs'
import { LeftOut } from '../LeftOut'
import { Figures, Small, Waiting } from '../parts'
import { count, dotted, duration, money, share, t, turnName } from '../words'

const TURNS_SHOWN = 5

export function Explanation({ row, name }: { row: costs.Row; name: string }) {
  const { data, error } = useQuery('explain', { session: row.key }, '', Infinity)
  function open() {
    closeDialog()
    openTurn({ session: row.key, turn: data?.turns[0]?.turn ?? 1 })
  }
  return (
    <Dialog title={name} isWide footer={canOpen(row.key) && <Small onClick={open}>{t('openInChat')}</Small>}>
      {!data ? (
        <Waiting error={error} />
      ) : (
        <>
          <Figures
            of={[
              ['spent', money(data.cost, data.currency)],
              ['requests', count(data.requests.length)],
              data.subagentsCost > 0 && ['bySubagents', share(data.subagentsCost, data.cost, data.currency)],
              data.peakAdded > 0 && ['peakAdded', money(data.peakAdded, data.currency)],
            ]}
          />
          <LeftOut {...data} />
          {data.requests.length > 0 && <Chart {...data} />}
          <table className="dshd-table">
            <thead>
              <tr>
                <th>{t('costliestTurns')}</th>
                <th>{t('time')}</th>
                <th>{t('cost')}</th>
              </tr>
            </thead>
            <tbody>
              {data.turns.slice(0, TURNS_SHOWN).map(({ turn, prompt, cost, modelMs, toolsMs }) => (
                <tr key={turn}>
                  <th scope="row">
                    <span className="dshd-clip dshd-cell">{dotted(turnName(turn), prompt)}</span>
                  </th>
                  <td>{duration(modelMs + toolsMs)}</td>
                  <td>{money(cost, data.currency)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </>
      )}
    </Dialog>
  )
}
