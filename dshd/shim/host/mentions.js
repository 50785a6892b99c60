// An @ that names a session copies its prompts and answers. They are given as that session's own model gets them.
// The host has no hook for this, so the read behind it is wrapped. Only mentions use that read.
import { wrapMethod } from './features.js'
import { asSent, changesNothing } from './filter.js'
import { messageOf } from './timeline.js'

export function filterMentions(ctx, { link, features, plans }) {
  wrapMethod(ctx, ctx.sessionQuery, 'readSurface', (readSurface) => async function (sessionId, ...rest) {
    const surface = await readSurface.call(this, sessionId, ...rest)
    try {
      features.found('surface events', Array.isArray(surface?.events))
      if (features.lackOf('mentions')) return surface
      const live = ctx.sessions.get(sessionId)
      if (live) await link.flush(live)
      const plan = await plans.savedFor(sessionId)
      return changesNothing(plan) ? surface : { ...surface, events: surface.events.flatMap((event) => asMentioned(event, plan)) }
    } catch (error) {
      link.trace.fault('mention', error)
      return surface
    }
  })
}

/** The host copies only what a user or the model said, so a stand-in has to pass for the user's. */
function asMentioned(event, plan) {
  const message = messageOf(event)
  const sent = asSent(message, plan)
  if (!sent) return []
  return sent.id === message.id ? event : { ...event, type: 'user/message', data: { ...sent, source: { kind: 'user' } } }
}
