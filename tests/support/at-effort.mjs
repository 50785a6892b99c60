// A test plugin that sets the reasoning effort of every step, as the picker in DSH's page does.
export const name = 'test-at-effort'

export function apply(ctx, { effort }) {
  ctx.on('agent/request', async (_, next) => ({ ...(await next()), reasoningEffort: effort }), { prepend: true })
}
