// The browser half's entry. DSH runs this file while it starts, and would not start if it threw, so it does next to
// nothing. The panel, which is built from `panel/`, arrives as a chunk whose failure costs only the panel.
window.__ModuleLoader__.load({
  id: 'dshd-shim',
  factory: (require) => ({
    apply(ctx) {
      require.async('./client.panel.js')
        .then(({ mount }) => ctx.inject(['slots', 'locale'], mount))
        .catch((error) => console.error('dshd: the panel is unavailable', error))
    },
  }),
})
