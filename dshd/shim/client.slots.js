// The ways in: the tab, the action on each answer, and the badge on a dropped turn.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.slots.js', factory: () => ({ build(kit) {
  const { h, button, problem, useTurns, useRuleChange, STRINGS, CSS, VIEW, Panel, Boundary, remembered } = kit
  const NAMESPACE = 'dshd'
  const ORDER = 20 // After the host's own entries.
  const MORE = '[aria-haspopup=menu]:is([data-conversation-tabs] *, [data-conversation-tabs] ~ *, [data-conversation-tabs] ~ * *)'
  const MENU_FRAMES = 30

  /** Newer hosts fold a tab that does not fit, or is not pinned, into a More menu beside the others. */
  async function clickTab(label) {
    const named = (selector) => [...document.querySelectorAll(selector)].find((item) => item.textContent.trim() === label)
    let target = named('[data-conversation-tabs] [role=tab]')
    if (!target) /** @type {HTMLElement} */ (document.querySelector(MORE))?.click()
    for (let frame = 0; !target && frame < MENU_FRAMES; frame++) {
      await new Promise(requestAnimationFrame)
      target = named('[role^=menuitem]')
    }
    target?.click()
  }

  function CompareAction({ t, messageId, actions, useChat }) {
    const closes = (node) => node.kind === 'turn-tail' && node.data.closing?.finalNode.messageId === messageId
    const turn = useChat((chat) => [...chat.nodes.values()].find(closes)?.data.turn)
    // The turn goes by a variable of our own, as the form of a view's focus differs between hosts.
    function open() {
      remembered.focus = turn
      const select = actions?.setView ?? actions?.openView
      if (select) select(VIEW)
      else clickTab(t('tab'))
    }
    return button(`⚖\ufe0e ${t('compare')}`, open, { className: 'dshd-action' })
  }

  function DroppedBadge(props) {
    const { t, sessionId, turn: { turn } } = props
    const { data } = useTurns(props)
    const change = useRuleChange(sessionId)
    if (data?.turns.find((row) => row.turn === turn)?.state !== 'dropped') return null
    const restore = () => change.run('undrop', [[turn, turn]])
    return h('div', null,
      button(t('badge'), restore, { className: 'dshd-badge', title: t('badgeHint'), disabled: change.busy }),
      problem(t, change.error))
  }

  function mount(ctx) {
    ctx.effect(() => {
      const style = Object.assign(document.createElement('style'), { textContent: CSS })
      document.head.append(style)
      return () => style.remove()
    })
    ctx.effect(() => ctx.locale.register(NAMESPACE, STRINGS))
    const t = ctx.locale.bind(NAMESPACE)
    const fill = (name, options, Component, fallback = null) => ctx.slots.inject(name, () => ctx.slots.register(
      { name, order: ORDER, locale: NAMESPACE, ...options() }, (props) => h(Boundary, { fallback }, h(Component, props))))

    fill('conversation.view', () => ({ id: VIEW, label: () => t('tab') }), Panel, t('crashed'))
    fill('conversation.chat.turnTail', () => ({ id: 'dshd-badge' }), DroppedBadge)
    fill('conversation.chat.assistant-actions', () => {
      // An action is given no way to switch tabs. Borrowing the conversation's store brings its `actions`.
      const store = ctx.slots.entries('conversation.session')[0]?.store
      return { id: 'dshd-compare', ...(store && { store }) }
    }, CompareAction)
  }

  return { mount }
} }) })
