// The panel's looks. Colours come from DSH's own variables, so both themes follow the host.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.style.js', factory: () => ({ build() {
  const CSS = `
    .dshd { --line: var(--dsw-alias-border-l2); --muted: var(--dsw-alias-label-secondary); --hover: var(--dsw-alias-interactive-bg-hover);
      --accent: var(--dsw-alias-state-business-primary); --tint: var(--dsw-alias-state-business-tertiary);
      --gain: color-mix(in srgb, var(--dsw-alias-file-diff-added-marker) 80%, var(--dsw-alias-label-primary));
      --loss: var(--dsw-alias-file-diff-deleted-marker);
      box-sizing: border-box; height: 100%; overflow: auto; padding: 16px 24px calc(var(--dsh-composer-height, 152px) + 24px);
      color: var(--dsw-alias-label-primary); font: 13px/1.5 var(--dsw-font-family); font-variant-numeric: tabular-nums }
    .dshd * { box-sizing: border-box }
    .dshd-page { container-type: inline-size; max-width: 1240px; margin: 0 auto }
    .dshd-stack { display: flex; flex-direction: column; gap: 16px; min-width: 0 }
    .dshd-line { display: flex; flex-wrap: wrap; align-items: center; gap: 8px }
    .dshd-fill { flex: 1; min-width: 0 }
    .dshd-clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
    .dshd-muted { color: var(--muted) }
    .dshd-number { text-align: right; white-space: nowrap }
    .dshd-gain { color: var(--gain) }
    .dshd-loss { color: var(--loss) }
    .dshd :is(h3, p) { margin: 0; font-size: inherit }
    .dshd h3 { font-weight: 600 }
    .dshd :focus-visible, .dshd-action:focus-visible, .dshd-badge:focus-visible {
      outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: 1px }

    .dshd :is(button, select, input:not([type=checkbox])) { height: 30px; padding: 0 12px; border: 1px solid var(--line);
      border-radius: 8px; background: none; color: inherit; font: inherit; white-space: nowrap }
    .dshd option { background: var(--dsw-alias-bg-layer-2) }
    .dshd input[type=checkbox] { accent-color: var(--accent); margin: 0 }
    .dshd button { border-radius: 15px; cursor: pointer }
    .dshd button:hover { background: var(--hover) }
    .dshd button:disabled { opacity: .45; cursor: default }
    .dshd button[aria-pressed=true] { border-color: var(--accent); background: var(--tint); font-weight: 600 }
    .dshd button.dshd-primary { border: 0; padding: 0 16px; background: var(--dsw-alias-brand-primary); color: var(--dsw-alias-bg-base) }
    .dshd [role=tablist] { align-self: start; display: flex; padding: 2px; border-radius: 10px; background: var(--hover) }
    .dshd button[role=tab] { height: 28px; padding: 0 16px; border: 0; border-radius: 8px; color: var(--muted) }
    .dshd button[role=tab][aria-selected=true] { background: var(--dsw-alias-bg-layer-3); color: inherit; font-weight: 600;
      box-shadow: 0 1px 2px #0000001a }
    .dshd-card { display: flex; flex-direction: column; gap: 10px; min-width: 0; padding: 14px 16px;
      border: 1px solid var(--line); border-radius: 12px }
    .dshd-preview { border-color: var(--accent) }
    .dshd-notice { max-width: 440px; margin: 48px auto; text-align: center; display: grid; gap: 8px; justify-items: center }
    .dshd-notice h3 { font-size: 15px }
    .dshd-problem { color: var(--loss); white-space: pre-wrap; overflow-wrap: anywhere }
    .dshd-figures { display: flex; flex-wrap: wrap; gap: 4px 32px; margin: 0 }
    .dshd-figures dt { color: var(--muted) }
    .dshd-figures dd, .dshd-big { margin: 0; font-size: 20px; font-weight: 600 }
    .dshd-preview .dshd-figures dd { font-size: 14px }
    .dshd table { width: 100%; border-collapse: collapse }
    .dshd :is(td, th) { padding: 6px 0 6px 16px; border-bottom: 1px solid var(--line); font-weight: inherit; text-align: right }
    .dshd :is(td, th):first-child { padding-left: 0; text-align: left }
    .dshd thead { color: var(--muted) }
    .dshd tbody tr:last-child > * { border-bottom: 0 }
    .dshd summary { cursor: pointer }

    .dshd-picker { flex: 1 1 150px; min-width: 0; display: grid; gap: 2px; color: var(--muted) }
    .dshd-picker select { width: 100%; min-width: 0; color: var(--dsw-alias-label-primary); text-overflow: ellipsis }
    .dshd-diff { border: 1px solid var(--line); border-radius: 12px }
    .dshd-pair { display: grid; grid-template-columns: 28px repeat(var(--columns), minmax(0, 1fr)); border-top: 1px solid var(--line);
      content-visibility: auto; contain-intrinsic-size: auto 64px }
    .dshd-pair:first-child { border-top: 0 }
    .dshd-pair > :first-child { padding-top: 10px; text-align: center; color: var(--muted) }
    .dshd-pair > :not(:first-child) { padding: 10px 14px; border-left: 1px solid var(--line) }
    .dshd-head { display: grid; grid-template-columns: minmax(0, 1fr); gap: 4px; align-content: start }
    .dshd-head button { justify-self: start; height: auto; min-height: 28px; margin-top: 4px; white-space: normal }
    .dshd-text { font-size: 14px; line-height: 1.7; white-space: pre-wrap; overflow-wrap: anywhere }
    .dshd-code, .dshd pre { font: 12px/1.6 var(--ds-font-family-code); tab-size: 4 }
    .dshd-absent { background: repeating-linear-gradient(135deg, var(--hover) 0 1px, transparent 1px 8px) }
    .dshd mark { color: inherit; border-radius: 3px; background: var(--dsw-alias-file-diff-added-bg);
      text-decoration: underline 2px var(--dsw-alias-file-diff-added-marker); text-underline-offset: 4px; text-decoration-skip-ink: none }
    .dshd-pair > :nth-child(2) mark { background: var(--dsw-alias-file-diff-deleted-bg); text-decoration-color: var(--loss);
      text-decoration-style: dotted }
    .dshd-pair > :nth-child(4) mark { background: var(--tint); text-decoration-color: var(--accent); text-decoration-style: dashed }
    .dshd mark.dshd-whole { text-decoration: none }
    .dshd-gap { padding: 4px; border-top: 1px solid var(--line); text-align: center; color: var(--muted) }

    .dshd-split { display: grid; grid-template-columns: minmax(0, 1fr) 320px; gap: 16px; align-items: start }
    .dshd-halves { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 16px }
    @container (max-width: 860px) { .dshd-split { grid-template-columns: minmax(0, 1fr) } .dshd .dshd-rows { max-height: 252px } }
    .dshd-grid { border: 1px solid var(--line); border-radius: 12px; overflow: hidden }
    .dshd-rows { max-height: max(216px, 100vh - 460px); overflow-y: auto }
    .dshd-row { display: grid; grid-template-columns: 36px 72px minmax(0, 1fr) 62px 68px 20%; gap: 10px; align-items: center;
      height: 36px; padding: 0 14px 0 8px; cursor: pointer; user-select: none }
    .dshd-row:hover { background: var(--hover) }
    .dshd-row.dshd-columns { border-bottom: 1px solid var(--line); background: none; color: var(--muted); cursor: default }
    .dshd-row[aria-selected=true] { background: var(--tint); box-shadow: inset 3px 0 var(--accent) }
    .dshd-row[aria-disabled=true] { cursor: not-allowed }
    .dshd-row:is([data-state=dropped], [data-state=compacted]) { color: var(--muted) }
    .dshd-row[data-state=dropped] .dshd-clip { text-decoration: line-through }
    .dshd-row[data-state=dropped] .dshd-bar { opacity: .35 }
    .dshd-grid:focus-visible .dshd-cursor { outline: 2px solid var(--accent); outline-offset: -2px }
    .dshd-bar { display: flex; gap: 1px; height: 10px }
    .dshd-swatch { display: inline-block; width: 10px; height: 10px; margin-right: 5px }
    .dshd [data-part] { border-radius: 2px; background: var(--accent) }
    .dshd [data-part=answer] { background: var(--dsw-alias-state-success-primary) }
    .dshd [data-part=reasoning] { background: repeating-linear-gradient(135deg, #9a7bea 0 2px, #9a7bea66 2px 4px) }
    .dshd [data-part=tool] { background: repeating-linear-gradient(90deg, #e8a13a 0 4px, #e8a13a99 4px 5px) }

    .dshd-chart { width: 100%; height: 64px }
    .dshd-chart rect { fill: currentColor }
    .dshd-chart line { stroke: var(--line); vector-effect: non-scaling-stroke }
    .dshd-result summary { display: flex; gap: 12px; padding: 4px 0 }
    .dshd-result summary::before { content: '▸'; color: var(--muted) }
    .dshd-result[open] summary::before { content: '▾' }
    .dshd pre { max-height: 280px; margin: 4px 0 8px; padding: 10px; overflow: auto; border-radius: 8px; background: var(--hover) }

    .dshd-action, .dshd-badge { height: 28px; padding: 0 8px; border: 0; border-radius: 14px; background: none; white-space: nowrap;
      color: var(--dsw-alias-label-tertiary); font: inherit; font-size: 13px; cursor: pointer }
    .dshd-badge { align-self: start; height: 24px; padding: 0 10px; border: 1px dashed var(--dsw-alias-border-l4); font-size: 12px;
      color: var(--dsw-alias-label-secondary) }
    .dshd-action:hover, .dshd-badge:hover { background: var(--dsw-alias-interactive-bg-hover) }`
  return { CSS }
} }) })
