import js from '@eslint/js'
import hooks from 'eslint-plugin-react-hooks'
import globals from 'globals'
import typescript from 'typescript-eslint'

const LOADER = 'dshd/shim/client.js'
const PANEL = ['dshd/shim/panel/**/*.{ts,tsx}']

export default [
  { ignores: ['dshd/shim/client.panel.js', 'dshd/shim/panel/api.d.ts'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error', 'max-len': ['error', 140] } },
  { ignores: [LOADER, ...PANEL], languageOptions: { globals: globals.node } },
  { files: [LOADER], languageOptions: { sourceType: 'script', globals: globals.browser } },
  ...[...typescript.configs.recommended, hooks.configs['recommended-latest']].map((config) => ({ ...config, files: PANEL })),
  { files: PANEL, rules: { 'max-len': 'off' } }, // Prettier lays it out.
]
