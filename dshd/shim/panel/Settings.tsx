// The settings that the panel can change. The `dshd` command writes them, and keeps the rest of the file as it is.
import { Input, Switch } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState, type FormEvent } from 'react'
import { useQuery, useWriter } from './data'
import { LimitFields } from './guard/Limits'
import { Health, Offline } from './Health'
import { Broken, Card, Muted, Problem, Small, Waiting, Warning } from './parts'
import type { Key } from './strings'
import { count, sentenceCase, t, tokensIn } from './words'

const PRESETS = ['off', 'lossless', 'balanced', 'lean'] as const
const CURRENCIES = ['USD', 'CNY'] as const

/** Without a session, in DSH's own settings. */
export function Settings({ session }: { session?: string }) {
  const { data: settings, error } = useQuery('config', {})
  const own = useQuery('preset', session ? { session } : null).data
  const { write, error: refusal } = useWriter()
  if (!settings) return <Waiting error={error} />

  const presets = PRESETS.map((name): [string, string] => [name, t(`preset.${name}`)])
  return (
    <div className="dshd-stack dshd-settings">
      <Offline />
      {settings.errors.map((file) => (
        <Broken key={file.file} file={file} />
      ))}
      {settings.notices.map((notice) => (
        <Warning key={notice}>{sentenceCase(notice)}</Warning>
      ))}
      <Problem error={refusal ?? error} />
      <Card title={t('limits')}>
        <LimitFields />
      </Card>
      <Card title={t('accidents')}>
        <Toggle label="loopsHelp" isOn={settings.loops > 0} onChange={(value) => write('set', { name: 'loops', value })} />
        <Toggle label="repeatsHelp" isOn={settings.repeats} onChange={(value) => write('set', { name: 'repeats', value })} />
      </Card>
      <Card title={t('toolOutput')}>
        {own && (
          <Choice
            label="presetOwn"
            value={own.isOwn ? own.preset : 'default'}
            options={[['default', t('asForAll')], ...presets]}
            onChange={(name) => write('setPreset', { name, session })}
          />
        )}
        <Choice label="presetAll" value={settings.preset} options={presets} onChange={(name) => write('setPreset', { name })} />
        <dl className="dshd-terms dshd-muted">
          {PRESETS.map((name) => (
            <div key={name}>
              <dt>{t(`preset.${name}`)}</dt>
              <dd>{t(`presetHelp.${name}`)}</dd>
            </div>
          ))}
        </dl>
      </Card>
      <Card title={t('context')}>
        <Ceiling />
      </Card>
      <Card title={t('notes')}>
        <div className="dshd-line">
          <div className="dshd-fill">
            <Muted>{t('notesHelp')}</Muted>
          </div>
          <Switch
            checked={settings.notes}
            label={t('notes')}
            onChange={(isOn) => write('set', { name: 'notes', value: isOn ? 'on' : 'off' })}
          />
        </div>
      </Card>
      <Card title={t('money')}>
        <Choice
          label="currency"
          value={settings.currency}
          options={CURRENCIES.map((name) => [name, t(name)])}
          onChange={(value) => write('set', { name: 'currency', value })}
        />
      </Card>
      <Health />
      <Muted>{t('moreSettings', { file: settings.file })}</Muted>
    </div>
  )
}

const Toggle = (props: { label: Key; isOn: boolean; onChange(value: 'on' | 'off'): unknown }) => (
  <div className="dshd-line">
    <span className="dshd-fill">{t(props.label)}</span>
    <Switch checked={props.isOn} label={t(props.label)} onChange={(isOn) => props.onChange(isOn ? 'on' : 'off')} />
  </div>
)

/** It shows the new value while that is being written, or arrow keys could not get past the next option. */
function Choice(props: { label: Key; value: string; options: [string, string][]; onChange(value: string): Promise<unknown> }) {
  const [wanted, setWanted] = useState<string>()
  const [queue] = useState({ last: Promise.resolve() })
  function choose(value: string) {
    setWanted(value)
    queue.last = queue.last
      .then(() => props.onChange(value))
      .then(() => setWanted((latest) => (latest === value ? undefined : latest)))
  }
  return (
    <label className="dshd-line">
      <span className="dshd-fill">{t(props.label)}</span>
      <select value={wanted ?? props.value} onChange={(event) => choose(event.target.value)}>
        {props.options.map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </label>
  )
}

export function Ceiling() {
  const { ceiling, keepRequests = 0 } = useQuery('config', {}).data ?? {}
  const [typed, setTyped] = useState<string>()
  const [isRefused, setRefused] = useState(false)
  const { write, error, forget } = useWriter()

  function onType(text: string) {
    setTyped(text)
    setRefused(false)
    forget()
  }

  async function onSubmit(event: FormEvent) {
    event.preventDefault()
    if (typed === undefined) return
    const isOff = ['', '0', 'off', t('ceilingOff').toLowerCase()].includes(typed.trim().toLowerCase())
    const value = isOff ? 'off' : tokensIn(typed) && typed.trim()
    setRefused(!value)
    if (value && (await write('set', { name: 'ceiling', value }))) setTyped(undefined)
  }

  return (
    <form className="dshd-form" onSubmit={onSubmit}>
      <label className="dshd-field">
        {t('ceiling')}
        <Input
          value={typed ?? (ceiling ? count(ceiling) : '')}
          placeholder={t('ceilingOff')}
          onChange={(event) => onType(event.target.value)}
        />
      </label>
      <Small type="submit" aria-disabled={typed === undefined}>
        {t('save')}
      </Small>
      {isRefused && (
        <p className="dshd-problem" role="alert">
          {t('badTokens')}
        </p>
      )}
      <Problem error={error} />
      <p className="dshd-muted" role="status">
        {ceiling ? t('ceilingOn', { n: count(ceiling), steps: keepRequests }) : t('ceilingHelp')}
      </p>
    </form>
  )
}
