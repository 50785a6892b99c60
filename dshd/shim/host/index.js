// The shim's host half. It translates between DSH's hooks and the daemon's socket; the daemon decides.
import { Answers } from './answers.js'
import { Autostart } from './autostart.js'
import { registerCommand } from './command.js'
import { homeAt, readJson } from './home.js'
import { Link } from './link.js'
import { Meter } from './meter.js'
import { injectNotes } from './notes.js'
import { filterRequests } from './requests.js'
import { registerRoute } from './route.js'
import { routeTools } from './tools.js'
import { Trace } from './trace.js'

const FIRST_PING_MS = 10_000

export const name = 'dshd'
// Other services are asked for one by one below: a profile that lacks one named here would not load the shim at all.
export const inject = ['llm', 'sessions']

export function apply(ctx) {
  const profile = ctx.get('profileContext')
  const home = homeAt(profile.home)
  const trace = new Trace(home, {
    profile: profile.name,
    pid: process.pid,
    shimVersion: readJson(new URL('../package.json', import.meta.url))?.version,
    dshVersion: readJson(profile.installAnchor)?.version,
    meter: false,
  })
  const link = new Link(ctx.sessions, home, trace, new Autostart(home))
  const meter = new Meter()
  ctx.effect(() => () => link.close())
  link.call('ping', {}, FIRST_PING_MS).catch(() => {}) // If the daemon has to be started, best before the first turn.
  ctx.on('session/event', () => trace.beat())

  const answers = new Answers(link)
  filterRequests(ctx, link, answers, meter)
  routeTools(ctx, link, answers)
  injectNotes(ctx, link)
  ctx.inject(['tokenMeter'], (scope) => meter.install(scope, trace))
  ctx.inject(['commands'], (scope) => registerCommand(scope, link))
  ctx.inject(['connection', 'sessions'], (scope) => registerRoute(scope, link))
}
