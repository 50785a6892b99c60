// The Savings page: the ledger, with losses shown as plainly as gains, and what was shortened.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.savings.js', factory: () => ({ build(kit) {
  const { React, h, sign, signed, tone, stack, line, muted, card, problem, placeholder, useQuery } = kit
  const ACCOUNTS = { trim: 1, dedupe: 1, edg: 1, reread: -1, inject: -1 }
  const MAX_BARS = 60
  const MIN_SLOTS = 20

  function money(amount, currency) {
    const size = Math.abs(amount)
    return amount ? `${sign(amount)}${currency === 'CNY' ? '¥' : '$'}${size.toFixed(size >= 1 ? 2 : size >= 1e-4 ? 4 : 6)}` : '0'
  }

  function SavingsPage({ t, session, turns }) {
    const cause = `${turns.turns.length} ${turns.sentTokens}`
    const queries = [useQuery('stats', { session }, cause), useQuery('stats', {}, cause), useQuery('shortened', { session }, cause)]
    const waiting = queries.find((query) => !query.data)
    if (waiting) return placeholder(t, waiting)
    const [own, all, { results, total, netByTurn }] = queries.map((query) => query.data)
    return stack(
      h('div', { className: 'dshd-halves' },
        headline(t, t('thisSession'), own, t('byTurn'), netByTurn.map(({ turn, net }) => [t('turnN', { n: turn }), net])),
        headline(t, t('allSessions'), all, t('byDay'), all.byDay.map(({ day, net }) => [day, net]))),
      h('div', { className: 'dshd-card' }, ledger(t, [own, all]), muted(t('estimates'))),
      card(t('shortened'),
        total > results.length && muted(t('latestOf', { n: results.length, total })),
        h('div', null, results.map((result) => h(Result, { key: result.messageId, t, session, result })),
          !total && muted(t('noShortened')))),
    )
  }

  const headline = (t, title, stats, chartTitle, points) => card(title,
    h('div', null,
      h('span', { className: `dshd-big ${tone(stats.net)}` }, signed(stats.net)), ' ', t(stats.net < 0 ? 'netLost' : 'netSaved'),
      muted(t('moneyWithDrops', { n: money(stats.money.net, stats.currency) }))),
    points.length ? chart(chartTitle, points.slice(-MAX_BARS)) : muted(t('noChart')))

  /** Gains stand on the line and losses hang from it, to one scale. */
  function chart(title, points) {
    const values = points.map(([, value]) => value)
    const [high, low] = [Math.max(0, ...values), Math.min(0, ...values)]
    const span = high - low || 1
    const slots = Math.max(MIN_SLOTS, points.length)
    const ends = [...new Set([points[0][0], points.at(-1)[0]])].join(' – ')
    return h('div', null,
      h('svg', { className: 'dshd-chart', viewBox: `0 0 ${slots} 1`, preserveAspectRatio: 'none', role: 'img', 'aria-label': title },
        h('line', { x1: 0, x2: slots, y1: high / span, y2: high / span }),
        points.map(([name, value], at) => h('rect', {
          key: name, className: tone(value), x: at + 0.15, width: 0.7,
          y: (high - Math.max(0, value)) / span, height: Math.abs(value) / span,
        }, h('title', null, `${name}: ${signed(value)}`)))),
      line(h('span', { className: 'dshd-muted dshd-fill' }, title), muted(ends)))
  }

  function ledger(t, columns) {
    const row = (name, tokensOf, account, style) => h('tr', { key: name, style }, h('th', { scope: 'row' }, t(name)),
      ...columns.flatMap((stats) => [
        h('td', { className: tone(tokensOf(stats)) }, signed(tokensOf(stats))),
        h('td', { className: 'dshd-muted' }, money(stats.money[account], stats.currency)),
      ]))
    return h('table', null,
      h('thead', null, h('tr', null,
        h('th', null, t('account')), h('th', { colSpan: 2 }, t('thisSession')), h('th', { colSpan: 2 }, t('allSessions')))),
      h('tbody', null,
        Object.entries(ACCOUNTS).map(([name, direction]) => row(name, (stats) => direction * stats.accounts[name], name)),
        row('net', (stats) => stats.net, 'router', { fontWeight: 600 }),
        row('drops', (stats) => stats.drops.tokens, 'drops')))
  }

  function Result({ t, session, result }) {
    const [open, setOpen] = React.useState(false)
    const { data, error } = useQuery('original', open ? { session, messageId: result.messageId } : null)
    const text = (name) => h('div', null, muted(t(name)), h('pre', { tabIndex: 0, 'aria-label': t(name) }, data[name]))
    return h('details', { className: 'dshd-result', onToggle: (event) => setOpen(event.target.open) },
      h('summary', null,
        h('span', { className: 'dshd-muted' }, t('turnN', { n: result.turn })),
        h('span', { className: 'dshd-fill dshd-clip' }, `${result.tool} ${result.subject}`),
        h('span', { className: 'dshd-muted' }, Object.keys(result.saved).map((account) => t(account)).join(' · ')),
        h('span', { className: 'dshd-gain' }, signed(result.savedTokens))),
      problem(t, error),
      data && h('div', { className: 'dshd-halves' }, text('shown'), text('original')))
  }

  return { SavingsPage }
} }) })
