// Mark the changed words in Markdown that DSH has drawn, and tell when a change does not show there.
import { useEffect, useState, type RefObject } from 'react'
import type { compare } from '../api'
import { highlightNamed, rangeIn, textsIn } from '../highlights'

// What the source has and the page does not show: a list's marker, a box to tick, a link's address, a formula.
const UNSHOWN_IN_TEXT = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\])?|\]\([^)]*\)|\$\$[^]*?\$\$|\\\([^]*?\\\)/g
const UNSHOWN_IN_CODE = /^\s*(?:```|~~~).*/

/** Each shown word is looked for in the source, after the last one that was found. */
function changesIn(root: Element, spans: compare.Span[], isCode: boolean) {
  const whole = spans.map(({ text }) => text).join('')
  const source = whole.replace(isCode ? UNSHOWN_IN_CODE : UNSHOWN_IN_TEXT, (found) => ' '.repeat(found.length))
  const changes = spans.map(({ text, changed }) => (changed ? '1' : '0').repeat(text.length)).join('')
  const unseen = whole.split('').map((character, at) => changes[at] === '1' && /[\p{L}\p{N}]/u.test(character))
  const ranges: Range[] = []
  let from = 0
  for (const node of textsIn((isCode && root.querySelector('pre')) || root)) {
    let shown = ''
    for (const { 0: word, index } of node.data.matchAll(/\S+/g)) {
      const at = source.indexOf(word, from)
      if (at < 0) continue
      from = at + word.length
      shown = shown.padEnd(index, ' ') + changes.slice(at, from)
      unseen.fill(false, at, from)
    }
    for (const { 0: run, index } of shown.matchAll(/1(?:[ 1]*1)?/g)) ranges.push(rangeIn(node, index, run.length))
  }
  return { ranges, isHidden: !ranges.length || unseen.includes(true) }
}

/** True if the source has to be shown too. */
export function useMarks(element: RefObject<Element>, spans: compare.Span[], isCode: boolean) {
  const [isHidden, setHidden] = useState(false)
  useEffect(() => {
    const root = element.current
    if (!root || !('highlights' in CSS) || spans.length < 2) return setHidden(false)
    const highlight = highlightNamed('dshd-changed')
    let ranges: Range[] = []
    const erase = () => ranges.forEach((range) => highlight.delete(range))
    function draw() {
      erase()
      const found = changesIn(root!, spans, isCode)
      ranges = found.ranges
      ranges.forEach((range) => highlight.add(range))
      setHidden(found.isHidden)
    }
    draw()
    const observer = new MutationObserver(draw) // Code is coloured a moment later.
    observer.observe(root, { childList: true, subtree: true, characterData: true })
    return () => {
      observer.disconnect()
      erase()
    }
  }, [element, spans, isCode])
  return isHidden
}
