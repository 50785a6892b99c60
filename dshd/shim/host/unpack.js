// Unpacks the plugin's archives, which are ustar files with only regular files in them, compressed by Brotli.
// Nothing here blocks DSH, and the folder appears whole or not at all.
import { createHash } from 'node:crypto'
import fs from 'node:fs/promises'
import path from 'node:path'
import { promisify } from 'node:util'
import zlib from 'node:zlib'
import { hasEnded } from './trace.js'

const BLOCK = 512
const WRITERS = 2 // DSH writes its log through the same four threads.
const SCRATCH = /^\.unpacking-(\d+)-/
const PATIENT = { recursive: true, force: true, maxRetries: 5 }
const RENAME_TRIES = 20 // On Windows, a virus scanner may hold a new file for a moment.
const RENAME_WAIT_MS = 250

/** `archives` are `{file, sha256, into}`, where `into` is a folder inside `folder`. */
export async function unpack(archives, folder) {
  const parent = path.dirname(folder)
  await fs.mkdir(parent, { recursive: true, mode: 0o700 })
  await removeAbandoned(parent)
  const scratch = await fs.mkdtemp(path.join(parent, `.unpacking-${process.pid}-`))
  try {
    for (const archive of archives) await extract(archive, path.join(scratch, archive.into))
    await moveIntoPlace(scratch, folder)
  } finally {
    await fs.rm(scratch, PATIENT)
  }
}

/** In one step, so that no other process finds a part of it. */
export async function discard(folder) {
  const scratch = path.join(path.dirname(folder), `.unpacking-${process.pid}-${Date.now()}`)
  await fs.rename(folder, scratch).then(() => fs.rm(scratch, PATIENT)).catch(() => {})
}

async function removeAbandoned(parent) {
  for (const name of await fs.readdir(parent)) {
    const pid = SCRATCH.exec(name)?.[1]
    if (pid && hasEnded(Number(pid))) await fs.rm(path.join(parent, name), PATIENT).catch(() => {})
  }
}

async function extract({ file, sha256 }, folder) {
  const compressed = await fs.readFile(file)
  if (createHash('sha256').update(compressed).digest('hex') !== sha256) throw new Error(`${file} is damaged`)
  const members = [...membersOf(await promisify(zlib.brotliDecompress)(compressed, { chunkSize: 1 << 22 }))]
  for (const inner of new Set(members.map(({ name }) => path.dirname(name)))) await fs.mkdir(path.join(folder, inner), { recursive: true })
  const writeRest = async () => {
    for (let member = members.pop(); member; member = members.pop()) {
      await fs.writeFile(path.join(folder, member.name), member.data, { mode: member.mode })
    }
  }
  // All writers have ended before a failure is passed on, so that none adds to a folder that is being removed.
  const failed = (await Promise.allSettled(Array.from({ length: WRITERS }, writeRest))).find(({ status }) => status === 'rejected')
  if (failed) throw /** @type {PromiseRejectedResult} */ (failed).reason
}

function* membersOf(archive) {
  for (let at = 0; archive[at];) {
    const field = (start, length) => archive.toString('utf8', at + start, at + start + length).split('\0', 1)[0]
    const size = parseInt(field(124, 12), 8)
    const data = archive.subarray(at + BLOCK, at + BLOCK + size)
    yield { name: path.join(field(345, 155), field(0, 100)), mode: parseInt(field(100, 8), 8), data }
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK
  }
}

async function moveIntoPlace(scratch, folder) {
  for (let tries = 1; ; tries++) {
    try {
      return await fs.rename(scratch, folder)
    } catch (error) {
      if (await fs.stat(folder).catch(() => false)) return // Another DSH was quicker.
      if (tries === RENAME_TRIES) throw error
      await new Promise((resolve) => setTimeout(resolve, RENAME_WAIT_MS))
    }
  }
}
