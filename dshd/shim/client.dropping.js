// The step between choosing turns and dropping them: what it would save, and what it would cost.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.dropping.js', factory: () => ({ build(kit) {
  const { h, about, count, rangeName, line, muted, button, figures, problem, useRuleChange } = kit

  function DropPreview({ t, session, preview: { data, error, stale }, onClose }) {
    const change = useRuleChange(session)
    const frame = (...children) =>
      h('section', { className: 'dshd-card dshd-preview', 'aria-label': t('preview'), 'aria-live': 'polite' }, ...children)
    const cancel = button(t('cancel'), onClose)
    if (error) return frame(problem(t, error), line(cancel))
    if (!data) return frame(muted(t('loading')))
    if (!data.turns.length) {
      const [key, tokens] = data.fits ? ['alreadyFits', data.tokensBefore] : ['cannotFit', data.smallestTokens]
      return frame(h('p', null, t(key, { n: count(tokens) })))
    }
    const apply = async () => (await change.run('drop', data.turns)) && onClose()
    const requests = data.paybackRequests
    return frame(
      h('h3', null, t('dropWhat', { what: data.turns.map((range) => rangeName(t, range)).join(', ') })),
      figures(
        [t('tokensLeft'), `${about(data.tokensBefore)} → ${about(data.tokensAfter)}`],
        [t('goesCold'), about(data.coldTokens)],
        requests !== null && [t('payback'), requests ? t('requestsN', { n: count(requests) }) : t('atOnce')],
      ),
      data.forks.length > 0 && h('p', null, t('forks', { n: data.forks.length })),
      muted(t('finality')),
      problem(t, change.error),
      line(button(t('apply'), apply, { className: 'dshd-primary', disabled: change.busy || stale }), cancel),
    )
  }

  return { DropPreview }
} }) })
