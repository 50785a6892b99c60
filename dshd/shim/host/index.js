// The shim's host half. It translates between DSH's hooks and the daemon's socket; the daemon decides.
import { Plans } from './plans.js'
import { Autostart } from './autostart.js'
import { registerCommand } from './command.js'
import { Features } from './features.js'
import { FollowUps } from './followups.js'
import { defaultRoot, homeAt, readJson } from './home.js'
import { Link } from './link.js'
import { filterMentions } from './mentions.js'
import { Meter } from './meter.js'
import { injectNotes } from './notes.js'
import { filterRequests } from './requests.js'
import { registerRoute } from './route.js'
import { routeTools } from './tools.js'
import { Trace } from './trace.js'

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
    shimVersion: readJson(new URL('../package.json', import.meta.url))?.version,
    dshVersion: readJson(profile.installAnchor)?.version,
    meter: false,
  })
  const link = new Link((session) => ctx.get('sessions').flush(session), home, trace, new Autostart(home))
  ctx.effect(() => () => link.close())
  link.call('ping', {}, FIRST_PING_MS).catch(() => {}) // If the daemon has to be started, best before the first turn.

  const [plans, meter, features] = [new Plans(link), new Meter(), new Features(ctx, trace)]
  const followUps = new FollowUps(link, plans)
  features.add('drops', ['llm.stream', 'sessions.get', 'sessions.flush'], (scope) => filterRequests(scope, link, plans, meter, followUps))
  features.add('follow-ups', ['agents.get', 'llm.stream', 'sessions.flush'], (scope) => followUps.install(scope))
  features.add('shortening', ['sessions.flush'], (scope) => routeTools(scope, link, plans))
  features.add('notes', ['sessions.flush'], (scope) => injectNotes(scope, link))
  features.add('meter', ['tokenMeter.measure', 'tokenMeter.estimateMessage'], (scope) => meter.install(scope, trace))
  features.add('command', ['commands.register', 'sessions.flush'], (scope) => registerCommand(scope, link, plans))
  ctx.inject(['sessionReferenceResolver'], () =>
    features.add('mentions', ['sessionQuery.readSurface', 'sessions.get', 'sessions.flush'], (scope) => filterMentions(scope, link, plans)))
  const addPanel = () =>
    features.add('panel', ['connection.fetch.register', 'sessions.get', 'sessions.flush'], (scope) => registerRoute(scope, link, plans))
  if (PROFILES_WITH_A_PAGE.includes(profile.name)) addPanel()
  else ctx.inject(['connection'], addPanel)

  ctx.on('session/event', () => trace.beat())
  const stop = ctx.on('session/event', () => {
    stop()
    features.traceMissing()
  })
}
