// Why the plugin's dshd cannot be used yet. No Python is there to word that, so these are in both languages.
import { DaemonError } from './connection.js'

const AGAIN = ['Then type /dshd restart, or press “Try again” in the dshd tab.', '然后输入 /dshd restart，或在 dshd 标签页点击“重试”。']
const TEXTS = {
  'setting-up': () => ['dshd is setting up. This takes a few seconds, and you can go on working.', 'dshd 正在安装，只需几秒钟，你可以继续工作。'],
  'wrong-platform': ({ platform, carried }) => [
    `This plugin was built for ${carried}, and this computer is ${platform}. Uninstall it, and add the tarball for ${platform}.`,
    `此插件适用于 ${carried}，而这台电脑是 ${platform}。请卸载它，然后添加 ${platform} 的安装包。`,
  ],
  'no-runtime': ({ platform }) => [
    `The package dshd-runtime-${platform} is missing. Uninstall the plugin and add it again, or add the tarball for ${platform}.`,
    `缺少软件包 dshd-runtime-${platform}。请卸载插件后重新添加，或改用 ${platform} 的安装包。`,
  ],
  'no-such-platform': ({ platform }) => [
    `The plugin has no Python for ${platform}. Install dshd with install.sh instead.`,
    `插件没有适用于 ${platform} 的 Python。请改用 install.sh 安装 dshd。`,
  ],
  'disk-full': ({ folder }) => [
    `The disk that has ${folder} is full. Free 100 MB on it. ${AGAIN[0]}`,
    `${folder} 所在的磁盘已满。请腾出 100 MB 空间，${AGAIN[1]}`,
  ],
  'runtime-refused': ({ python, cause }) => [
    `The system refuses to run ${python} (${cause}). Allow it in your security software, or on that disk. ${AGAIN[0]}`,
    `系统拒绝运行 ${python}（${cause}）。请在安全软件中或该磁盘上允许它运行，${AGAIN[1]}`,
  ],
  'setup-failed': ({ cause }) => [`dshd could not be set up: ${cause}\n${AGAIN[0]}`, `dshd 安装失败：${cause}\n${AGAIN[1]}`],
}

export class NotReady extends DaemonError {
  constructor(code, details = {}) {
    const [english, chinese] = TEXTS[code](details)
    super(code, english)
    this.chinese = chinese
  }

  /** In both languages until a page has said which one it shows. */
  textIn(language) {
    return { en: this.message, zh: this.chinese }[language] ?? `${this.message}\n${this.chinese}`
  }
}
