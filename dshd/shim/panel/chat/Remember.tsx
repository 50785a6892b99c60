// Turn a correction into a line of the workspace's AGENTS.local.md.
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { useWriter } from '../data'
import { closeDialog, Dialog } from '../dialogs'
import { Muted, Problem } from '../parts'
import { t } from '../words'

export function Remember({ session, prompt }: { session: string; prompt: string }) {
  const [line, setLine] = useState(prompt)
  const [told, setTold] = useState('')
  const { write, isBusy, error } = useWriter()
  const isReady = Boolean(line.trim()) && !isBusy
  const save = async () => isReady && setTold((await write('remember', { session, line }))?.told ?? '')
  if (told)
    return (
      <Dialog title={t('done')} footer={<Button onClick={closeDialog}>{t('close')}</Button>}>
        <p className="dshd-told" role="status">
          {told}
        </p>
      </Dialog>
    )
  const footer = (
    <>
      <Button variant="outline" onClick={closeDialog}>
        {t('cancel')}
      </Button>
      <Button variant="primary" aria-disabled={!isReady} onClick={save}>
        {t('remember')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('rememberTitle')} footer={footer}>
      <textarea
        rows={3}
        value={line}
        aria-label={t('rememberTitle')}
        data-modal-autofocus
        onChange={(event) => setLine(event.target.value)}
      />
      <Muted>{t('rememberHelp')}</Muted>
      <Problem error={error} />
    </Dialog>
  )
}
