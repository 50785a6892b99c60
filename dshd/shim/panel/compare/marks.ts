// Mark the changed words in Markdown that DSH has drawn. CSS highlights do that without touching React's nodes.
import { useEffect, type RefObject } from 'react'
import type { compare } from '../api'

const NAME = 'dshd-changed'
// What the source has and the page does not show: a fence's line, a list's marker, a link's address.
const UNSHOWN = /^\s*(?:```|~~~).*|^\s*(?:[-*+]|\d+[.)])\s|\]\([^)\s]*\)/gm

function* shownTexts(root: Element) {
  const walker = document.createTreeWalker(root.querySelector('pre') ?? root, NodeFilter.SHOW_TEXT)
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement?.closest('.katex, button')) yield walker.currentNode as Text
  }
}

/** Each shown word is looked for in the source, after the last one that was found. */
function changedRanges(root: Element, spans: compare.Span[]) {
  const source = spans
    .map(({ text }) => text)
    .join('')
    .replace(UNSHOWN, (found) => ' '.repeat(found.length))
  const changes = spans.map(({ text, changed }) => (changed ? '1' : '0').repeat(text.length)).join('')
  const ranges: Range[] = []
  let from = 0
  for (const node of shownTexts(root)) {
    let shown = ''
    for (const { 0: word, index } of node.data.matchAll(/\S+/g)) {
      const at = source.indexOf(word, from)
      if (at < 0) continue
      shown = shown.padEnd(index, ' ') + changes.slice(at, (from = at + word.length))
    }
    for (const { 0: run, index } of shown.matchAll(/1(?:[ 1]*1)?/g)) {
      const range = new Range()
      range.setStart(node, index)
      range.setEnd(node, index + run.length)
      ranges.push(range)
    }
  }
  return ranges
}

export function useMarks(element: RefObject<Element>, spans: compare.Span[]) {
  useEffect(() => {
    const root = element.current
    if (!root || !('highlights' in CSS) || spans.length < 2) return
    const highlight = CSS.highlights.get(NAME) ?? CSS.highlights.set(NAME, new Highlight()).get(NAME)!
    let ranges: Range[] = []
    function draw(next: Range[]) {
      ranges.forEach((range) => highlight.delete(range))
      next.forEach((range) => highlight.add(range))
      ranges = next
    }
    draw(changedRanges(root, spans))
    const observer = new MutationObserver(() => draw(changedRanges(root, spans))) // Code is coloured a moment later.
    observer.observe(root, { childList: true, subtree: true, characterData: true })
    return () => {
      observer.disconnect()
      draw([])
    }
  }, [element, spans])
}
