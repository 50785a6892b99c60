// The browser half's entry. DSH runs this file while it starts, and would not start if it threw, so it does next to
// nothing. The panel itself arrives in chunks, whose failure costs only the panel.
window.__ModuleLoader__.load({
  id: 'dshd-shim',
  factory(require) {
    // In order: each chunk gets what the earlier ones returned.
    const CHUNKS = ['strings', 'style', 'data', 'parts', 'dropping', 'compare', 'turns', 'context', 'savings', 'panel', 'slots']
    const complain = (error) => console.error('dshd: the panel is unavailable', error)

    async function start(ctx) {
      const React = require('react')
      const kit = { React, h: React.createElement }
      for (const chunk of await Promise.all(CHUNKS.map((name) => require.async(`./client.${name}.js`)))) {
        Object.assign(kit, chunk.build(kit))
      }
      ctx.inject(['slots', 'locale'], kit.mount)
    }

    return { apply: (ctx) => void start(ctx).catch(complain) }
  },
})
