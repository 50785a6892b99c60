// The Context page: what the next request holds, and the ways to make it smaller.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.context.js', factory: () => ({ build(kit) {
  const { React, h, about, rangeName, stack, line, muted, button, card, figures, problem } = kit
  const { useQuery, useRuleChange, DropPreview, TurnTable, legend } = kit
  const PRESETS = ['200K', '500K', '1M']
  const DEFAULT_KEEP = 2

  function parseBudget(text) {
    const found = /^(\d{1,12}(?:\.\d+)?)\s*([km]?)$/i.exec(text.trim().replace(/,(?=\d{3})/g, ''))
    return found ? Math.round(Number(found[1]) * { '': 1, k: 1e3, m: 1e6 }[found[2].toLowerCase()]) : 0
  }

  function ContextPage({ t, session, turns }) {
    // Either `picks`, one or two turn numbers, or `budget`, as it was typed.
    const [{ picks, budget = '' }, setChoice] = React.useState({})
    const [keep, setKeep] = React.useState(DEFAULT_KEEP)
    const selected = picks && [Math.min(...picks), Math.max(...picks)]
    const tokens = parseBudget(budget)
    const byRange = useQuery('previewDrop', selected && { session, from: selected[0], to: selected[1] }, turns.sentTokens)
    const keeping = Math.max(0, Math.floor(keep) || 0)
    const byBudget = useQuery('previewBudget', tokens ? { session, budget: tokens, keep: keeping } : null, turns.sentTokens)
    const clear = () => setChoice({})
    const onPick = (turn) => setChoice(picks?.length !== 1 ? { picks: [turn] } : picks[0] === turn ? {} : { picks: [...picks, turn] })
    const dropped = turns.turns.reduce((sum, turn) => sum + (turn.state === 'dropped' ? turn.tokens : 0), 0)

    return stack(
      figures(
        [t('nextRequest'), about(turns.sentTokens)],
        [t('overhead'), about(turns.overhead.tokens)],
        dropped > 0 && [t('droppedTokens'), about(dropped)]),
      h('div', { className: 'dshd-split' },
        h('div', { className: 'dshd-stack', style: { gap: 8 } },
          h(TurnTable, { t, turns: turns.turns, selected: selected ?? byBudget.data?.turns[0], onPick, onClear: clear }),
          h('div', { className: 'dshd-line', style: { gap: '4px 14px' } },
            legend(t), h('span', { className: 'dshd-fill' }), muted(t('selectHelp')))),
        stack(
          selected && h(DropPreview, { t, session, preview: byRange, onClose: clear }),
          h(Rules, { t, session, rules: turns.rules }),
          budgetCard(t, budget, (text) => setChoice({ budget: text }), keep, setKeep),
          tokens > 0 && h(DropPreview, { t, session, preview: byBudget, onClose: clear }),
          turns.largestResults.length > 0 && largestCard(t, turns.largestResults))),
    )
  }

  function budgetCard(t, budget, setBudget, keep, setKeep) {
    return card(t('budget'),
      line(...PRESETS.map((preset) => button(preset, () => setBudget(preset), { 'aria-pressed': budget === preset }))),
      h('input', { value: budget, placeholder: t('customBudget'), 'aria-label': t('customBudget'),
        onChange: (event) => setBudget(event.target.value) }),
      budget.trim() && !parseBudget(budget) && h('p', { className: 'dshd-problem' }, t('badBudget')),
      h('label', { className: 'dshd-line' }, h('span', { className: 'dshd-fill' }, t('keepLast')),
        h('input', { type: 'number', min: 0, value: keep, style: { width: 72 }, onChange: (event) => setKeep(event.target.value) })))
  }

  function Rules({ t, session, rules }) {
    const change = useRuleChange(session)
    const row = ({ from, to, owner, dryRun, applied }) => {
      const name = rangeName(t, [from, to])
      const status = dryRun ? t('auditOnly') : applied ? `✓ ${t('applied')}` : t('waiting')
      return h('div', { key: `${owner} ${from}`, className: 'dshd-line' },
        h('div', { className: 'dshd-fill', title: owner ?? undefined }, name, muted(owner ? `${status} · ${t('inherited')}` : status)),
        button(t('undo'), () => change.run('undrop', [[from, to]]), { disabled: change.busy, 'aria-label': `${t('undo')}: ${name}` }))
    }
    return card(t('rules'), rules.length ? rules.map(row) : muted(t('noRules')), problem(t, change.error))
  }

  const largestCard = (t, results) => card(t('largest'), ...results.map(({ turn, tool, subject, tokens }) => line(
    h('span', { className: 'dshd-muted' }, t('turnN', { n: turn })),
    h('span', { className: 'dshd-fill dshd-clip', title: subject }, `${tool} ${subject}`),
    h('span', null, about(tokens)))))

  return { ContextPage }
} }) })
