// Small pieces that the pages share. Text from a log only ever becomes a text node.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.parts.js', factory: () => ({ build({ h, refresh, STRINGS }) {
  const DOWN = new Set(['down', 'stalled', 'timeout', 'garbled'])

  const count = (value) => value.toLocaleString('en-US')
  const about = (value) => `~${count(value)}`
  const sign = (value) => (value < 0 ? '−' : '+')
  const signed = (value) => (value ? `${sign(value)}${count(Math.abs(value))}` : '0')
  const tone = (value) => (value > 0 ? 'dshd-gain' : value < 0 ? 'dshd-loss' : 'dshd-muted')
  const rangeName = (t, [from, to]) => (from === to ? t('turnN', { n: from }) : t('turnRange', { from, to }))

  const box = (className) => (...children) => h('div', { className }, ...children)
  const stack = box('dshd-stack')
  const line = box('dshd-line')
  const muted = (text) => h('p', { className: 'dshd-muted' }, text)
  const button = (text, onClick, props) => h('button', { type: 'button', onClick, ...props }, text)
  const card = (title, ...children) => h('section', { className: 'dshd-card', 'aria-label': title }, h('h3', null, title), ...children)
  const figures = (...pairs) => h('dl', { className: 'dshd-figures' },
    pairs.filter(Boolean).map(([name, value]) => h('div', { key: name }, h('dt', null, name), h('dd', null, value))))
  const notice = (title, help, ...more) =>
    h('div', { className: 'dshd-notice', role: 'status' }, title && h('h3', null, title), muted(help), ...more)

  function explain(t, error) {
    if (DOWN.has(error.code)) return t('downHelp')
    return `error.${error.code}` in STRINGS.en ? t(`error.${error.code}`) : [error.message, error.fix].filter(Boolean).join('\n')
  }

  const problem = (t, error) => error && h('p', { className: 'dshd-problem', role: 'alert' }, explain(t, error))

  /** What stands in for a page whose query has no data. */
  function placeholder(t, { error }) {
    if (!error) return notice(null, t('loading'))
    if (error.code === 'unknown-session') return notice(t('emptyTitle'), t('emptyHelp'))
    return notice(t(DOWN.has(error.code) ? 'downTitle' : 'failedTitle'), explain(t, error), button(t('retry'), refresh))
  }

  return { count, about, sign, signed, tone, rangeName, stack, line, muted, button, card, figures, notice, problem, placeholder }
} }) })
