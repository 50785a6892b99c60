export type Range = [number, number]

export const isIn = (ranges: Range[], number: number) => ranges.some(([from, to]) => from <= number && number <= to)

export function rangesOf(numbers: number[]) {
  const ranges: Range[] = []
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const last = ranges.at(-1)
    if (last && number <= last[1] + 1) last[1] = number
    else ranges.push([number, number])
  }
  return ranges
}
