// What DSH's page gives a plugin, as far as the panel uses it. DSH publishes no types for this version.

declare module '*.css' {
  const text: string
  export default text
}

declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, FC, InputHTMLAttributes, ReactNode } from 'react'

  export const Button: FC<
    ButtonHTMLAttributes<HTMLButtonElement> & { variant?: 'ghost' | 'outline' | 'primary'; size?: 'sm' | 'md' }
  >
  export const Input: FC<InputHTMLAttributes<HTMLInputElement>>
  export const Checkbox: FC<{ checked: boolean; label: string; onChange(checked: boolean): void }>
  export const Switch: FC<{ checked: boolean; label: string; onChange(checked: boolean): void }>
  export const Tag: FC<{ tone: 'neutral'; className?: string; children: ReactNode }>
  export const IconGaugeOutlineRegular: FC<{ size: number }>
  export const MarkdownText: FC<{ text: string; labels: { code: { copyLabel: string; copiedLabel: string }; footnotes: string } }>
  export const Modal: FC<{
    open: boolean
    title: string
    closeLabel: string
    className: string
    footer?: ReactNode
    children: ReactNode
    onClose(): void
  }>
  /** A list of tabs. It expects the selected one's panel to have the id `${id}-${value}-panel`. */
  export function SegmentedControl<T extends string>(props: {
    id: string
    label: string
    value: T
    options: { value: T; label: string }[]
    onChange(value: T): void
  }): ReactNode
}

declare namespace Dsh {
  type Translate = (key: string, values?: Record<string, string | number>) => string
  type Select<State> = <T>(selector: (state: State) => T) => T

  interface ChatNode {
    kind: string
    data: { turn: number; closing?: { finalNode: { messageId: string } } | null }
  }

  interface SessionProps {
    sessionId: string
    useSession: Select<{ running: boolean }>
    useChat: Select<{ nodes: { values(): Iterable<ChatNode> } }>
    useProjection(key: 'turnOutline'): { turn: number; seq: number }[] | undefined
    actions?: ViewActions
  }

  /** Those of the conversation's store, for a slot that borrows it. */
  interface ViewActions {
    setView?(view: string): void
    openView?(view: string): void
  }

  interface ViewProps extends SessionProps {
    viewRequest: { view: string; focus?: string | { turn?: number } } | null
    completeViewRequest(): void
  }

  interface CommandResult {
    kind: 'success' | 'error'
    text?: string
  }

  interface Services {
    uiWorkspace: { openSession(id: string): void }
    sessions: {
      list: { getSnapshot(): { byId: Record<string, unknown> } }
      binding(id: string): { session: { loadThrough(seq: number): Promise<void> } } | undefined
    }
  }

  interface Context {
    effect(start: () => () => void): void
    get<K extends keyof Services>(name: K): Services[K] | undefined
    on(event: 'command/executed', listener: (sessionId: string, name: string, result: CommandResult) => void): void
    locale: { register(namespace: string, strings: object): () => void; bind(namespace: string): Translate }
    slots: {
      inject(name: string, register: () => unknown): void
      register(options: object, component: unknown): unknown
      entries(name: string): { store?: unknown }[]
    }
  }
}
