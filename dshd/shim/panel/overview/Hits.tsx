// What a search found, by session. A hit opens at the match.
import { useEffect, useRef, useState } from 'react'
import type { search } from '../api'
import { canOpen, openTurn } from '../chat/navigation'
import { useLatest, useQuery } from '../data'
import { closeDialog, Dialog, openDialog } from '../dialogs'
import { showWords } from '../highlights'
import { Label, Markdown, Muted, Notice, Problem, Small, Waiting, Warning } from '../parts'
import { counted, dotted, sentenceCase, t, turnName } from '../words'

const PENDING_MS = 2000
const HITS_A_PAGE = 20

export function Hits({ query }: { query: string }) {
  const [limit, setLimit] = useState(HITS_A_PAGE)
  const [everyMs, setEveryMs] = useState(Infinity)
  const { data, error, isStale } = useLatest(useQuery('search', { query, limit }, '', everyMs))
  useEffect(() => setEveryMs(data?.pending ? PENDING_MS : Infinity), [data?.pending])
  if (!data) return error && error.code !== 'timeout' ? <Waiting error={error} /> : <Notice help={t('indexing')} />
  const found = data.more ? t('bestHits', { n: data.hits.length }) : counted('hits', data.hits.length)
  return (
    <>
      <Problem error={error} />
      {data.warnings.map((warning) => (
        <Warning key={warning}>{sentenceCase(warning)}</Warning>
      ))}
      {data.hits.length ? (
        <p className="dshd-muted" role="status">
          {data.partial ? t('partialHits') : found}
        </p>
      ) : (
        <Notice title={t('noHits')} help={t('searchHelp')} />
      )}
      <ul className="dshd-plain dshd-stack" aria-busy={isStale}>
        {[...Map.groupBy(data.hits, (hit) => hit.session)].map(([session, hits]) => (
          <li key={session}>
            <div className="dshd-what dshd-found-in">
              <b className="dshd-clip">{hits[0].title || hits[0].name}</b>
              {hits[0].subagent && <Label>{t('subagent')}</Label>}
              {hits[0].archived && <Label>{t('archived')}</Label>}
              <span className="dshd-muted dshd-clip">{hits[0].cwd}</span>
            </div>
            {hits.map((hit) => (
              <Hit key={`${hit.turn} ${hit.kind}`} hit={hit} />
            ))}
          </li>
        ))}
      </ul>
      {data.more && (
        <div>
          <Small onClick={() => setLimit(limit * 2)}>{t('showMore')}</Small>
        </div>
      )}
    </>
  )
}

const wordsOf = ({ snippet, marks }: search.Hit) => marks.map(([start, end]) => [...snippet].slice(start, end).join(''))
const isInDsh = (hit: search.Hit) => !hit.subagent && !hit.archived && canOpen(hit.session)

/** The chat folds tool calls away, so a match in one is shown in a dialog. */
function open(hit: search.Hit) {
  const showTranscript = () => openDialog(<Transcript hit={hit} />)
  if (!isInDsh(hit) || hit.tool || hit.kind === 'summary') showTranscript()
  else if (hit.kind === 'title') openTurn(hit)
  else openTurn({ ...hit, words: wordsOf(hit), onNotShown: showTranscript })
}

function Hit({ hit }: { hit: search.Hit }) {
  const characters = [...hit.snippet]
  const edges = [0, ...hit.marks.flat()]
  const pieces = edges.map((start, at) => characters.slice(start, edges[at + 1]).join(''))
  const day = new Date(hit.time).toLocaleDateString(t('language'))
  return (
    <button type="button" className="dshd-entry dshd-hit" onClick={() => open(hit)}>
      <span>{pieces.map((piece, at) => (at % 2 ? <mark key={at}>{piece}</mark> : piece))}</span>
      <span className="dshd-muted dshd-what">
        {dotted(turnName(hit.turn), t(`kind.${hit.kind}`), hit.tool, day)}
        {hit.dropped && <Label>{t('state.dropped')}</Label>}
      </span>
    </button>
  )
}

function Transcript({ hit }: { hit: search.Hit }) {
  const { session, turn, title, name, kind, tool } = hit
  const { data, error } = useQuery('show', { session, turns: [[turn, turn]], brief: kind === 'prompt' && !tool }, '', Infinity)
  const box = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const messages = [...(box.current?.querySelectorAll<HTMLElement>('[data-kind]') ?? [])]
    const ofItsKind = messages.filter((message) => message.dataset.kind === hit.kind)
    if (!showWords(ofItsKind, wordsOf(hit))) showWords(messages, wordsOf(hit))
  }, [data, hit])
  function openInChat() {
    closeDialog()
    openTurn(hit)
  }
  return (
    <Dialog
      title={dotted(title || name, turnName(turn))}
      isWide
      footer={isInDsh(hit) && <Small onClick={openInChat}>{t('openInChat')}</Small>}
    >
      {!data ? (
        <Waiting error={error} />
      ) : (
        <div ref={box} className="dshd-stack dshd-transcript" role="region" aria-label={turnName(turn)} tabIndex={0}>
          {data.messages.map((message, at) => (
            <div key={at}>
              <Muted>{dotted(t(`kind.${message.kind}`), message.tool)}</Muted>
              <div data-kind={message.kind}>
                {message.kind === 'answer' ? <Markdown text={message.text} /> : <pre className="dshd-pre">{message.text}</pre>}
              </div>
            </div>
          ))}
        </div>
      )}
    </Dialog>
  )
}
