// A test plugin: asks DSH's own check whether each of these versions of DSH would load a plugin.
import fs from 'node:fs'
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'

export const name = 'test-version-check'

export async function apply(ctx, { manifest, versions, output }) {
  const boot = createRequire(ctx.get('profileContext').installAnchor).resolve('@deepseek-ai/dsh-app-boot')
  const { evaluatePluginCompatibility } = await import(pathToFileURL(boot))
  const plugin = JSON.parse(fs.readFileSync(manifest, 'utf8'))
  fs.writeFileSync(output, JSON.stringify(versions.filter((version) => !evaluatePluginCompatibility(plugin, {}, version))))
}
