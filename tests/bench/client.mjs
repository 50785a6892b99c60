// Times queries through the shim's own client. Each line in is [op, params]; each line out is [reply, milliseconds].
import readline from 'node:readline'
import { Connection } from '../../dshd/shim/host/connection.js'

const connection = new Connection(process.argv[2])
for await (const line of readline.createInterface({ input: process.stdin })) {
  const [op, params] = JSON.parse(line)
  const start = performance.now()
  const reply = await connection.call(op, params, 60_000)
  console.log(JSON.stringify([reply, performance.now() - start]))
}
