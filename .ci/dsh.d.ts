// What DSH's page gives a plugin's script.
interface Window {
  __ModuleLoader__: { load(module: { id: string, chunk?: string, factory(require: any): object }): void }
}
