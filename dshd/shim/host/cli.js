// Runs the `dshd` command: an argument list and no shell.
import { execFile } from 'node:child_process'
import { DaemonError } from './connection.js'
import { readJson } from './home.js'

// DSH's environment holds the API key, which dshd has no use for.
const PASSED_VARIABLES = ['HOME', 'PATH', 'LANG', 'LC_ALL', 'TZ']
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024

/** Resolves to `{ok, stdout, stderr}` once the command has ended. */
export async function runCli(home, [name, ...args], timeoutMs) {
  const [file, ...prefix] = readJson(home.installation)?.command ?? []
  if (!file) throw new DaemonError('not-installed', 'dshd is not set up for this DSH home', 'run `dshd setup`')
  const env = Object.fromEntries(PASSED_VARIABLES.filter((key) => key in process.env).map((key) => [key, process.env[key]]))
  const options = { cwd: '/', env: { ...env, PYTHONUTF8: '1' }, timeout: timeoutMs, maxBuffer: MAX_OUTPUT_BYTES }
  return new Promise((resolve) => {
    execFile(file, [...prefix, name, `--home=${home.root}`, ...args], options, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr: stderr || (error && !stdout ? error.message : '') }))
  })
}
