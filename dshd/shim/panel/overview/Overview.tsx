// The sidebar's page, for all sessions: search, and cost.
import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useAfterTyping } from '../data'
import { LimitsOffer } from '../guard/Limits'
import { Offline } from '../Health'
import { Store, useStore } from '../store'
import { t } from '../words'
import { Cost } from './Cost'
import { Hits } from './Hits'

const typed = new Store('')

export function Overview() {
  const text = useStore(typed)
  const query = useAfterTyping(text).trim()
  return (
    <div className="dshd dshd-look dshd-overview">
      <div className="dshd-page dshd-stack" tabIndex={-1} data-dshd-rest>
        <h2>{t('allSessions')}</h2>
        <Input
          type="search"
          value={text}
          maxLength={1000}
          placeholder={t('searchAll')}
          aria-label={t('searchAll')}
          onChange={(event) => typed.set(event.target.value)}
        />
        <Offline />
        {!query && <LimitsOffer />}
        {query ? <Hits query={query} /> : <Cost />}
      </div>
    </div>
  )
}
