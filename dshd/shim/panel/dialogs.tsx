// One dialog at a time, in DSH's own frame. It is drawn apart from what opened it, which the change may remove.
import { Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactNode } from 'react'
import { isOffline } from './data'
import { Store, useStore } from './store'
import { t } from './words'

const shown = new Store<ReactNode>(null)
let rests: HTMLElement[] = []

export function openDialog(dialog: ReactNode) {
  rests = [...document.querySelectorAll<HTMLElement>('[data-dshd-rest]:focus-within')].reverse()
  shown.set(dialog)
}

/** DSH gives the focus back to the opener. If that is gone, it goes to the nearest thing around it. */
export function closeDialog() {
  shown.set(null)
  requestAnimationFrame(() => {
    if (document.activeElement === document.body) rests.find((rest) => rest.isConnected)?.focus({ preventScroll: true })
  })
}

export const Dialogs = () => useStore(shown)

export const Dialog = (props: { title: string; isWide?: boolean; footer?: ReactNode; children: ReactNode }) => (
  <Modal
    open
    title={props.title}
    closeLabel={t('close')}
    onClose={closeDialog}
    footer={props.footer}
    className={`dshd-look dshd-dialog ${props.isWide ? 'dshd-wide' : ''}`}
  >
    <div className="dshd-stack">
      {useStore(isOffline) && <p className="dshd-warning">{t('offline')}</p>}
      {props.children}
    </div>
  </Modal>
)
