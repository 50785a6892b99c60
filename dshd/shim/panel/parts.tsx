// Small pieces that the views share. Text from a log only ever becomes a text node, or goes through DSH's Markdown.
import { Button, MarkdownText, SegmentedControl, Tag } from '@deepseek-ai/dsh-client-ui-primitives'
import { Component, useId, useMemo, type ComponentProps, type ReactNode } from 'react'
import type { base } from './api'
import { call, refresh, type Failure } from './data'
import type { Key } from './strings'
import { explained, t } from './words'

export const Small = (props: ComponentProps<typeof Button>) => <Button size="sm" variant="outline" {...props} />
export const Label = ({ children }: { children: ReactNode }) => (
  <Tag tone="neutral" className="dshd-tag">
    {children}
  </Tag>
)
export const Muted = ({ children }: { children: ReactNode }) => <p className="dshd-muted">{children}</p>
export const Warning = ({ children }: { children: ReactNode }) => (
  <p className="dshd-warning" role="status">
    {children}
  </p>
)
export const Problem = ({ error }: { error?: Failure }) =>
  error && (
    <p className="dshd-problem" role="alert">
      {explained(error)}
    </p>
  )

export const Broken = ({ file }: { file: base.Breakage }) => (
  <Warning>{t(file.line ? 'brokenAt' : 'broken', { file: file.file, line: file.line ?? '', cause: file.cause })}</Warning>
)

/** `data-dshd-rest` marks where the focus goes if the button that had it is gone. */
export const Card = ({ title, children }: { title: string; children: ReactNode }) => (
  <section className="dshd-card" aria-label={title} tabIndex={-1} data-dshd-rest>
    <h3>{title}</h3>
    {children}
  </section>
)

export const Figures = ({ of }: { of: ([Key, ReactNode] | false)[] }) => (
  <dl className="dshd-figures">
    {of.map(
      (pair) =>
        pair && (
          <div key={pair[0]}>
            <dt>{t(pair[0])}</dt>
            <dd>{pair[1]}</dd>
          </div>
        ),
    )}
  </dl>
)

export const Notice = ({ title, help, children }: { title?: string; help: string; children?: ReactNode }) => (
  <div className="dshd-notice" role="status">
    {title && <h3>{title}</h3>}
    <Muted>{help}</Muted>
    {children}
  </div>
)

/** What stands in for a view whose query has no data. */
export function Waiting({ error }: { error?: Failure }) {
  if (!error) return <Notice help={t('loading')} />
  return (
    <Notice help={explained(error)}>
      {error.code !== 'setting-up' && <Small onClick={() => call('setUp', {}).then(refresh)}>{t('retry')}</Small>}
    </Notice>
  )
}

export function Tabs<T extends Key>(props: {
  label: string
  names: readonly T[]
  value: T
  onChange(value: NoInfer<T>): void
  children: ReactNode
}) {
  const id = useId()
  const options = props.names.map((value) => ({ value, label: t(value) }))
  return (
    <div className="dshd-stack">
      <div className="dshd-tabs">
        <SegmentedControl id={id} label={props.label} value={props.value} options={options} onChange={props.onChange} />
      </div>
      <div id={`${id}-${props.value}-panel`} role="tabpanel" aria-labelledby={`${id}-${props.value}`} className="dshd-stack">
        {props.children}
      </div>
    </div>
  )
}

export function Markdown({ text }: { text: string }) {
  const labels = useMemo(() => ({ code: { copyLabel: t('copy'), copiedLabel: t('copied') }, footnotes: t('footnotes') }), [])
  return <MarkdownText text={text} labels={labels} />
}

export class Boundary extends Component<{ fallback?: ReactNode; children: ReactNode }> {
  state = { hasFailed: false }

  static getDerivedStateFromError = () => ({ hasFailed: true })

  render() {
    return this.state.hasFailed ? this.props.fallback : this.props.children
  }
}
