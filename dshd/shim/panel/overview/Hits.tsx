// What a search found. A hit opens its session at that turn.
import { useState } from 'react'
import type { search } from '../api'
import { openTurn } from '../chat/navigation'
import { useLatest, useQuery } from '../data'
import { Dialog, openDialog } from '../dialogs'
import { Label, Markdown, Muted, Notice, Problem, Small, Waiting, Warning } from '../parts'
import { counted, dotted, sentenceCase, t, turnName } from '../words'

const HITS_A_PAGE = 20

export function Hits({ query }: { query: string }) {
  const [limit, setLimit] = useState(HITS_A_PAGE)
  const { data, error, isStale } = useLatest(useQuery('search', { query, limit }, '', Infinity))
  if (!data) return error && error.code !== 'timeout' ? <Waiting error={error} /> : <Notice help={t('indexing')} />
  if (!data.hits.length) return <Notice title={t('noHits')} help={t('searchHelp')} />
  return (
    <>
      <p className="dshd-muted" role="status">
        {data.more ? t('bestHits', { n: data.hits.length }) : counted('hits', data.hits.length)}
      </p>
      <Problem error={error} />
      {data.warnings.map((warning) => (
        <Warning key={warning}>{sentenceCase(warning)}</Warning>
      ))}
      <ul className="dshd-plain" aria-busy={isStale}>
        {data.hits.map((hit) => (
          <li key={`${hit.session} ${hit.turn} ${hit.kind}`}>
            <Hit hit={hit} />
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

function Hit({ hit }: { hit: search.Hit }) {
  const characters = [...hit.snippet]
  const edges = [0, ...hit.marks.flat()]
  const pieces = edges.map((start, at) => characters.slice(start, edges[at + 1]).join(''))
  const open = () => (!hit.subagent && !hit.archived && openTurn(hit.session, hit.turn)) || openDialog(<Transcript hit={hit} />)
  return (
    <button type="button" className="dshd-entry dshd-hit" onClick={open}>
      <span className="dshd-what">
        <b className="dshd-clip">{hit.title || hit.name}</b>
        {hit.dropped && <Label>{t('state.dropped')}</Label>}
        {hit.subagent && <Label>{t('subagent')}</Label>}
        {hit.archived && <Label>{t('archived')}</Label>}
      </span>
      <span>{pieces.map((piece, at) => (at % 2 ? <mark key={at}>{piece}</mark> : piece))}</span>
      <span className="dshd-muted dshd-clip">
        {dotted(turnName(hit.turn), t(`kind.${hit.kind}`), new Date(hit.time).toLocaleDateString(t('language')), hit.cwd)}
      </span>
    </button>
  )
}

/** For a session that DSH will not open. */
function Transcript({ hit: { session, turn, title, name, kind } }: { hit: search.Hit }) {
  const { data, error } = useQuery('show', { session, turns: [[turn, turn]], brief: kind === 'prompt' }, '', Infinity)
  return (
    <Dialog title={dotted(title || name, turnName(turn))} isWide>
      {!data ? (
        <Waiting error={error} />
      ) : (
        <div className="dshd-stack dshd-transcript" role="region" aria-label={turnName(turn)} tabIndex={0}>
          {data.messages.map((message, at) => (
            <div key={at}>
              <Muted>{dotted(t(`kind.${message.kind}`), message.tool)}</Muted>
              {message.kind === 'answer' ? <Markdown text={message.text} /> : <pre className="dshd-pre">{message.text}</pre>}
            </div>
          ))}
        </div>
      )}
    </Dialog>
  )
}
