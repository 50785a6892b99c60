// The panel's entry: where each view goes in DSH's page.
import { IconGaugeOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives'
import type { FC } from 'react'
import { Dock, onCommand } from './chat/Dock'
import { navigateWith } from './chat/navigation'
import { AnswerActions, Badges } from './chat/Turn'
import { startPolling } from './data'
import { Dialogs } from './dialogs'
import { Figure } from './guard/Figure'
import { Overview } from './overview/Overview'
import { Boundary } from './parts'
import { Settings } from './Settings'
import { STRINGS } from './strings'
import css from './style.css'
import { Tab, VIEW } from './Tab'
import { speakWith, t } from './words'

const NAMESPACE = 'dshd'
const ORDER = 20 // After the host's own entries.

export function mount(ctx: Dsh.Context) {
  ctx.effect(() => {
    const style = Object.assign(document.createElement('style'), { textContent: css })
    document.head.append(style)
    return () => style.remove()
  })
  ctx.effect(() => ctx.locale.register(NAMESPACE, STRINGS))
  ctx.effect(startPolling)
  ctx.on('command/executed', onCommand)
  speakWith(ctx.locale.bind(NAMESPACE))
  navigateWith(ctx)

  /** DSH draws a slot again when the language changes, and the key carries that to everything inside. */
  function fill<Props extends object>(name: string, View: FC<Props>, options: () => object, isPage = false) {
    const Guarded = (props: Props) => (
      <Boundary key={t('language')} fallback={isPage && t('crashed')}>
        <View {...props} />
      </Boundary>
    )
    ctx.slots.inject(name, () => {
      try {
        return ctx.slots.register({ name, order: ORDER, locale: NAMESPACE, ...options() }, Guarded)
      } catch (error) {
        console.error(`dshd: this DSH refuses its view in ${name}`, error) // The other views stay.
      }
    })
  }

  const plain = () => ({ id: VIEW })
  const labelled = () => ({ id: VIEW, label: () => t('name') })
  /** Only a tab is given a way to switch tabs. Borrowing the conversation's store brings its `actions`. */
  function withActions() {
    const store = ctx.slots.entries('conversation.session')[0]?.store
    return store ? { id: VIEW, store } : plain()
  }

  fill('conversation.view', Tab, labelled, true)
  fill('conversation.chat.turnTail', Badges, plain)
  fill('conversation.chat.assistant-actions', AnswerActions, withActions)
  ctx.slots.inject('conversation.view', () => fill('conversation.input.dock', Dock, withActions))
  fill('conversation.composer.dock', Figure, plain)
  fill('main', Overview, () => ({ key: VIEW }), true)
  fill('sidebar.panellist', ({ size }: { size: number }) => <IconGaugeOutlineRegular size={size} />, labelled)
  fill(
    'settings.section',
    () => (
      <div className="dshd-look">
        <Settings />
      </div>
    ),
    labelled,
    true,
  )
  fill('shell.overlay', Dialogs, plain)
}
