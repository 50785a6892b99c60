// Times queries through the shim's own client. Each line in is [op, params]; each line out is [reply, milliseconds].
import readline from 'node:readline'
import { Connection } from '../../dshd/shim/host/connection.js'
import { isWorthOffering } from '../../dshd/shim/host/tools.js'

const connection = new Connection(process.argv[2])
let leastChars = 0
for await (const line of readline.createInterface({ input: process.stdin })) {
  const [op, params] = JSON.parse(line)
  const start = performance.now()
  const isAsked = op !== 'toolResult' || isWorthOffering(params.text, leastChars)
  const reply = isAsked ? await connection.call(op, params, 600_000) : null
  console.log(JSON.stringify([reply, performance.now() - start]))
  leastChars = reply?.leastResultChars ?? leastChars
}
