// The shim's host half. It translates between DSH's hooks and the daemon's socket; the daemon decides.
import { Plans } from './plans.js'
import { Autostart } from './autostart.js'
import { registerCommand } from './command.js'
import { reportCompactionSettings } from './compaction.js'
import { Features } from './features.js'
import { FollowUps } from './followups.js'
import { guardRequests } from './guard.js'
import { History } from './history.js'
import { defaultRoot, homeAt, readJson } from './home.js'
import { Link } from './link.js'
import { filterMentions } from './mentions.js'
import { Meter } from './meter.js'
import { injectNotes } from './notes.js'
import { Plugin } from './plugin.js'
import { filterRequests } from './requests.js'
import { registerRoute } from './route.js'
import { reuseCalls, shortenResults } from './tools.js'
import { Trace } from './trace.js'
import { recordModelCalls, recordWebCalls } from './unlogged.js'

// Read once: after an update, DSH goes on running this code until it restarts.
const VERSION = readJson(new URL('../package.json', import.meta.url))?.version
const FIRST_PING_MS = 10_000
const PROFILES_WITH_A_PAGE = ['web', 'desktop']

// No `inject` here: a host that lacked one service named in it would not load the shim at all.
export const name = 'dshd'

export function apply(ctx) {
  const profile = ctx.get('profileContext') ?? {}
  const home = homeAt(profile.home ?? defaultRoot())
  const trace = new Trace(home, {
    profile: profile.name ?? 'unknown',
    pid: process.pid,
    shimVersion: VERSION,
    dshVersion: readJson(profile.installAnchor)?.version,
  })
  const plugin = new Plugin(home)
  plugin.setUpIfNeeded()
  const link = new Link((session) => ctx.get('sessions').flush(session), home, trace, new Autostart(home, plugin))
  ctx.effect(() => () => link.close())
  // If the daemon has to be started, or an older one replaced, that is best done before the first turn.
  link.call('ping', {}, FIRST_PING_MS).then(({ version }) => plugin.setUpIfNeeded(version), () => {})

  const features = new Features(ctx, trace)
  const history = new History(ctx, features)
  const shim = { plugin, link, features, history, plans: new Plans(link, history) }
  const [meter, followUps] = [new Meter(shim), new FollowUps(shim)]
  followEvents(ctx, shim)
  reportCompactionSettings(ctx, shim)
  features.add('drops', (scope) => filterRequests(scope, shim, meter, followUps))
  features.add('guard', (scope) => guardRequests(scope, shim))
  features.add('follow-ups', (scope) => followUps.install(scope))
  features.add('shortening', (scope) => shortenResults(scope, shim))
  features.add('reuse', (scope) => reuseCalls(scope, shim))
  features.add('notes', (scope) => injectNotes(scope, shim))
  features.add('meter', (scope) => meter.install(scope))
  features.add('ring', (scope) => meter.correctRing(scope))
  features.add('command', (scope) => registerCommand(scope, shim))
  features.add('summaries')
  features.add('model costs', (scope) => recordModelCalls(scope, shim))
  ctx.inject(['web'], () => features.add('web costs', (scope) => recordWebCalls(scope, shim)))
  ctx.inject(['sessionReferenceResolver'], () => features.add('mentions', (scope) => filterMentions(scope, shim)))
  const addPanel = () => features.add('panel', (scope) => registerRoute(scope, shim))
  if (PROFILES_WITH_A_PAGE.includes(profile.name)) addPanel()
  else ctx.inject(['connection'], addPanel)
}

/** A hook that DSH has renamed is never called, and nothing says so. It shows by the events that follow it. */
function followEvents(ctx, { link, features, history }) {
  features.listen(ctx, 'session/event', (session, event) => {
    if (!Number.isInteger(event?.seq)) return
    features.found('session/event', true)
    link.trace.beat()
    history.note(session, event)
    if (event.type === 'assistant/message') {
      features.expected('llm/stream')
      features.expected('agent/pre-step')
    } else if (event.type === 'tool/result' && event.surfaceOp === 'append' && event.data?.message?.isError === false) {
      features.expected('tools/execute')
      features.expected('tools/post-execute')
    }
  })
}
