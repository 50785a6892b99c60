// A test plugin: what DSH gains after 0.2.1, as far as a plugin can add it.
import fs from 'node:fs'
import path from 'node:path'

export const name = 'test-newer-host'
export const inject = ['tools', 'systemPrompt']

export function apply(ctx) {
  // Understands just enough of a patch for the tests: a file's name, and a line to take out and one to put in.
  ctx.tools.register({
    name: 'apply_patch',
    description: 'Edit files.',
    parameters: { type: 'object', properties: { input: { type: 'string' } }, required: ['input'] },
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    async execute({ input }, exec) {
      for (const [, name, before, after] of input.matchAll(/^\*\*\* Update File: (.+)\n@@\n-(.*)\n\+(.*)$/gm)) {
        const file = path.join(exec.agent.session.header.cwd, name)
        const text = fs.readFileSync(file, 'utf8')
        if (!text.includes(before)) throw new Error(`the patch does not fit ${name}`)
        fs.writeFileSync(file, text.replace(before, after))
      }
      return 'Done.'
    },
  })

  // A prompt of `SECTION: text` is logged together with a system message that holds that section alone.
  ctx.on('agent/pre-step', async ({ agent: { session } }, next) => {
    const decision = await next()
    const text = decision.messages?.[0]?.content[0]?.text?.match(/SECTION: (\S+)/)?.[1]
    if (text) ctx.systemPrompt.section({ name: text, order: 900, text: `CHANGED-${text}` })
    if (!Object.hasOwn(session, 'append')) {
      const append = session.append.bind(session)
      session.append = (type, data, ...rest) => {
        const section = type === 'system/message' && data.turn > 1 && data.message.content[0]?.text.match(/CHANGED-\S+/g)
        if (!section || rest[0].surfaceOp !== 'append') return append(type, data, ...rest)
        if (session.snapshotEvents().some((event) => event.data.message?.content?.[0]?.text === section.at(-1))) return undefined
        return append(type, { ...data, message: { ...data.message, content: [{ type: 'text', text: section.at(-1) }] } }, ...rest)
      }
    }
    return decision
  })
}
