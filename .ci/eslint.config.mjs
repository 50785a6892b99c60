import js from '@eslint/js'
import globals from 'globals'

const BROWSER_HALF = 'dshd/shim/client*.js'

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error', 'max-len': ['error', 140] } },
  { ignores: [BROWSER_HALF], languageOptions: { globals: globals.node } },
  { files: [BROWSER_HALF], languageOptions: { sourceType: 'script', globals: globals.browser } },
]
