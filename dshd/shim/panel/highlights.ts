// Marks in text that DSH has drawn. CSS highlights do that without touching React's nodes.

export function* textsIn(root: Element) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement?.closest('.katex, button')) yield walker.currentNode as Text
  }
}

export function rangeIn(node: Text, start: number, length: number) {
  const range = new Range()
  range.setStart(node, start)
  range.setEnd(node, start + length)
  return range
}

export const highlightNamed = (name: string) => CSS.highlights.get(name) ?? CSS.highlights.set(name, new Highlight()).get(name)!

/** Marks these words in place of those found before, and shows the text that has most of them. False if none has any. */
export function showWords(roots: Element[], words: string[]) {
  const pattern = new RegExp(
    words
      .map((word) =>
        word.replace(/[^\p{L}\p{N} ]/gu, (sign) => `\\u{${sign.codePointAt(0)!.toString(16)}}`).replace(/ /g, '\\s+'),
      )
      .join('|'),
    'giu',
  )
  const nodes = words.length ? roots.flatMap((root) => [...textsIn(root)]) : []
  const found = nodes
    .filter((node) => node.parentElement?.checkVisibility())
    .map((node) => [...node.data.matchAll(pattern)].map(({ 0: word, index }) => rangeIn(node, index, word.length)))
  const variety = (ranges: Range[]) => new Set(ranges.map((range) => String(range).toLowerCase())).size
  const [best] = found.reduce((most, ranges) => (variety(ranges) > variety(most) ? ranges : most), [])
  if (!best) return false
  const highlight = highlightNamed('dshd-found')
  highlight.clear()
  found.flat().forEach((range) => highlight.add(range))
  const holder = best.startContainer.parentElement!
  holder.scrollIntoView({ block: 'center', behavior: 'instant' })
  // One element may hold a whole long output.
  let view: Element | null = holder
  while (view && !(view.scrollHeight > view.clientHeight && /auto|scroll/.test(getComputedStyle(view).overflowY)))
    view = view.parentElement
  view?.scrollBy({
    top: best.getBoundingClientRect().top - view.getBoundingClientRect().top - view.clientHeight / 3,
    behavior: 'instant',
  })
  return true
}
