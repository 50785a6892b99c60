// The Compare page: two or three answers in aligned columns.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.compare.js', factory: () => ({ build(kit) {
  const { React, h, count, stack, line, button, notice, problem, placeholder, useQuery, DropPreview } = kit
  const USAGE_FIELDS = ['inputTokens', 'cacheReadTokens', 'cacheWriteTokens', 'outputTokens']
  const OPTION_CHARS = 60

  const hitRate = (t, answer) => (answer.hitRate === null ? t('missing') : `${(answer.hitRate * 100).toFixed(1)}%`)
  const total = (t, answer) => (answer.usage ? count(answer.totalTokens) : t('missing'))

  function ComparePage({ t, session, turns, chosen, setChosen }) {
    const [diffOnly, setDiffOnly] = React.useState(false)
    const [search, setSearch] = React.useState('')
    const [doomed, setDoomed] = React.useState(null)
    const answered = React.useMemo(() => turns.turns.filter((turn) => turn.hasAnswer), [turns])
    const params = { session, answers: chosen.map((turn) => ({ turn })), diffOnly, search }
    const comparison = useQuery('compare', answered.length > 1 ? params : null, answered.length)
    const preview = useQuery('previewDrop', doomed && { session, from: doomed[0], to: doomed[0], also: doomed.slice(1) })
    if (answered.length < 2) return notice(t('needTwoTitle'), t('needTwoHelp'))

    const { data } = comparison
    const shown = chosen.length > 1 ? chosen : (data?.answers.map((answer) => answer.turn) ?? [])
    const choose = (numbers) => {
      setDoomed(null)
      setChosen(numbers.filter(Boolean))
    }
    const picker = (name, at) => h('label', { className: 'dshd-picker' }, t(name),
      h('select', { value: shown[at] ?? 0, onChange: (event) => choose(Object.assign([...shown], { [at]: Number(event.target.value) })) },
        (at === 2 || !shown[at]) && h('option', { value: 0 }, t('none')),
        h(Options, { t, answered })))
    const stateOf = (number) => turns.turns.find((turn) => turn.turn === number)?.state

    return stack(
      h('div', { className: 'dshd-line', style: { alignItems: 'end' } },
        picker('left', 0),
        button('⇄', () => choose([shown[1], shown[0], shown[2]]), { 'aria-label': t('swap'), title: t('swap') }),
        picker('right', 1),
        picker('third', 2)),
      line(
        h('input', { type: 'search', value: search, placeholder: t('search'), 'aria-label': t('search'),
          onChange: (event) => setSearch(event.target.value) }),
        h('label', { className: 'dshd-line dshd-fill' },
          h('input', { type: 'checkbox', checked: diffOnly, onChange: () => setDiffOnly(!diffOnly) }), t('diffOnly')),
        data && h('span', { className: 'dshd-muted' }, t('differing', { n: data.differentRows, total: data.totalRows }))),
      doomed && h(DropPreview, { t, session, preview, onClose: () => setDoomed(null) }),
      !data && (problem(t, comparison.error) ?? placeholder(t, comparison)),
      data && usageTable(t, data.answers),
      data && h('div', { className: 'dshd-diff', role: 'table', 'aria-label': t('compare'), style: { '--columns': data.answers.length } },
        h('div', { className: 'dshd-pair', role: 'row' }, h('div', { role: 'columnheader' }),
          ...data.answers.map((answer) => head(t, answer, data.answers, stateOf, setDoomed))),
        h(Rows, { t, data, hiddenAs: search ? 'unmatchedHidden' : 'equalHidden' })),
    )
  }

  const Options = React.memo(({ t, answered }) => answered.map(({ turn, prompt }) =>
    h('option', { key: turn, value: turn }, `${t('turnN', { n: turn })} · ${prompt.slice(0, OPTION_CHARS)}`)))

  function head(t, answer, answers, stateOf, setDoomed) {
    const others = answers.map((other) => other.turn).filter((turn) => turn !== answer.turn && stateOf(turn) === 'sent')
    const state = stateOf(answer.turn)
    return h('div', { className: 'dshd-head', role: 'columnheader' },
      h('h3', null, t('turnN', { n: answer.turn }), state && state !== 'sent' && ` · ${t(state)}`),
      h('div', { className: 'dshd-muted' }, `${t('tokensN', { n: total(t, answer) })} · ${t('hitRateN', { n: hitRate(t, answer) })}`),
      button(t(answers.length > 2 ? 'keepThisOfThree' : 'keepThis'), () => setDoomed(others),
        { disabled: !others.length || state !== 'sent' }))
  }

  function usageTable(t, answers) {
    const field = (name) => (answer) => (answer.usage && !answer.unreported.includes(name) ? count(answer.usage[name]) : t('missing'))
    const row = (name, value) =>
      h('tr', { key: name }, h('th', { scope: 'row' }, t(name)), ...answers.map((answer) => h('td', null, value(answer))))
    return h('details', null,
      h('summary', { className: 'dshd-muted' }, t('usage')),
      h('table', { style: { maxWidth: 640 } },
        h('thead', null, row('turn', (answer) => answer.turn)),
        h('tbody', null,
          row('model', (answer) => answer.model ?? t('missing')),
          row('total', (answer) => total(t, answer)),
          USAGE_FIELDS.map((name) => row(name, field(name))),
          row('hitRate', (answer) => hitRate(t, answer)))))
  }

  const Rows = React.memo(({ t, data, hiddenAs }) => {
    const gap = (from, to) => to > from && h('div', { key: `gap ${from}`, className: 'dshd-gap', role: 'row' },
      h('span', { role: 'cell' }, `⋯ ${t(hiddenAs, { n: to - from })} ⋯`))
    const after = (row) => (row ? row.index + 1 : 0)
    return [
      ...data.rows.flatMap((row, at) => [
        gap(after(data.rows[at - 1]), row.index),
        h('div', { key: row.index, className: 'dshd-pair', role: 'row' },
          h('div', { role: 'rowheader', 'aria-label': t(row.same ? 'same' : 'different') }, row.same ? '=' : '≠'),
          ...row.cells.map((spans) => cell(t, spans))),
      ]),
      gap(after(data.rows.at(-1)), data.totalRows),
    ]
  })

  function cell(t, spans) {
    if (!spans) return h('div', { className: 'dshd-absent', role: 'cell', 'aria-label': t('absent') })
    const className = /^\s*(```|~~~)/.test(spans[0].text) ? 'dshd-text dshd-code' : 'dshd-text'
    // The row's ≠ already marks a paragraph that differs wholly; underlining all of it would only hinder reading.
    const mark = spans.length === 1 ? 'dshd-whole' : undefined
    return h('div', { className, role: 'cell' },
      spans.map(({ text, changed }, key) => (changed ? h('mark', { key, className: mark }, text) : text)))
  }

  return { ComparePage }
} }) })
