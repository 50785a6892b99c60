// Runs the `dshd` command: an argument list and no shell.
import { execFile } from 'node:child_process'
import path from 'node:path'
import { DaemonError } from './connection.js'
import { readJson } from './home.js'

// DSH's environment holds the API key, which dshd has no use for.
const PASSED_VARIABLES = ['HOME', 'PATH', 'LANG', 'LC_ALL', 'LC_MESSAGES', 'TZ', 'USERPROFILE', 'SystemRoot', 'TEMP']
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024

export function invocation(home, [name, ...rest], command = readJson(home.installation)?.command ?? []) {
  const [file, ...prefix] = command
  if (!file) throw new DaemonError('not-installed', 'dshd is not set up for this DSH home', 'Run `dshd setup`.')
  const passed = PASSED_VARIABLES.filter((key) => key in process.env).map((key) => [key, process.env[key]])
  const env = { ...Object.fromEntries(passed), PYTHONUTF8: '1' }
  return { file, args: [...prefix, name, `--home=${home.root}`, ...rest], options: { cwd: path.parse(file).root, env, windowsHide: true } }
}

/** Resolves to `{ok, stdout, stderr}` once the command has ended. With no `language`, it speaks that of DSH's environment. */
export async function runCli(home, command, timeoutMs, language) {
  const { file, args, options } = invocation(home, command)
  Object.assign(options.env, { DSHD_IN_DSH: '1' }, language && { LC_ALL: '', LC_MESSAGES: language })
  return new Promise((resolve) => {
    execFile(file, args, { ...options, timeout: timeoutMs, maxBuffer: MAX_OUTPUT_BYTES }, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr: stderr || (error && !stdout ? error.message : '') }))
  })
}
