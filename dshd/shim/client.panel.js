// The tab itself: three pages, and what stands in for them when there is nothing to show.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.panel.js', factory: () => ({ build(kit) {
  const { React, h, stack, notice, placeholder, useTurns } = kit
  const VIEW = 'dshd'
  const PAGES = { compare: kit.ComparePage, context: kit.ContextPage, savings: kit.SavingsPage }
  const NAMES = Object.keys(PAGES)
  // DSH unmounts a tab that is not selected, so the choice of page lives out here.
  const remembered = { page: 'context', focus: undefined }

  class Boundary extends React.Component {
    state = {}
    static getDerivedStateFromError = () => ({ failed: true })
    render() {
      return this.state.failed ? this.props.fallback : this.props.children
    }
  }

  function Pages(props) {
    const { t, sessionId, viewRequest, completeViewRequest } = props
    const [page, setPage] = React.useState(remembered.page)
    const [chosen, setChosen] = React.useState([])
    const turns = useTurns(props)
    remembered.page = page

    React.useEffect(() => {
      const asked = viewRequest?.view === VIEW
      // A view's focus is a string, or on newer hosts an object such as {kind, turn, step}.
      const focus = remembered.focus ?? (asked && Number(viewRequest.focus?.turn ?? viewRequest.focus))
      remembered.focus = undefined
      if (focus) {
        setPage('compare')
        setChosen([focus])
      }
      if (asked) completeViewRequest()
    }, [viewRequest])

    function onKeyDown(event) {
      const step = { ArrowRight: 1, ArrowLeft: NAMES.length - 1 }[event.key]
      if (!step) return
      const at = (NAMES.indexOf(page) + step) % NAMES.length
      setPage(NAMES[at])
      event.currentTarget.children[at].focus()
    }

    const { data } = turns
    const body = !data ? placeholder(t, turns)
      : !data.turns.length && page !== 'savings' ? notice(t('emptyTitle'), t('emptyHelp'))
        : h(PAGES[page], { t, session: sessionId, turns: data, chosen, setChosen })
    return stack(
      h('div', { role: 'tablist', 'aria-label': t('tab'), onKeyDown }, NAMES.map((name) => h('button', {
        key: name, type: 'button', role: 'tab', 'aria-selected': name === page, tabIndex: name === page ? 0 : -1,
        onClick: () => setPage(name),
      }, t(name)))),
      data?.rulesError && h('p', { className: 'dshd-problem', role: 'alert' }, t('brokenRules', data.rulesError)),
      h('div', { role: 'tabpanel', 'aria-label': t(page) }, h(Boundary, { key: page, fallback: notice(null, t('crashed')) }, body)),
    )
  }

  // The attribute tells DSH that this view leaves room for the composer, which floats over it.
  const Panel = (props) => h('div', { className: 'dshd', 'data-conversation-composer-overlay': '' },
    h('div', { className: 'dshd-page' }, h(Pages, { ...props, key: props.sessionId })))

  return { VIEW, Panel, Boundary, remembered }
} }) })
