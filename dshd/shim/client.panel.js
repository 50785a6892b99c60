// Built from panel/ by scripts/build-panel.
window.__ModuleLoader__.load({ id: 'dshd-shim', chunk: 'client.panel.js', factory(require) { const module = {};
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// dshd/shim/panel/index.tsx
var index_exports = {};
__export(index_exports, {
  mount: () => mount
});
module.exports = __toCommonJS(index_exports);
var import_dsh_client_ui_primitives12 = require("@deepseek-ai/dsh-client-ui-primitives");

// dshd/shim/panel/chat/Dock.tsx
var import_react18 = require("react");
var import_react_dom = require("react-dom");

// dshd/shim/panel/data.ts
var import_react2 = require("react");

// dshd/shim/panel/store.ts
var import_react = require("react");
var Store = class {
  #listeners = /* @__PURE__ */ new Set();
  #value;
  constructor(value) {
    this.#value = value;
  }
  get = () => this.#value;
  set = (value) => {
    this.#value = value;
    this.#listeners.forEach((listener) => listener());
  };
  subscribe = (listener) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };
  get isWatched() {
    return this.#listeners.size > 0;
  }
};
var useStore = (store) => (0, import_react.useSyncExternalStore)(store.subscribe, store.get);
function storePerSession(initial) {
  const stores = /* @__PURE__ */ new Map();
  return (session) => stores.get(session) ?? stores.set(session, new Store(initial)).get(session);
}

// dshd/shim/panel/strings.ts
var PAIRS = {
  language: ["en", "zh-CN"],
  name: ["dshd", "dshd"],
  comma: [", ", "、"],
  context: ["Context", "上下文"],
  compare: ["Compare", "对比"],
  savings: ["Savings", "节省"],
  settings: ["Settings", "设置"],
  turnsNamed: ["turns {n}", "第 {n} 轮"],
  "turnsNamed.one": ["turn {n}", "第 {n} 轮"],
  items: ["{n} items", "{n} 项内容"],
  "items.one": ["1 item", "1 项内容"],
  tokens: ["Tokens", "Tokens"],
  tokensN: ["{n} tokens", "{n} tokens"],
  money: ["Money", "金额"],
  noPrice: ["no price", "无价格"],
  unpriced: ["There is no price for {models}, so the money leaves that out.", "{models} 没有价格，金额中未计入。"],
  otherCurrency: [
    "{n} of it has a price in the other currency. To add that in: /dshd config rate 7.1",
    "其中 {n} 只有另一种货币的价格。要计入，请输入：/dshd config rate 7.1"
  ],
  notCounted: ["Not counted, as no usage was reported: {calls}.", "以下调用没有报告用量，未计入：{calls}。"],
  "calls.title": ["title calls ({n})", "{n} 次标题生成"],
  "calls.search": ["web searches ({n})", "{n} 次网页搜索"],
  "calls.cut-off": ["stopped answers ({n})", "{n} 个被中止的回答"],
  bySubagents: ["Subagents", "子智能体"],
  deleted: ["deleted", "已删除"],
  priceList: ["The newest price list is DeepSeek's of {deepseek}.", "最新的价目表是 DeepSeek {deepseek} 的版本。"],
  priceLists: [
    "The newest price lists: DeepSeek's of {deepseek}, and other providers' of {others}.",
    "最新的价目表：DeepSeek 为 {deepseek}，其他提供方为 {others}。"
  ],
  askedAgain: [
    "Shortened results that the model asked for again: {n}. They are not charged, as DSH alone may have sent them too.",
    "模型重新请求了 {n} 个已缩短的结果。单用 DSH 时也可能发送它们，因此不计为损失。"
  ],
  hitRate: ["Hit rate", "命中率"],
  cancel: ["Cancel", "取消"],
  close: ["Close", "关闭"],
  save: ["Save", "保存"],
  showMore: ["Show more", "显示更多"],
  copy: ["Copy", "复制"],
  copied: ["Copied", "已复制"],
  footnotes: ["Footnotes", "脚注"],
  spending: ["Spending", "花费"],
  figureHelp: [
    "What this session has cost, with its subagents. Click for limits.",
    "此会话（含子智能体）的花费。点击可设置限额。"
  ],
  today: ["Today", "今天"],
  todayN: ["today {n}", "今天 {n}"],
  peak: ["peak hours", "高峰时段"],
  offPeak: ["off-peak", "非高峰"],
  peakHelp: ["These are peak hours, at double the price.", "现在是高峰时段，价格加倍。"],
  offPeakHelp: ["It is off-peak now, at half the peak price.", "现在是非高峰时段，价格为高峰的一半。"],
  waitUntil: ["Hold until {time}", "等到 {time} 再发送"],
  heldUntil: ["held until {time}", "等到 {time} 再发送"],
  heldHelp: [
    "This session's requests wait until {time}. Leave DSH running.",
    "此会话的请求将等到 {time} 再发送。请保持 DSH 运行。"
  ],
  goOnNow: ["Go on now", "立即继续"],
  "level.near": ["near a limit", "接近限额"],
  "level.reached": ["limit reached", "已达限额"],
  notLimited: ["not limited", "不受限额约束"],
  stoppedByLimit: ["A limit is stopping this session.", "此会话已被限额拦下。"],
  allowAgain: ["Allow as much again", "再允许同样的金额"],
  guardOffline: ["Loops may go unnoticed until it runs again.", "在它重新运行之前，可能发现不了循环。"],
  limits: ["Spending limits", "花费限额"],
  limitsHelp: [
    "At a limit, nothing more is sent until you say so. An empty field is no limit.",
    "达到限额后，在你同意之前不再发送请求。留空表示不设限额。"
  ],
  "limit.session": ["A session with its subagents", "单个会话（含子智能体）"],
  "limit.hour": ["All sessions, in the last hour", "所有会话，最近一小时"],
  "limit.day": ["All sessions, in a day", "所有会话，每天"],
  limitSpent: ["{name} ({n} so far)", "{name}（已花费 {n}）"],
  limitOff: ["No limit; {n} suggested", "未设限额，建议 {n}"],
  cannotLimit: ["{models} has no price in this currency, so no limit can count it.", "{models} 没有此货币的价格，限额无法计入。"],
  offerTitle: ["Set a spending limit?", "要设置花费限额吗？"],
  offer: [
    "So that no accident runs all night, dshd suggests {session} a session, {hour} an hour and {day} a day.",
    "为避免意外跑上一整夜，dshd 建议：每个会话 {session}，每小时 {hour}，每天 {day}。"
  ],
  offerAccept: ["Set these", "按此设置"],
  offerChoose: ["Choose my own", "自己设置"],
  offerDecline: ["No, thanks", "不用了"],
  accidents: ["Loops", "循环"],
  loopsHelp: ["Ask me when calls keep giving the same results", "调用反复得到相同结果时，先询问我"],
  repeatsHelp: ["Cut a reply that only repeats itself, and try once more", "回复只是在自我重复时，中断并重试一次"],
  health: ["Health", "运行状况"],
  healthHelp: ["The check also shows how to run dshd in a terminal.", "检查后还会显示如何在终端中运行 dshd。"],
  check: ["Check", "检查"],
  checking: ["Checking…", "正在检查…"],
  restart: ["Restart dshd", "重启 dshd"],
  restarting: ["Restarting…", "正在重启…"],
  finding: ["{title}: {detail}. {fix}.", "{title}：{detail}。{fix}。"],
  noProblems: ["No problems.", "没有发现问题。"],
  problems: ["{n} problems:", "发现 {n} 个问题："],
  "problems.one": ["1 problem:", "发现 1 个问题："],
  commandHelp: ["In a terminal, this runs the dshd command:", "在终端中，可以这样运行 dshd 命令："],
  pathHelp: ["To type just “dshd”, add {folder} to your PATH.", "把 {folder} 加入 PATH 后，直接输入“dshd”即可。"],
  loading: ["Reading…", "正在读取…"],
  retry: ["Try again", "重试"],
  crashed: ["The panel hit an error. Reload the page; your chat is not affected.", "面板出错了。请刷新页面，对话不受影响。"],
  offline: [
    "dshd is not running, so tool output is not being shortened. Your cuts and limits still hold.",
    "dshd 没有运行，工具输出暂时不会被缩短，已有的规则和限额仍然生效。"
  ],
  broken: ["{file} is broken, so its last good version holds: {cause}", "{file} 有误，目前沿用上一份有效内容：{cause}"],
  brokenAt: [
    "{file} is broken at line {line}, so its last good version holds: {cause}",
    "{file} 第 {line} 行有误，目前沿用上一份有效内容：{cause}"
  ],
  "error.no-dsh": [
    "DSH is not answering. If it was stopped, start it again and reload this page.",
    "DSH 没有响应。如果它已停止，请重新启动并刷新页面。"
  ],
  "error.no-route": [
    "DSH is running without dshd. Enable the plugin, or run “dshd setup”; then restart DSH.",
    "DSH 没有加载 dshd。请启用插件或运行“dshd setup”，然后重启 DSH。"
  ],
  "error.down": ["dshd is not answering. Type /dshd doctor.", "dshd 没有响应。请输入 /dshd doctor。"],
  "error.no-summary": [
    "The model wrote no summary ({cause}), so nothing has changed.",
    "模型没有写出摘要（{cause}），因此没有任何改动。"
  ],
  "error.summary-of-dropped": ["Those turns are dropped, so the model cannot read them.", "这些轮次已丢弃，模型读不到。"],
  "error.not-loaded": ["DSH has not loaded this session yet. Send it a message first.", "DSH 尚未加载此会话，请先发送一条消息。"],
  "error.timeout": ["dshd is taking long to answer. This page keeps trying.", "dshd 响应较慢，页面会继续重试。"],
  "error.compacted-turn": ["DSH has already compacted this into its summary.", "DSH 已将这部分压缩为摘要，无法再丢弃。"],
  "error.running-turn": ["That is still running.", "这部分还在进行中。"],
  "error.no-work": ["No tool was called there, so there is no work to drop.", "这部分没有调用工具，没有可丢弃的步骤。"],
  "error.no-answer": ["That turn has no answer to compare.", "这一轮没有可对比的回答。"],
  "error.no-original": ["The stored original is missing or was altered.", "保存的原文已丢失或被改动。"],
  contextEmpty: ["See what the model reads", "看看模型读到了什么"],
  contextEmptyHelp: [
    "Send a message. Each turn then appears here with its size, and you can drop what the model no longer needs.",
    "发送一条消息后，每一轮及其大小都会显示在这里，你可以丢弃模型不再需要的内容。"
  ],
  nextRequest: ["Next request", "下一次请求"],
  droppedTokens: ["Dropped", "已丢弃"],
  putBackTokens: ["Put back", "已还原"],
  spent: ["Spent", "已花费"],
  coldRequests: ["Cold requests", "缓存失效"],
  putBack: [
    "{n} tokens are put back into {turns}, where a repeat had been replaced by a pointer to text that is now left out.",
    "{turns}中的重复内容原本只是指向前文；前文不再发送，所以还原了 {n} tokens。"
  ],
  picture: ["The context, request by request", "每次请求的上下文"],
  pictureHelp: [
    "Request. Arrow keys move; Page Up and Page Down go to cold ones",
    "请求。方向键移动；Page Up 和 Page Down 跳到缓存失效处"
  ],
  noRequests: ["After the next answer, each request appears here as a bar.", "收到下一个回答后，每次请求都会以柱形显示在这里。"],
  requestN: ["Request {n} of {total}", "第 {n}/{total} 次请求"],
  coldRequest: ["Cold: missed the cache", "缓存失效"],
  coldBecause: ["Cold, as {cause}: {n} tokens, {cost} extra.", "缓存失效（{cause}）：{n} tokens，多花 {cost}。"],
  "cause.model": ["the model changed", "更换了模型"],
  "cause.effort": ["the reasoning effort changed", "更改了思考强度"],
  "cause.plugin": ["another plugin rewrote the history", "其他插件改写了历史"],
  "cause.compaction": ["DSH compacted", "DSH 压缩了会话"],
  "cause.tools": ["the tools changed", "工具发生变化"],
  "cause.system-prompt": ["the system prompt changed", "系统提示词发生变化"],
  "cause.pruner": ["DSH pruned a result", "DSH 修剪了结果"],
  "cause.rule": ["a rule changed", "规则发生变化"],
  "cause.sweep": ["a sweep ran", "执行了清扫"],
  "cause.idle": ["the session was idle", "会话闲置过久"],
  "cause.unknown": ["something that the log does not show changed", "日志中看不出原因"],
  "part.hits": ["Cache hits", "缓存命中"],
  "part.misses": ["Cache misses", "缓存未命中"],
  "part.output": ["Output", "输出"],
  "part.peak": ["Peak hours", "高峰加价"],
  chartShows: ["What the chart shows", "图表内容"],
  moreCold: ["and {n} more close by", "附近还有 {n} 次"],
  turnTook: ["In this turn the model took {model}, and tools {tools}", "本轮模型用时 {model}，工具用时 {tools}"],
  secondsN: ["{n} s", "{n} 秒"],
  minutesN: ["{n} min", "{n} 分钟"],
  compactsAt: ["DSH compacts at", "DSH 压缩阈值"],
  coldAnyway: ["Probably expired, so this is free now", "缓存很可能已过期，现在操作不花钱"],
  coldNext: ["cache probably cold: next message about {n}", "缓存可能已过期：下一条消息约 {n}"],
  standing: ["In every request", "每次请求都携带"],
  "standing.system": ["System prompt", "系统提示词"],
  "standing.instructions": ["Instructions: {name}", "指令文件：{name}"],
  "standing.skills": ["The list of skills", "技能列表"],
  "standing.tools": ["DSH's own tools", "DSH 自带的工具"],
  "standing.server": ["MCP server {name}", "MCP 服务器 {name}"],
  callsN: ["calls: {n}", "调用 {n} 次"],
  neverCalled: ["never called", "从未调用"],
  noLongerSent: ["This is no longer sent.", "这部分已不再发送。"],
  advice: ["What would lower the bill", "怎样降低费用"],
  advicePending: ["Logs that are still to be read: {n}. The advice may change.", "还有 {n} 份日志未读完，建议可能会变化。"],
  noAdvice: ["dshd finds no waste that comes to 2% of the bill.", "dshd 没有发现占账单 2% 以上的浪费。"],
  toSave: ["{n} to save · {share} of the bill", "可省 {n} · 占账单 {share}"],
  wasSpent: ["{n} spent · {share} of the bill", "花费 {n} · 占账单 {share}"],
  "account.warm-compaction": ["Compactions read from the cache", "命中缓存的压缩"],
  "part.system": ["System", "系统"],
  "part.tools": ["Tool schemas", "工具定义"],
  "part.prompts": ["Prompts", "提问"],
  "part.answers": ["Answers", "回答"],
  "part.reasoning": ["Reasoning", "思考"],
  "part.arguments": ["Arguments", "调用参数"],
  "part.results": ["Results", "工具结果"],
  turns: ["Turns", "轮次"],
  turn: ["Turn", "轮次"],
  prompt: ["Prompt", "提问"],
  size: ["Size", "构成"],
  "item.result": ["{tool}", "{tool}"],
  "item.arguments": ["Arguments of {tool}", "{tool} 的参数"],
  "item.attachment": ["Attachment", "附件"],
  "state.dropped": ["dropped", "已丢弃"],
  "state.compacted": ["in DSH’s summary", "已并入 DSH 摘要"],
  "state.running": ["running", "进行中"],
  "state.summary": ["summarised", "已改为摘要"],
  "state.work": ["work dropped", "已丢弃步骤"],
  "state.pinned": ["pinned", "已固定"],
  "state.putAway": ["put away", "已收起"],
  "ending.error": ["Failed", "失败"],
  "ending.aborted": ["Stopped", "已停止"],
  "ending.max-tokens": ["Cut off", "被截断"],
  "ending.other": ["Interrupted", "被中断"],
  itemsPutAway: ["{n} items put away", "已收起 {n} 项"],
  "itemsPutAway.one": ["1 item put away", "已收起 1 项"],
  itemsSwept: ["{n} items swept", "已清扫 {n} 项"],
  "itemsSwept.one": ["1 item swept", "已清扫 1 项"],
  selection: ["Selection", "所选内容"],
  selectHelp: [
    "Select turns or items to cut them. Shift selects a range; ▸ or → opens a turn.",
    "选中轮次或其中的内容即可操作。按住 Shift 选择范围；点击 ▸ 或按 → 展开。"
  ],
  nothingToOffer: ["None of this is sent any more.", "这些内容已不再发送。"],
  drop: ["Drop", "丢弃"],
  dropWork: ["Drop the work", "只丢弃步骤"],
  summarise: ["Summarise", "改为摘要"],
  putAway: ["Put away", "收起"],
  restore: ["Restore", "恢复"],
  pin: ["Pin", "固定"],
  unpin: ["Unpin", "取消固定"],
  sweep: ["Sweep", "清扫"],
  doWhat: ["{verb} {what}", "{verb}：{what}"],
  summarised: ["summarised {turns}", "已改为摘要的{turns}"],
  workIn: ["the work in {turns}", "{turns}的步骤"],
  andMore: ["and {n} more", "另有 {n} 轮"],
  goesCold: ["Goes cold once", "一次性缓存失效"],
  nothing: ["nothing", "无"],
  payback: ["Earned back after", "回本所需"],
  aboutRequests: ["about {n} requests", "约 {n} 次请求"],
  "aboutRequests.one": ["1 request", "1 次请求"],
  atOnce: ["at once", "立即"],
  undoHelp: ["You can undo this at any time. The log keeps everything.", "随时可以撤销。日志中的内容不会被删除。"],
  pinHelp: [
    "Budgets and sweeps spare a pinned turn. The next request does not change.",
    "按预算丢弃和清扫都会跳过固定的轮次。下一次请求不变。"
  ],
  void: ["The rules have changed since you opened this, so it no longer holds.", "打开之后规则发生了变化，这次确认已失效。"],
  review: ["Preview again", "重新预览"],
  done: ["Done", "已完成"],
  summaryField: ["Sent in their place", "改为发送以下内容"],
  emptySummary: [
    "Write a summary. To send nothing in their place, drop the turns instead.",
    "请写下摘要。如果不想发送任何替代内容，请改用丢弃。"
  ],
  startOver: ["Start over", "重新开始"],
  remember: ["Remember", "记住"],
  rememberTitle: ["A rule for every session here", "适用于此工作区所有会话的规则"],
  rememberHelp: [
    "It becomes one line of AGENTS.local.md in this workspace, which DSH gives to the model. Git may see that file.",
    "它会成为此工作区 AGENTS.local.md 中的一行，DSH 会把该文件提供给模型。Git 可能会看到这个文件。"
  ],
  notRunning: ["dshd is not running", "dshd 未在运行"],
  shorteningOff: [
    "Shortening is off for this session, so new results are sent whole. Settings turns it on.",
    "此会话已关闭缩短，新的结果会完整发送。可在“设置”中开启。"
  ],
  savedOf: ["saved {n} of {total} tokens", "共 {total} token，节省 {n}"],
  wasPutBack: ["{n} tokens put back", "已放回 {n} token"],
  askModel: ["Have the model write it", "让模型来写"],
  modelWrites: ["The model is writing…", "模型正在撰写…"],
  askModelHelp: ["One request, mostly from the cache.", "需要一次请求，大部分命中缓存。"],
  rules: ["Rules in force", "生效中的规则"],
  noRules: ["None. Every turn is sent.", "暂无规则，所有轮次都会发送。"],
  noRulesButCompacted: [
    "None. DSH’s summary stands for the turns that it compacted.",
    "暂无规则。已压缩的轮次由 DSH 的摘要代替。"
  ],
  "cut.turns": ["{turns} dropped", "丢弃{turns}"],
  "cut.audit": ["{turns} audited, and still sent", "仅审计{turns}，仍会发送"],
  "cut.work": ["The work in {turns} dropped", "丢弃{turns}的步骤"],
  "cut.summary": ["{turns} summarised", "{turns}改为摘要"],
  "cut.pins": ["{turns} pinned", "固定{turns}"],
  "status.applied": ["✓ carried out", "✓ 已执行"],
  "status.covered": ["no effect while a wider cut holds", "被范围更大的规则覆盖，暂不生效"],
  "status.waiting": ["waits for the next request", "等待下一次请求"],
  "status.in-summary": ["no effect: DSH’s summary of it is still sent", "未生效：DSH 的摘要仍会发送"],
  inherited: ["inherited", "继承而来"],
  undo: ["Undo", "撤销"],
  edit: ["Edit", "编辑"],
  makeRoom: ["Make room", "腾出空间"],
  sweepHelp: ["Put old tool results away. The model can still open them.", "收起较早的工具结果，模型仍可按需查看。"],
  budget: ["Drop old turns to fit", "丢弃较早的轮次，直到不超过"],
  preview: ["Preview", "预览"],
  badTokens: ["Write a number of tokens, such as 80K or 150000.", "请输入 token 数，例如 80K 或 150000。"],
  keepLast: ["Recent turns to keep", "保留最近的轮数"],
  gentle: ["Try gentler cuts first", "先尝试更温和的方式"],
  ceiling: ["Ceiling, for all sessions", "上限（所有会话）"],
  ceilingOff: ["Off", "关闭"],
  ceilingHelp: [
    "With one, such as 400K, a session is swept whenever it passes that. It buys room, not money.",
    "设置上限（如 400K）后，会话一旦超过就自动清扫。它换来的是空间，而不是省钱。"
  ],
  ceilingOn: [
    "Above {n} tokens, old results are swept if that frees much. Prompts, answers and the last {steps} steps stay, so a session can still grow past it.",
    "超过 {n} token 时，如果能腾出不少空间，就会清扫旧结果。提问、回答和最近 {steps} 步会保留，所以会话仍可能超过它。"
  ],
  needTwo: ["Set two answers side by side", "并排对比两个回答"],
  needTwoHelp: [
    "This takes two answers. Ask again, or ask something else; then see where they differ, and keep the better one.",
    "对比需要两个回答。再问一次或换个问题，就可以查看差异并保留更好的那个。"
  ],
  left: ["Left", "左侧"],
  right: ["Right", "右侧"],
  third: ["Third", "第三个"],
  none: ["None", "无"],
  swap: ["Swap", "交换"],
  diffOnly: ["Differences only", "只看差异"],
  searchAnswers: ["Search the answers", "搜索回答"],
  differing: ["{n} of {total} differ", "共 {total} 段，{n} 段不同"],
  equalHidden: ["{n} equal", "{n} 段相同"],
  unmatchedHidden: ["{n} hidden", "已隐藏 {n} 段"],
  same: ["Same", "相同"],
  different: ["Different", "不同"],
  sameAs: ["same as {turn}", "与{turn}相同"],
  legend: ["Legend", "图例"],
  legendWords: ["Words that differ", "不同的字词"],
  legendReworded: ["Said in other words", "措辞不同"],
  moved: ["Moved: the other has it elsewhere", "位置不同：另一回答在别处也有"],
  source: ["The Markdown that differs", "有差异的 Markdown 源文"],
  legendWhole: ["Only in this answer", "仅此回答有"],
  absent: ["Not in this answer", "此回答没有"],
  hitRateN: ["{n} cache hits", "缓存命中 {n}"],
  keepAndDrop: ["Keep {turn}, drop {others}", "保留{turn}，丢弃{others}"],
  keeping: ["This keeps {turn}.", "保留{turn}。"],
  usage: ["Full usage", "完整用量"],
  missing: ["missing", "缺失"],
  model: ["Model", "模型"],
  total: ["Total", "合计"],
  inputTokens: ["Uncached input", "未缓存输入"],
  cacheReadTokens: ["Cache read", "缓存读取"],
  cacheWriteTokens: ["Cache write", "缓存写入"],
  outputTokens: ["Output", "输出"],
  thisSession: ["This session", "本会话"],
  allSessions: ["All sessions", "全部会话"],
  netSaved: ["saved", "净节省"],
  netLost: ["lost", "净亏损"],
  besideSpent: ["beside {n} spent", "实际花费 {n}"],
  byTurn: ["Tokens saved on arrival, by turn", "每轮首次发送时节省的 tokens"],
  byDay: ["Tokens saved on arrival, by day", "每天首次发送时节省的 tokens"],
  nothingBooked: [
    "Nothing yet. When dshd shortens tool output or you drop something, what that saved and cost appears here.",
    "暂无记录。dshd 缩短工具输出或你丢弃内容之后，这里会显示省了多少、付出了多少。"
  ],
  "account.dedupe": ["Repeats folded", "折叠重复"],
  "account.trim": ["Noise removed", "去除噪声"],
  "account.edg": ["Your decision graph", "决策图"],
  "account.reread": ["Originals opened or put back", "打开或还原原文"],
  "account.inject": ["Notes to new sessions", "给新会话的提要"],
  "account.summary": ["Summaries by the model", "模型撰写摘要"],
  "account.follow-up": ["Added by follow-ups", "跟进规则增加的内容"],
  "account.skipped": ["Requests that follow-ups skipped", "跟进规则省去的请求"],
  "account.carried": ["All that, in later requests", "以上在后续请求中的累计"],
  "account.drop": ["Drops and sweeps", "丢弃与清扫"],
  "account.cold": ["Cold caches after them", "由此造成的缓存失效"],
  estimates: [
    "Estimates at list prices, against what DSH alone would have sent.",
    "均为按官方标价的估算，以不装 dshd 时 DSH 发送的内容为基准。"
  ],
  shortened: ["Shortened results", "被缩短的结果"],
  noShortened: [
    "None yet. Repeated or noisy tool output will appear here, with its original.",
    "暂无。重复或充满噪声的工具输出会连同原文显示在这里。"
  ],
  latestOf: ["The latest {n} of {total}", "共 {total} 条，显示最近 {n} 条"],
  inheritedResults: [
    "{n} more were shortened before this session was forked, and are counted there.",
    "另有 {n} 条是在分叉之前缩短的，已计入上级会话。"
  ],
  "inheritedResults.one": [
    "1 more was shortened before this session was forked, and is counted there.",
    "另有 1 条是在分叉之前缩短的，已计入上级会话。"
  ],
  shortenedResult: ["Shortened result", "被缩短的结果"],
  original: ["Original", "原文"],
  shown: ["What the model got", "模型收到的内容"],
  linesLeftOut: ["{n} lines were left out or rewritten", "{n} 行被省略或改写"],
  "linesLeftOut.one": ["1 line was left out or rewritten", "1 行被省略或改写"],
  onlyThose: ["Only those", "只看这些行"],
  restoreBadge: ["restore", "恢复"],
  shortenedBadge: ["shortened · see the original", "已缩短 · 查看原文"],
  resultsShortened: ["{n} results shortened", "{n} 条结果被缩短"],
  "resultsShortened.one": ["1 result shortened", "1 条结果被缩短"],
  noteBadge: ["Note on an earlier session", "上一个会话的提要"],
  noteHelp: ["dshd gave the model this, with your message.", "dshd 随你的消息把以下内容发给了模型。"],
  toolOutput: ["Tool output", "工具输出"],
  presetOwn: ["Preset for this session", "本会话的预设"],
  presetAll: ["Preset for all sessions", "所有会话的预设"],
  asForAll: ["As for all sessions", "与所有会话相同"],
  "preset.off": ["Off", "关闭"],
  "preset.lossless": ["Lossless", "无损"],
  "preset.balanced": ["Balanced", "均衡"],
  "preset.lean": ["Lean", "精简"],
  "presetHelp.off": ["Tool output is left as it is.", "工具输出保持原样。"],
  "presetHelp.lossless": ["Repeats are folded, and no fact is lost.", "折叠重复内容，不丢失任何信息。"],
  "presetHelp.balanced": ["Noise, such as passing tests, is removed too.", "另外去掉噪声，如通过的测试。"],
  "presetHelp.lean": [
    "Long output is cut too, which may hide a line that the model wanted.",
    "另外裁剪长输出，可能会漏掉模型需要的行。"
  ],
  notes: ["Notes", "提要"],
  notesHelp: [
    "Tell a new session, in about 130 tokens, where the work in its workspace stands.",
    "用约 130 token 告诉新会话：这个工作区的工作做到了哪里。"
  ],
  currency: ["Currency", "货币"],
  USD: ["US dollars", "美元"],
  CNY: ["Chinese yuan", "人民币"],
  moreSettings: ["These and further settings are in {file}.", "以上及更多设置保存在 {file}。"],
  cost: ["Cost", "费用"],
  costEmpty: ["See where the money goes", "看看钱花在了哪里"],
  costEmptyHelp: [
    "Start a session. What every session cost then appears here by day, project and model, and you can search them all.",
    "开始一个会话后，这里会按天、项目和模型显示所有会话的费用，还可以搜索全部会话。"
  ],
  period: ["Period", "时间范围"],
  "period.all": ["All time", "全部时间"],
  "period.today": ["Today", "今天"],
  "period.week": ["This week", "本周"],
  "period.lastWeek": ["Last week", "上周"],
  "period.month": ["This month", "本月"],
  "period.days7": ["Last 7 days", "最近 7 天"],
  "period.days30": ["Last 30 days", "最近 30 天"],
  "period.range": ["From… to…", "自选日期"],
  since: ["First day", "开始日期"],
  until: ["Last day", "结束日期"],
  starred: ["* Without a model that has no price.", "* 不含没有价格的模型。"],
  costliestTurns: ["The costliest turns", "花费最多的轮次"],
  time: ["Time", "用时"],
  openInChat: ["Open in the chat", "在对话中打开"],
  partialHits: ["No message has all of that. These come closest.", "没有消息包含全部内容。以下是最接近的。"],
  requests: ["Requests", "请求数"],
  peakAdded: ["Added by peak hours", "高峰时段多花"],
  split: ["Cache hits {hits}, misses {misses}, output {output}.", "缓存命中 {hits}，未命中 {misses}，输出 {output}。"],
  groupBy: ["Group by", "分组方式"],
  day: ["Day", "日期"],
  project: ["Project", "项目"],
  session: ["Session", "会话"],
  costByDay: ["Cost by day", "每日费用"],
  unknown: ["(unknown)", "（未知）"],
  searchAll: ["Search every session", "搜索全部会话"],
  searchHelp: [
    "Prompts, answers, commands, paths and error lines are searched. All the words must occur; any part of a word matches.",
    "搜索范围包括提问、回答、命令、路径和报错行。所有词都必须出现，任意片段都能匹配。"
  ],
  indexing: [
    "Searching… The first search reads every session, which can take a minute.",
    "正在搜索…首次搜索需要读取全部会话，可能要一分钟。"
  ],
  noHits: ["Nothing found", "没有找到"],
  hits: ["{n} hits", "{n} 条结果"],
  "hits.one": ["1 hit", "1 条结果"],
  bestHits: ["The best {n} hits", "最相关的 {n} 条结果"],
  subagent: ["subagent", "子智能体"],
  archived: ["archived", "已归档"],
  "kind.title": ["Title", "标题"],
  "kind.change": ["Changed file", "改动的文件"],
  "kind.prompt": ["Prompt", "提问"],
  "kind.answer": ["Answer", "回答"],
  "kind.call": ["Tool call", "工具调用"],
  "kind.result": ["Tool result", "工具结果"],
  "kind.summary": ["Summary", "摘要"]
};
var column = (at) => Object.fromEntries(Object.entries(PAIRS).map(([key, pair]) => [key, pair[at]]));
var STRINGS = { en: column(0), zh: column(1) };

// dshd/shim/panel/words.ts
var RANGES_NAMED = 12;
var translate = (key) => key;
var speakWith = (host2) => void (translate = host2);
var t = (key, values) => translate(key, values);
var isKey = (key) => key in STRINGS.en;
var count = (value) => value.toLocaleString("en-US");
var about = (value) => `~${count(value)}`;
var compact = (value) => value.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });
var percent = (share2) => share2 === null ? "–" : `${(share2 * 100).toFixed(1)}%`;
var sign = (value) => value < 0 ? "−" : value > 0 ? "+" : "";
var signed = (value) => sign(value) + count(Math.abs(value));
var counted = (key, n) => t(n === 1 ? `${key}.one` : key, { n: count(n) });
var listed = (parts) => parts.filter(Boolean).join(t("comma"));
var dotted = (...parts) => parts.filter(Boolean).join(" · ");
var sentenceCase = (text) => text.charAt(0).toUpperCase() + text.slice(1);
function money(amount, currency) {
  if (amount === null || amount === void 0) return t("noPrice");
  const size = Math.abs(amount);
  return size ? `${currency === "CNY" ? "¥" : "$"}${size.toFixed(size >= 0.1 ? 2 : size >= 1e-4 ? 4 : 6)}` : "0";
}
var amountOf = ({ amount, currency }) => (currency === "CNY" ? "¥" : "$") + amount.toLocaleString("en-US", { maximumFractionDigits: 8 });
function duration(ms) {
  const seconds = Math.round(ms / 1e3);
  return seconds < 120 ? t("secondsN", { n: seconds }) : t("minutesN", { n: count(Math.round(seconds / 60)) });
}
var clockTime = (ms) => new Date(ms).toLocaleTimeString("en-GB", { hour: "2-digit", minute: "2-digit" });
var share = (part, whole, currency) => dotted(money(part, currency), whole && `${Math.round(part / whole * 100)}%`);
function turnsName(ranges) {
  const names = ranges.map(([from, to]) => from === to ? from : `${from}–${to}`);
  const n = listed([...names.slice(0, RANGES_NAMED), names.length > RANGES_NAMED && "…"]);
  return t(ranges.length === 1 && ranges[0][0] === ranges[0][1] ? "turnsNamed.one" : "turnsNamed", { n });
}
var turnName = (turn) => sentenceCase(turnsName([[turn, turn]]));
function explained({ code, message, fix }) {
  const key = `error.${code}`;
  return isKey(key) ? t(key, { cause: message }) : [sentenceCase(message), fix].filter(Boolean).join("\n");
}
function tokensIn(text) {
  const found = /^(\d{1,12}(?:\.\d+)?)\s*([km]?)$/.exec(
    text.trim().toLowerCase().replace(/,(?=\d{3})/g, "")
  );
  if (found?.[1].includes(".") && !found[2]) return 0;
  return found ? Math.round(Number(found[1]) * (found[2] === "m" ? 1e6 : found[2] ? 1e3 : 1)) : 0;
}

// dshd/shim/panel/data.ts
var POLL_MS = 3e3;
var TICK_MS = 500;
var REST_RATIO = 3;
var TYPING_MS = 250;
var isOffline = new Store(false);
var troubles = new Store({});
function noteTroubles(op, reply) {
  if (isOffline.get() !== Boolean(reply.offline)) isOffline.set(Boolean(reply.offline));
  const now = { ...troubles.get(), daemon: String(reply.offline), [op]: JSON.stringify([reply.errors, reply.rulesError]) };
  if (JSON.stringify(now) !== JSON.stringify(troubles.get())) troubles.set(now);
}
function useTroubles() {
  const { daemon, config, turns } = useStore(troubles);
  return `${daemon} ${config} ${turns}`;
}
async function call(op, params) {
  try {
    const response = await fetch("api/dshd.call", {
      method: "POST",
      body: JSON.stringify({ ...params, op, language: t("language") })
    });
    if (!response.ok) return { error: { code: response.status === 404 ? "no-route" : "no-dsh", message: response.statusText } };
    const reply = await response.json();
    delete reply.id;
    return reply.ok ? { data: reply } : { error: reply.error };
  } catch (error) {
    return { error: { code: "no-dsh", message: String(error) } };
  }
}
var Query = class extends Store {
  constructor(op, params, everyMs) {
    super({});
    this.op = op;
    this.params = params;
    this.everyMs = everyMs;
  }
  op;
  params;
  everyMs;
  cause;
  dueAt = Infinity;
  #asked = 0;
  #text = "";
  /** The last data stays beside an error, so that an outage blanks nothing. */
  async load() {
    const [ticket, started] = [++this.#asked, performance.now()];
    this.dueAt = Infinity;
    const result = await call(this.op, this.params);
    if (ticket !== this.#asked) return;
    if (result.data) noteTroubles(this.op, result.data);
    const waitMs = Math.max(result.error ? POLL_MS : this.everyMs, REST_RATIO * Math.min(performance.now() - started, POLL_MS));
    this.dueAt = performance.now() + waitMs;
    if (this.#text !== (this.#text = JSON.stringify(result))) this.set({ data: this.get().data, ...result });
  }
};
var queries = /* @__PURE__ */ new Map();
var idle = new Store({});
function startPolling() {
  const timer = setInterval(() => {
    for (const [key, query] of queries) {
      if (!query.isWatched) {
        if (query.cause !== void 0) queries.delete(key);
      } else if (!document.hidden && query.dueAt <= performance.now()) void query.load();
    }
  }, TICK_MS);
  return () => clearInterval(timer);
}
async function refresh() {
  const watched = [...queries.values()].filter((query) => query.isWatched);
  queries.forEach((query, key) => query.isWatched || queries.delete(key));
  const loads = watched.map((query) => query.load());
  await Promise.all(loads.filter((_, at) => watched[at].everyMs <= POLL_MS));
}
function useQuery(op, params, cause = "", everyMs = POLL_MS) {
  const key = params && JSON.stringify([op, params, t("language"), everyMs]);
  const query = (0, import_react2.useMemo)(() => {
    if (key && !queries.has(key)) {
      const [name, fields] = JSON.parse(key);
      queries.set(key, new Query(name, fields, everyMs));
    }
    return key ? queries.get(key) : void 0;
  }, [key, everyMs]);
  (0, import_react2.useEffect)(() => {
    if (!query || query.cause === cause) return;
    query.cause = cause;
    void query.load();
  }, [query, cause]);
  return useStore(query ?? idle);
}
function useTurns({ sessionId, useSession }) {
  return useQuery("turns", { session: sessionId }, String(useSession((session) => session.running)));
}
function useLatest(result) {
  const last = (0, import_react2.useRef)(result);
  if (result.data || result.error) last.current = result;
  return { ...last.current, isStale: last.current !== result };
}
function useAfterTyping(value) {
  const [settled, setSettled] = (0, import_react2.useState)(value);
  (0, import_react2.useEffect)(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
function useWriter() {
  const [state, setState] = (0, import_react2.useState)({});
  const causes = useTroubles();
  const forget = (0, import_react2.useCallback)(() => setState((last) => last.error ? {} : last), []);
  (0, import_react2.useEffect)(forget, [causes, forget]);
  async function write(op, params) {
    setState({ isBusy: true });
    const { data, error } = await call(op, params);
    await refresh();
    setState({ error });
    return data;
  }
  return { ...state, write, forget };
}

// dshd/shim/panel/parts.tsx
var import_dsh_client_ui_primitives = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react3 = require("react");
var import_jsx_runtime = require("react/jsx-runtime");
var Small = (props) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)(import_dsh_client_ui_primitives.Button, { size: "sm", variant: "outline", ...props });
var Label = ({ children }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)(import_dsh_client_ui_primitives.Tag, { tone: "neutral", className: "dshd-tag", children });
var Muted = ({ children }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)("p", { className: "dshd-muted", children });
var Warning = ({ children }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)("p", { className: "dshd-warning", role: "status", children });
var Problem = ({ error }) => error && /* @__PURE__ */ (0, import_jsx_runtime.jsx)("p", { className: "dshd-problem", role: "alert", children: explained(error) });
var Broken = ({ file }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Warning, { children: t(file.line ? "brokenAt" : "broken", { file: file.file, line: file.line ?? "", cause: file.cause }) });
var Card = ({ title, children }) => /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("section", { className: "dshd-card", "aria-label": title, tabIndex: -1, "data-dshd-rest": true, children: [
  /* @__PURE__ */ (0, import_jsx_runtime.jsx)("h3", { children: title }),
  children
] });
var Figures = ({ of }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)("dl", { className: "dshd-figures", children: of.map(
  (pair) => pair && /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("div", { children: [
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)("dt", { children: t(pair[0]) }),
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)("dd", { children: pair[1] })
  ] }, pair[0])
) });
var Notice = ({ title, help, children }) => /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("div", { className: "dshd-notice", role: "status", children: [
  title && /* @__PURE__ */ (0, import_jsx_runtime.jsx)("h3", { children: title }),
  /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Muted, { children: help }),
  children
] });
function Waiting({ error }) {
  if (!error) return /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Notice, { help: t("loading") });
  return /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Notice, { help: explained(error), children: error.code !== "setting-up" && /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Small, { onClick: () => call("setUp", {}).then(refresh), children: t("retry") }) });
}
function Tabs(props) {
  const id = (0, import_react3.useId)();
  const options = props.names.map((value) => ({ value, label: t(value) }));
  return /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("div", { className: "dshd-stack", children: [
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)("div", { className: "dshd-tabs", children: /* @__PURE__ */ (0, import_jsx_runtime.jsx)(import_dsh_client_ui_primitives.SegmentedControl, { id, label: props.label, value: props.value, options, onChange: props.onChange }) }),
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)("div", { id: `${id}-${props.value}-panel`, role: "tabpanel", "aria-labelledby": `${id}-${props.value}`, className: "dshd-stack", children: props.children })
  ] });
}
function Markdown({ text }) {
  const labels = (0, import_react3.useMemo)(() => ({ code: { copyLabel: t("copy"), copiedLabel: t("copied") }, footnotes: t("footnotes") }), []);
  return /* @__PURE__ */ (0, import_jsx_runtime.jsx)(import_dsh_client_ui_primitives.MarkdownText, { text, labels });
}
var Boundary = class extends import_react3.Component {
  state = { hasFailed: false };
  static getDerivedStateFromError = () => ({ hasFailed: true });
  render() {
    return this.state.hasFailed ? this.props.fallback : this.props.children;
  }
};

// dshd/shim/panel/savings/Original.tsx
var import_dsh_client_ui_primitives3 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react4 = require("react");

// dshd/shim/panel/dialogs.tsx
var import_dsh_client_ui_primitives2 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_jsx_runtime2 = require("react/jsx-runtime");
var shown = new Store(null);
var rests = [];
function openDialog(dialog) {
  rests = [...document.querySelectorAll("[data-dshd-rest]:focus-within")].reverse();
  shown.set(dialog);
}
function closeDialog() {
  shown.set(null);
  requestAnimationFrame(() => {
    if (document.activeElement === document.body) rests.find((rest) => rest.isConnected)?.focus({ preventScroll: true });
  });
}
var Dialogs = () => useStore(shown);
var Dialog = (props) => /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(
  import_dsh_client_ui_primitives2.Modal,
  {
    open: true,
    title: props.title,
    closeLabel: t("close"),
    onClose: closeDialog,
    footer: props.footer,
    className: `dshd-look dshd-dialog ${props.isWide ? "dshd-wide" : ""}`,
    children: /* @__PURE__ */ (0, import_jsx_runtime2.jsxs)("div", { className: "dshd-stack", children: [
      useStore(isOffline) && /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("p", { className: "dshd-warning", children: t("offline") }),
      props.children
    ] })
  }
);

// dshd/shim/panel/ranges.ts
var isIn = (ranges, number) => ranges.some(([from, to]) => from <= number && number <= to);
function rangesOf(numbers) {
  const ranges = [];
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last && number <= last[1] + 1) last[1] = number;
    else ranges.push([number, number]);
  }
  return ranges;
}

// dshd/shim/panel/savings/Original.tsx
var import_jsx_runtime3 = require("react/jsx-runtime");
var FORMS = ["original", "shown"];
var LINES_A_PAGE = 2e3;
var FOR_A_TERMINAL = /\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f]/g;
var nameOf = ({ tool, subject }) => `${tool} ${subject}`;
var showOriginal = (session, results) => openDialog(/* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Original, { session, results }));
function Original({ session, results }) {
  const [at, setAt] = (0, import_react4.useState)(0);
  const [form, setForm] = (0, import_react4.useState)("original");
  const { messageId, turn } = results[at];
  const { data, error } = useQuery("original", { session, messageId }, "", Infinity);
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)(Dialog, { title: dotted(t("shortenedResult"), turnName(turn)), isWide: true, children: [
    results.length === 1 ? /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("p", { className: "dshd-clip", children: nameOf(results[0]) }) : /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("select", { value: at, "aria-label": t("shortened"), onChange: (event) => setAt(Number(event.target.value)), children: results.map((result, index) => /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("option", { value: index, children: nameOf(result) }, result.messageId)) }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Tabs, { label: t("shortenedResult"), names: FORMS, value: form, onChange: setForm, children: data ? /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Lines, { label: t(form), text: data[form], leftOut: form === "original" ? data.leftOut : [] }, messageId + form) : /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Waiting, { error }) })
  ] });
}
function Lines({ label, text, leftOut }) {
  const [limit, setLimit] = (0, import_react4.useState)(LINES_A_PAGE);
  const [isFiltered, setFiltered] = (0, import_react4.useState)(false);
  const lines = (0, import_react4.useMemo)(
    () => text.replace(FOR_A_TERMINAL, "").replace(/\n$/, "").split("\n").map((line, at) => ({ line, number: at + 1, isOut: isIn(leftOut, at + 1) })),
    [text, leftOut]
  );
  const out = lines.filter(({ isOut }) => isOut);
  const listed2 = isFiltered ? out : lines;
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)(import_jsx_runtime3.Fragment, { children: [
    out.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { className: "dshd-line dshd-legend", children: [
      /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("span", { className: "dshd-fill", children: [
        /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("i", { className: "dshd-whole" }),
        counted("linesLeftOut", out.length)
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(import_dsh_client_ui_primitives3.Checkbox, { checked: isFiltered, label: t("onlyThose"), onChange: setFiltered })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { className: "dshd-lines", role: "region", "aria-label": label, tabIndex: 0, children: [
      listed2.slice(0, limit).map(({ line, number, isOut }) => /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("div", { "data-line": number, children: isOut ? /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("mark", { children: line }) : /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("span", { children: line }) }, number)),
      listed2.length > limit && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Small, { onClick: () => setLimit(limit + LINES_A_PAGE), children: t("showMore") })
    ] })
  ] });
}

// dshd/shim/panel/chat/navigation.ts
var import_react5 = require("react");

// dshd/shim/panel/highlights.ts
function* textsIn(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement?.closest(".katex, button")) yield walker.currentNode;
  }
}
function rangeIn(node, start, length) {
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, start + length);
  return range;
}
var highlightNamed = (name) => CSS.highlights.get(name) ?? CSS.highlights.set(name, new Highlight()).get(name);
function showWords(roots, words) {
  const pattern = new RegExp(
    words.map(
      (word) => word.replace(/[^\p{L}\p{N} ]/gu, (sign2) => `\\u{${sign2.codePointAt(0).toString(16)}}`).replace(/ /g, "\\s+")
    ).join("|"),
    "giu"
  );
  const nodes = words.length ? roots.flatMap((root) => [...textsIn(root)]) : [];
  const found = nodes.filter((node) => node.parentElement?.checkVisibility()).map((node) => [...node.data.matchAll(pattern)].map(({ 0: word, index }) => rangeIn(node, index, word.length)));
  const variety = (ranges) => new Set(ranges.map((range) => String(range).toLowerCase())).size;
  const [best] = found.reduce((most, ranges) => variety(ranges) > variety(most) ? ranges : most, []);
  if (!best) return false;
  const highlight = highlightNamed("dshd-found");
  highlight.clear();
  found.flat().forEach((range) => highlight.add(range));
  const holder = best.startContainer.parentElement;
  holder.scrollIntoView({ block: "center", behavior: "instant" });
  let view = holder;
  while (view && !(view.scrollHeight > view.clientHeight && /auto|scroll/.test(getComputedStyle(view).overflowY)))
    view = view.parentElement;
  view?.scrollBy({
    top: best.getBoundingClientRect().top - view.getBoundingClientRect().top - view.clientHeight / 3,
    behavior: "instant"
  });
  return true;
}

// dshd/shim/panel/chat/navigation.ts
var MORE = "[aria-haspopup=menu]:is([data-conversation-tabs] *, [data-conversation-tabs] ~ *, [data-conversation-tabs] ~ * *)";
var MENU_FRAMES = 30;
var LANDING_FRAMES = 300;
var SETTLING_FRAMES = 20;
var host;
var destination = new Store(null);
var navigateWith = (ctx) => void (host = ctx);
async function appearing(find, frames) {
  for (let frame = 0; !find() && frame < frames; frame++) await new Promise(requestAnimationFrame);
  return find();
}
async function clickTab(label) {
  const named2 = (selector) => [...document.querySelectorAll(selector)].find((item) => item.textContent.trim() === label);
  const tab = named2("[data-conversation-tabs] [role=tab]");
  if (!tab) document.querySelector(MORE)?.click();
  (tab ?? await appearing(() => named2("[role^=menuitem]"), MENU_FRAMES))?.click();
}
function selectView(actions, view, label) {
  const select = actions?.setView ?? actions?.openView;
  if (select) select(view);
  else if (label) void clickTab(label);
}
var canOpen = (session) => Boolean(host?.get("uiWorkspace") && host.get("sessions")?.list.getSnapshot().byId[session]);
function openTurn(wanted) {
  destination.set(wanted);
  host?.get("uiWorkspace")?.openSession(wanted.session);
}
async function land({ session, turn, words, onNotShown }, seq) {
  const find = () => document.querySelector(`[data-chat-turn="${turn}"]:not([hidden], :empty)`);
  await appearing(() => document.querySelector("[data-chat-turn]"), LANDING_FRAMES);
  await host?.get("sessions")?.binding(session)?.session.loadThrough(seq);
  await appearing(find, LANDING_FRAMES);
  for (let frame = 0; frame < SETTLING_FRAMES; frame++) {
    find()?.scrollIntoView({ block: "start", behavior: "instant" });
    await new Promise(requestAnimationFrame);
  }
  find()?.setAttribute("tabindex", "-1");
  find()?.focus({ preventScroll: true });
  if (words && !showWords([...document.querySelectorAll(`[data-chat-turn="${turn}"]`)], words)) onNotShown?.();
}
function useArrival({ sessionId, useProjection, actions }) {
  const wanted = useStore(destination);
  const turn = wanted?.session === sessionId ? wanted.turn : void 0;
  const seq = useProjection("turnOutline")?.find((item) => item.turn === turn)?.seq;
  (0, import_react5.useEffect)(() => {
    if (!wanted || seq === void 0) return;
    destination.set(null);
    selectView(actions, "chat");
    void land(wanted, seq);
  }, [wanted, seq, actions]);
}

// dshd/shim/panel/changes/Confirm.tsx
var import_dsh_client_ui_primitives4 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react6 = require("react");

// dshd/shim/panel/changes/change.ts
var PREVIEWS = {
  drop: "previewDrop",
  undrop: "previewUndrop",
  budget: "previewBudget",
  sweep: "previewSweep",
  pin: "previewPin",
  unpin: "previewPin"
};
function usePreview(session, { op, ...params }) {
  return useQuery(PREVIEWS[op], { session, ...params, pinned: op === "pin" });
}
function verbOf(change) {
  if (change.op === "drop") return change.summary !== void 0 ? "summarise" : change.items ? "putAway" : "drop";
  return { undrop: "restore", budget: "drop", sweep: "putAway", pin: "pin", unpin: "unpin" }[change.op];
}
function named(rule, asPlainTurns = false) {
  const items = (rule.dropItems?.length ?? 0) + (rule.sweptItems?.length ?? 0);
  return listed([
    rule.dropTurns.length && turnsName(rule.dropTurns),
    ...(rule.summaries ?? []).map(
      ({ turns }) => asPlainTurns ? turnsName(turns) : t("summarised", { turns: turnsName(turns) })
    ),
    rule.dropWork?.length && t("workIn", { turns: turnsName(rule.dropWork) }),
    items && counted("items", items)
  ]);
}
function titleOf(change, preview) {
  const cuts = preview && (change.op === "undrop" ? named(preview.about) : named(preview.added, true) || named(preview.about, true));
  const what = change.op === "pin" || change.op === "unpin" ? turnsName(change.turns) : cuts;
  return what ? t("doWhat", { verb: t(verbOf(change)), what }) : t(change.op === "sweep" ? "sweep" : verbOf(change));
}
var putBackWarning = ({ tokens, turns }) => t("putBack", { n: about(tokens), turns: turnsName(turns) });
var shortId = (id) => id.replace(/^session-(\w{8}).*/, "$1");

// dshd/shim/panel/changes/Confirm.tsx
var import_jsx_runtime4 = require("react/jsx-runtime");
var TURNS_LISTED = 4;
var confirm = (asked) => openDialog(/* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Confirm, { ...asked }, JSON.stringify(asked)));
var drafts = storePerSession({});
function Confirm({ session, change: asked, lead, onDone }) {
  const draft = drafts(JSON.stringify([session, asked]));
  const { text: typed2, isWriting } = useStore(draft);
  const summary = useAfterTyping(typed2);
  const isEmpty = typed2?.trim() === "";
  const change = asked.op === "drop" && summary?.trim() ? { ...asked, summary } : asked;
  const { data: preview, error, isStale } = useLatest(usePreview(session, change));
  const { isVoid, review } = useReview(JSON.stringify(change), isStale ? void 0 : preview?.key);
  const writer = useWriter();
  const [said, setSaid] = (0, import_react6.useState)("");
  const refusal = preview && !said && !writer.isBusy ? preview.outcome?.text : "";
  const canApply = preview && !(error || isEmpty || isWriting || isVoid || writer.isBusy || said);
  const isCatchingUp = typed2 !== void 0 && (isStale || typed2 !== summary);
  const isReady = canApply && !(refusal || isStale || isCatchingUp);
  const confirmedText = (0, import_react6.useRef)();
  (0, import_react6.useEffect)(() => {
    if (confirmedText.current === void 0 || isCatchingUp) return;
    const isSameText = confirmedText.current === typed2;
    confirmedText.current = void 0;
    if (isSameText) void apply();
  });
  async function apply() {
    if (canApply && isCatchingUp) confirmedText.current = typed2;
    if (!isReady) return;
    const { op, ...params } = change;
    const written = await writer.write(op, { session, ...params, expect: preview.key });
    if (!written) return;
    draft.set({});
    onDone?.();
    if (written.said) setSaid(written.said);
    else closeDialog();
  }
  if (said)
    return /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Dialog, { title: t("done"), footer: /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(import_dsh_client_ui_primitives4.Button, { onClick: closeDialog, children: t("close") }), children: /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Warning, { children: said }) });
  const showsVoid = isVoid && !writer.isBusy;
  const footer = /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(import_jsx_runtime4.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(import_dsh_client_ui_primitives4.Button, { variant: "outline", onClick: closeDialog, children: t("cancel") }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(import_dsh_client_ui_primitives4.Button, { variant: "primary", "aria-disabled": !isReady && !(canApply && isCatchingUp), "data-modal-autofocus": true, onClick: apply, children: t(verbOf(change)) })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(Dialog, { title: titleOf(change, preview), footer, children: [
    lead && !showsVoid && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("p", { children: lead }),
    preview && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Prompts, { session, turns: preview.added.dropTurns.length ? preview.added.dropTurns : preview.turns }),
    "items" in asked && asked.items && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Items, { session, ids: asked.items }),
    asked.op === "drop" && asked.summary !== void 0 && preview && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(SummaryField, { session, turns: asked.turns, draft, digest: preview.summary ?? "" }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("div", { className: "dshd-stack", "aria-live": "polite", children: [
      showsVoid && /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(import_jsx_runtime4.Fragment, { children: [
        /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Warning, { children: t("void") }),
        !lead && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("div", { children: /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Small, { onClick: review, children: t("review") }) })
      ] }),
      !preview && !error && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Muted, { children: t("loading") }),
      preview && !showsVoid && !error && (refusal ? /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("p", { children: refusal }) : /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Effect, { change, preview }))
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Problem, { error: error ?? (showsVoid ? void 0 : writer.error) })
  ] });
}
function useReview(change, key) {
  const [seen, setSeen] = (0, import_react6.useState)();
  (0, import_react6.useEffect)(() => setSeen((last) => key && last?.change !== change ? { change, key } : last), [change, key]);
  return { isVoid: Boolean(key && seen?.change === change && seen.key !== key), review: () => key && setSeen({ change, key }) };
}
function Prompts({ session, turns }) {
  const rows = useQuery("turns", { session }, "false").data?.turns.filter(({ turn }) => isIn(turns, turn)) ?? [];
  return rows.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("ul", { className: "dshd-plain dshd-muted", children: [
    rows.slice(0, TURNS_LISTED).map(({ turn, prompt }) => /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("li", { className: "dshd-clip", children: dotted(turnName(turn), prompt) }, turn)),
    rows.length > TURNS_LISTED && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("li", { children: t("andMore", { n: rows.length - TURNS_LISTED }) })
  ] });
}
function Items({ session, ids }) {
  const rows = useQuery("items", { session }, "named", Infinity).data?.items.filter(({ id }) => ids.includes(id)) ?? [];
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("ul", { className: "dshd-plain dshd-muted", children: [
    rows.slice(0, TURNS_LISTED).map(({ id, turn, kind, tool, label }) => /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("li", { className: "dshd-clip", children: dotted(turnName(turn), `${t(`item.${kind}`, { tool })} ${label}`) }, id)),
    rows.length > TURNS_LISTED && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("li", { children: t("andMore", { n: rows.length - TURNS_LISTED }) })
  ] });
}
function Effect({ change, preview }) {
  const { tokensBefore, tokensAfter, coldTokens, coldCost, paybackRequests } = preview;
  const isPin = change.op === "pin" || change.op === "unpin";
  const price = coldTokens ? dotted(about(coldTokens), coldCost && money(coldCost, preview.currency)) : t("nothing");
  const cold = preview.isCold ? t("coldAnyway") : price;
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(import_jsx_runtime4.Fragment, { children: [
    !isPin && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(
      Figures,
      {
        of: [
          ["nextRequest", `${about(tokensBefore)} → ${about(tokensAfter)}`],
          ["goesCold", cold],
          paybackRequests !== null && ["payback", paybackRequests ? counted("aboutRequests", paybackRequests) : t("atOnce")]
        ]
      }
    ),
    [...preview.warnings.map(sentenceCase), ...(preview.notices ?? []).map(({ text }) => text)].map((warning) => /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Warning, { children: warning }, warning)),
    change.op !== "undrop" && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Muted, { children: t(isPin ? "pinHelp" : "undoHelp") })
  ] });
}
function SummaryField({
  session,
  turns,
  draft,
  digest
}) {
  const { text, isWriting, error } = useStore(draft);
  async function askTheModel() {
    if (isWriting) return;
    draft.set({ text, isWriting: true });
    const written = await call("summarize", { session, turns });
    draft.set({ text: written.data?.text ?? text, error: written.error });
  }
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(import_jsx_runtime4.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("label", { className: "dshd-field", children: [
      t("summaryField"),
      /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(
        "textarea",
        {
          rows: 7,
          value: text ?? digest,
          readOnly: isWriting,
          onChange: (event) => draft.set({ text: event.target.value })
        }
      )
    ] }),
    text?.trim() === "" && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Muted, { children: t("emptySummary") }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("div", { className: "dshd-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Small, { "aria-disabled": isWriting, onClick: askTheModel, children: t(isWriting ? "modelWrites" : "askModel") }),
      text !== void 0 && !isWriting && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Small, { onClick: () => draft.set({}), children: t("startOver") }),
      /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Muted, { children: t("askModelHelp") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Problem, { error })
  ] });
}

// dshd/shim/panel/context/rows.ts
var NOTHING = { turns: [], items: [] };
function rowsOf(turns, items, opened) {
  const byTurn = Map.groupBy(items, (item) => item.turn);
  return turns.flatMap((turn) => {
    const own = byTurn.get(turn.turn) ?? [];
    const shown2 = opened.has(turn.turn) ? own : [];
    return [
      { id: `dshd-turn-${turn.turn}`, turn, items: own.length },
      ...shown2.map((item) => ({ id: `dshd-item-${item.id}`, turn, item, items: 0 }))
    ];
  });
}
var canSelect = ({ turn, item }) => (item ?? turn).state !== "running";
var isSelected = ({ turns, items }, { turn, item }) => item ? items.includes(item.id) : turns.includes(turn.turn);
function changed(selection, rows, isOn) {
  const apply = (old, named2) => isOn ? [.../* @__PURE__ */ new Set([...old, ...named2])] : old.filter((value) => !named2.includes(value));
  const open2 = rows.filter(canSelect);
  if (!open2.length) return selection;
  if (rows.at(-1)?.item)
    return {
      turns: [],
      items: apply(
        selection.items,
        open2.flatMap(({ item }) => item ? [item.id] : [])
      )
    };
  return {
    items: [],
    turns: apply(
      selection.turns,
      open2.flatMap(({ turn, item }) => item ? [] : [turn.turn])
    )
  };
}
function stateName(turn) {
  if (turn.state === "dropped" && turn.cut === "summary") return t("state.summary");
  return turn.state === "sent" ? turn.cut === "work" && t("state.work") : t(`state.${turn.state}`);
}
function endingName({ ending }) {
  const key = `ending.${ending}`;
  return ending && ending !== "completed" && t(isKey(key) ? key : "ending.other");
}
function labelsOf({ turn, item }) {
  if (item)
    return item.state === "sent" ? [] : [t(item.cut === "item" || item.cut === "sweep" ? "state.putAway" : `state.${item.state}`)];
  const isWhole = turn.state === "sent" || turn.state === "running";
  const labels = [
    stateName(turn),
    turn.pinned && t("state.pinned"),
    isWhole && turn.itemsPutAway && counted("itemsPutAway", turn.itemsPutAway)
  ];
  return labels.filter((label) => typeof label === "string");
}

// dshd/shim/panel/Tab.tsx
var import_react16 = require("react");

// dshd/shim/panel/compare/ComparePage.tsx
var import_dsh_client_ui_primitives5 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react9 = require("react");

// dshd/shim/panel/compare/Rows.tsx
var import_react8 = require("react");

// dshd/shim/panel/compare/marks.ts
var import_react7 = require("react");
var UNSHOWN_IN_TEXT = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\])?|\]\([^)]*\)|\$\$[^]*?\$\$|\\\([^]*?\\\)/g;
var UNSHOWN_IN_CODE = /^\s*(?:```|~~~).*/;
function changesIn(root, spans, isCode) {
  const whole = spans.map(({ text }) => text).join("");
  const source = whole.replace(isCode ? UNSHOWN_IN_CODE : UNSHOWN_IN_TEXT, (found) => " ".repeat(found.length));
  const changes = spans.map(({ text, changed: changed2 }) => (changed2 ? "1" : "0").repeat(text.length)).join("");
  const unseen = whole.split("").map((character, at) => changes[at] === "1" && /[\p{L}\p{N}]/u.test(character));
  const ranges = [];
  let from = 0;
  for (const node of textsIn(isCode && root.querySelector("pre") || root)) {
    let shown2 = "";
    for (const { 0: word, index } of node.data.matchAll(/\S+/g)) {
      const at = source.indexOf(word, from);
      if (at < 0) continue;
      from = at + word.length;
      shown2 = shown2.padEnd(index, " ") + changes.slice(at, from);
      unseen.fill(false, at, from);
    }
    for (const { 0: run, index } of shown2.matchAll(/1(?:[ 1]*1)?/g)) ranges.push(rangeIn(node, index, run.length));
  }
  return { ranges, isHidden: !ranges.length || unseen.includes(true) };
}
function useMarks(element, spans, isCode) {
  const [isHidden, setHidden] = (0, import_react7.useState)(false);
  (0, import_react7.useEffect)(() => {
    const root = element.current;
    if (!root || !("highlights" in CSS) || spans.length < 2) return setHidden(false);
    const highlight = highlightNamed("dshd-changed");
    let ranges = [];
    const erase = () => ranges.forEach((range) => highlight.delete(range));
    function draw() {
      erase();
      const found = changesIn(root, spans, isCode);
      ranges = found.ranges;
      ranges.forEach((range) => highlight.add(range));
      setHidden(found.isHidden);
    }
    draw();
    const observer = new MutationObserver(draw);
    observer.observe(root, { childList: true, subtree: true, characterData: true });
    return () => {
      observer.disconnect();
      erase();
    };
  }, [element, spans, isCode]);
  return isHidden;
}

// dshd/shim/panel/compare/Rows.tsx
var import_jsx_runtime5 = require("react/jsx-runtime");
var ROWS_A_PAGE = 200;
var MAX_DEPTH = 4;
var SOURCE_CHARS = 40;
var Rows = (0, import_react8.memo)(({ comparison, isSearched }) => {
  const [limit, setLimit] = (0, import_react8.useState)(ROWS_A_PAGE);
  const { rows, answers, totalRows } = comparison;
  const after = (row) => row ? row.index + 1 : 0;
  const gap = (n) => n > 0 && /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("div", { className: "dshd-gap", role: "row", children: /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)("span", { role: "cell", children: [
    "⋯ ",
    t(isSearched ? "unmatchedHidden" : "equalHidden", { n }),
    " ⋯"
  ] }) });
  return /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)(import_jsx_runtime5.Fragment, { children: [
    rows.slice(0, limit).map((row, at) => /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)(import_react8.Fragment, { children: [
      gap(row.index - after(rows[at - 1])),
      /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)("div", { className: "dshd-pair", role: "row", "data-same": row.same, children: [
        /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("div", { role: "rowheader", "aria-label": t(row.same ? "same" : "different"), children: row.same ? "=" : "≠" }),
        row.cells.map((spans, side) => {
          const twin = row.same ? void 0 : answers.find((_, other) => other !== side && row.groups[other] === row.groups[side]);
          return spans ? /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Cell, { spans, row, look: row.looks[side], twin: twin?.turn }, side) : /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("div", { className: "dshd-absent", role: "cell", "aria-label": t("absent") }, side);
        })
      ] })
    ] }, row.index)),
    rows.length <= limit ? gap(totalRows - after(rows.at(-1))) : /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("div", { className: "dshd-gap", role: "row", children: /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("span", { role: "cell", children: /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Small, { onClick: () => setLimit(limit + ROWS_A_PAGE), children: t("showMore") }) }) })
  ] });
});
function Cell({ spans, row, look, twin }) {
  const drawn = (0, import_react8.useRef)(null);
  const needsSource = useMarks(drawn, spans, look.kind === "code");
  const isWhole = spans.length === 1 && spans[0].changed;
  const isAlone = row.cells.filter(Boolean).length === 1;
  return /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)("div", { role: "cell", "data-whole": isWhole && isAlone, "data-reworded": isWhole && !isAlone, children: [
    /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(
      "div",
      {
        ref: drawn,
        className: "dshd-text",
        "data-kind": look.kind,
        style: { paddingLeft: `${2 * Math.min(look.depth, MAX_DEPTH)}ch` },
        children: look.columns.length ? look.columns.map((column2, at) => /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Markdown, { text: column2.replace(/^[-+*#>](?= |$)|(?<=^\d+)[.)](?= |$)/, "\\$&") }, at)) : /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Markdown, { text: look.markdown ?? spans.map(({ text }) => text).join("") })
      }
    ),
    needsSource && /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Source, { spans }),
    row.moved && /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Label, { children: t("moved") }),
    twin !== void 0 && !row.moved && /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Label, { children: t("sameAs", { turn: turnsName([[twin, twin]]) }) })
  ] });
}
var withoutMiddle = (text) => text.length > 3 * SOURCE_CHARS ? `${text.slice(0, SOURCE_CHARS)} … ${text.slice(-SOURCE_CHARS)}`.toWellFormed() : text;
var Source = ({ spans }) => /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("pre", { className: "dshd-pre dshd-source", "aria-label": t("source"), children: spans.map(({ text, changed: changed2 }, at) => changed2 ? /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("mark", { children: text }, at) : withoutMiddle(text)) });

// dshd/shim/panel/compare/Usage.tsx
var import_jsx_runtime6 = require("react/jsx-runtime");
var FIELDS = ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"];
var ROWS = [
  ["model", ({ model }) => model],
  ["total", ({ totalTokens }) => totalTokens !== null && count(totalTokens)],
  ...FIELDS.map((name) => [
    name,
    ({ usage, unreported }) => usage && !unreported.includes(name) && count(usage[name])
  ]),
  ["hitRate", ({ hitRate }) => hitRate !== null && percent(hitRate)]
];
var Usage = ({ answers }) => /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)("details", { children: [
  /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("summary", { className: "dshd-muted", children: t("usage") }),
  /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)("table", { className: "dshd-table", children: [
    /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("thead", { children: /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)("tr", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("td", {}),
      answers.map(({ turn }, side) => /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("th", { children: turnName(turn) }, side))
    ] }) }),
    /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("tbody", { children: ROWS.map(([name, valueOf]) => /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)("tr", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("th", { scope: "row", children: t(name) }),
      answers.map((answer2, side) => /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("td", { children: valueOf(answer2) || t("missing") }, side))
    ] }, name)) })
  ] })
] });

// dshd/shim/panel/compare/ComparePage.tsx
var import_jsx_runtime7 = require("react/jsx-runtime");
var OPTION_CHARS = 60;
var MANY_OPTIONS = 300;
var SIDES = ["left", "right", "third"];
var picks = storePerSession([]);
function ComparePage({ context: { sessionId: session, turns } }) {
  const chosen2 = useStore(picks(session));
  const [diffOnly, setDiffOnly] = (0, import_react9.useState)(false);
  const [typed2, setTyped] = (0, import_react9.useState)("");
  const search = useAfterTyping(typed2);
  const answered = (0, import_react9.useMemo)(() => turns.filter((turn) => turn.hasAnswer && turn.state !== "running"), [turns]);
  const params = { session, answers: chosen2.map((turn) => ({ turn, session })), diffOnly, search, oldestFirst: true };
  const { data, error, isStale } = useLatest(
    useQuery("compare", answered.length > 1 ? params : null, String(answered.length), Infinity)
  );
  if (answered.length < 2) return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Notice, { title: t("needTwo"), help: t("needTwoHelp") });
  const shown2 = chosen2.length > 1 ? chosen2 : data?.answers.map(({ turn }) => turn) ?? [];
  const choose = (numbers) => picks(session).set(numbers.filter(Boolean));
  const pick = (side, turn) => choose(
    Object.assign(
      shown2.map((other) => other === turn ? shown2[side] : other),
      { [side]: turn }
    )
  );
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(import_jsx_runtime7.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "dshd-line dshd-pickers", children: [
      SIDES.map((name, side) => /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("label", { className: "dshd-field", children: [
        t(name),
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(
          Picker,
          {
            value: shown2[side] ?? 0,
            mayBeNone: side === 2 || !shown2[side],
            turns: answered.filter(({ turn }) => shown2[side] || !shown2.includes(turn)),
            onPick: (turn) => pick(side, turn)
          }
        )
      ] }, name)),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Small, { onClick: () => choose([shown2[1], shown2[0], shown2[2]]), children: t("swap") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "dshd-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(
        import_dsh_client_ui_primitives5.Input,
        {
          type: "search",
          value: typed2,
          placeholder: t("searchAnswers"),
          "aria-label": t("searchAnswers"),
          onChange: (event) => setTyped(event.target.value)
        }
      ),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives5.Checkbox, { checked: diffOnly, label: t("diffOnly"), onChange: setDiffOnly }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("span", { className: "dshd-fill" }),
      data && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Muted, { children: t("differing", { n: data.differentRows, total: data.totalRows }) })
    ] }),
    !data || error ? /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Waiting, { error }) : /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(import_jsx_runtime7.Fragment, { children: [
      /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "dshd-line dshd-legend", role: "group", "aria-label": t("legend"), children: [
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("span", { children: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("mark", { children: t("legendWords") }) }),
        /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { children: [
          /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("i", { className: "dshd-whole" }),
          t("legendWhole")
        ] }),
        /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { children: [
          /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("i", { className: "dshd-reworded" }),
          t("legendReworded")
        ] }),
        /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { children: [
          /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("i", { className: "dshd-absent" }),
          t("absent")
        ] })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(
        "div",
        {
          className: "dshd-diff",
          role: "table",
          "aria-label": t("compare"),
          "aria-busy": isStale,
          style: { "--columns": data.answers.length },
          children: [
            /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "dshd-pair dshd-heads", role: "row", children: [
              /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("div", { role: "cell" }),
              data.answers.map((answer2, side) => /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Head, { answer: answer2, all: data.answers, turns, isStale }, side))
            ] }),
            /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Rows, { comparison: data, isSearched: search !== "" })
          ]
        }
      ),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Usage, { answers: data.answers })
    ] })
  ] });
}
function Picker({ value, mayBeNone, turns, onPick }) {
  const [isVisited, setVisited] = (0, import_react9.useState)(false);
  const listed2 = isVisited || turns.length <= MANY_OPTIONS ? turns : turns.filter(({ turn }) => turn === value);
  const visit = () => setVisited(true);
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("select", { value, onFocus: visit, onPointerDown: visit, onChange: (event) => onPick(Number(event.target.value)), children: [
    mayBeNone && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("option", { value: 0, children: t("none") }),
    listed2.map(({ turn, prompt }) => /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("option", { value: turn, children: dotted(turnName(turn), prompt.slice(0, OPTION_CHARS)) }, turn))
  ] });
}
function Head({
  answer: answer2,
  all,
  turns,
  isStale
}) {
  const { sessionId: session, turn, totalTokens, hitRate } = answer2;
  const own = turns.find((row) => row.turn === turn);
  const others = rangesOf(
    turns.filter((row) => row !== own && row.state === "sent" && all.some((a) => a.turn === row.turn)).map((row) => row.turn)
  );
  const name = turnsName([[turn, turn]]);
  const keep = () => isStale || confirm({ session, change: { op: "drop", turns: others }, lead: t("keeping", { turn: name }) });
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "dshd-head", role: "columnheader", tabIndex: -1, "data-dshd-rest": true, children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("h3", { children: dotted(turnName(turn), own && stateName(own)) }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Muted, { children: dotted(
      totalTokens !== null && t("tokensN", { n: count(totalTokens) }),
      hitRate !== null && t("hitRateN", { n: percent(hitRate) })
    ) }),
    own?.state === "sent" && others.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Small, { "aria-disabled": isStale, onClick: keep, children: t("keepAndDrop", { turn: name, others: turnsName(others) }) }),
    own?.state === "dropped" && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Small, { onClick: () => confirm({ session, change: { op: "undrop", turns: [[turn, turn]] } }), children: t("restore") })
  ] });
}

// dshd/shim/panel/LeftOut.tsx
var import_jsx_runtime8 = require("react/jsx-runtime");
function LeftOut({ currency, unpricedModels, inOtherCurrency, withoutUsage }) {
  const calls = Object.entries(withoutUsage).map(([purpose, n]) => {
    const key = `calls.${purpose}`;
    return isKey(key) && t(key, { n: count(n) });
  });
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)(import_jsx_runtime8.Fragment, { children: [
    unpricedModels.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)(Warning, { children: [
      t("unpriced", { models: unpricedModels.join(", ") }),
      " ",
      inOtherCurrency > 0 && t("otherCurrency", { n: money(inOtherCurrency, currency === "CNY" ? "USD" : "CNY") })
    ] }),
    calls.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Muted, { children: t("notCounted", { calls: listed(calls) }) })
  ] });
}

// dshd/shim/panel/context/Chart.tsx
var import_dsh_client_ui_primitives6 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react10 = require("react");
var import_jsx_runtime9 = require("react/jsx-runtime");
var PARTS = ["system", "tools", "prompts", "answers", "reasoning", "arguments", "results"];
var MEASURES = ["size", "money"];
var MAX_BARS = 120;
var MIN_SLOTS = 16;
var MAX_MARKS = 12;
var MARKS_IN_TAB_ORDER = 8;
var sizesIn = ({ parts }) => PARTS.map((part) => [part, parts[part] ?? 0]);
var totalOf = (stack) => stack.reduce((sum, [, size]) => sum + size, 0);
function moneyIn({ split, cost, peakAdded }) {
  const rest = cost ? 1 - peakAdded / cost : 0;
  return [
    ["hits", rest * (split?.cacheHit ?? 0)],
    ["misses", rest * (split?.cacheMiss ?? 0)],
    ["output", rest * (split?.output ?? 0)],
    ["peak", peakAdded]
  ];
}
function barsOf(ranks) {
  const bars = [];
  ranks.forEach((rank, at) => {
    const bar = barOf(at, ranks.length);
    if (bars[bar] === void 0 || rank >= ranks[bars[bar]]) bars[bar] = at;
  });
  return bars;
}
var barOf = (at, requests) => Math.floor(at * Math.min(requests, MAX_BARS) / requests);
function marksOf(requests, slots) {
  const marks = [];
  requests.forEach(({ cold }, at) => {
    if (!cold) return;
    const last = marks.at(-1);
    const isClose = last && barOf(at, requests.length) - barOf(last[0], requests.length) < Math.floor(slots / MAX_MARKS);
    if (isClose) last.push(at);
    else marks.push([at]);
  });
  return marks;
}
function Chart({ requests, turns, currency, cost }) {
  const id = (0, import_react10.useId)();
  const [measure, setMeasure] = (0, import_react10.useState)("size");
  const isMoney = measure === "money";
  const stacks = (0, import_react10.useMemo)(() => requests.map(isMoney ? moneyIn : sizesIn), [requests, isMoney]);
  const bars = (0, import_react10.useMemo)(
    () => barsOf(requests.map((request) => (isMoney ? request.cost : request.cold?.tokens) ?? 0)),
    [requests, isMoney]
  );
  const top = (0, import_react10.useMemo)(() => stacks.reduce((most, stack) => Math.max(most, totalOf(stack)), 0) || 1, [stacks]);
  const [pointed, setPointed] = (0, import_react10.useState)();
  const at = Math.min(pointed ?? Infinity, requests.length - 1);
  const slots = Math.max(MIN_SLOTS, bars.length);
  const marks = (0, import_react10.useMemo)(() => marksOf(requests, slots), [requests, slots]);
  const written = (size) => isMoney ? money(size, currency) : compact(size);
  const turn = turns.find((row) => row.turn === requests[at].turn);
  function summary(index) {
    const request = requests[index];
    const which = t("requestN", { n: count(index + 1), total: count(requests.length) });
    return dotted(
      which,
      turnName(request.turn),
      t("tokensN", { n: about(totalOf(sizesIn(request))) }),
      money(request.cost, currency)
    );
  }
  function coldness(index) {
    const { cold } = requests[index];
    return cold ? t("coldBecause", { cause: t(`cause.${cold.cause}`), n: count(cold.tokens), cost: money(cold.cost, currency) }) : "";
  }
  function onKeyDown(event) {
    const colds = requests.flatMap(({ cold }, index) => cold ? [index] : []);
    const moves = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      Home: 0,
      End: Infinity,
      PageUp: colds.findLast((index) => index < at) ?? at,
      PageDown: colds.find((index) => index > at) ?? at
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    setPointed(Math.max(0, moves[event.key]));
  }
  function onPointerMove({ currentTarget, clientX }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(bars[Math.floor((clientX - left) / width * slots)]);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("section", { className: "dshd-picture", "aria-label": t("picture"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("div", { className: "dshd-marks", id: `${id}-${measure}-panel`, children: marks.map(([index, ...others]) => /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)(
      "button",
      {
        type: "button",
        "aria-label": dotted(`${summary(index)}. ${coldness(index)}`, others.length && t("moreCold", { n: others.length })),
        tabIndex: marks.length > MARKS_IN_TAB_ORDER ? -1 : 0,
        style: { left: `${100 * (barOf(index, requests.length) + 0.5) / slots}%` },
        onFocus: () => setPointed(index),
        onPointerEnter: () => setPointed(index),
        children: [
          "▼",
          others.length > 0 && others.length + 1
        ]
      },
      index
    )) }),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)(
      "div",
      {
        className: "dshd-plot",
        role: "slider",
        tabIndex: 0,
        "aria-label": t("pictureHelp"),
        "aria-valuemin": 1,
        "aria-valuemax": requests.length,
        "aria-valuenow": at + 1,
        "aria-valuetext": dotted(summary(at), coldness(at)),
        onKeyDown,
        onPointerMove,
        children: [
          /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("svg", { viewBox: `0 0 ${slots} 1`, preserveAspectRatio: "none", "aria-hidden": true, children: [
            /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("rect", { className: "dshd-pointed", x: barOf(at, requests.length), width: 1, height: 1 }),
            /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Bars, { stacks, bars, top })
          ] }),
          /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "dshd-axis", children: written(top) })
        ]
      }
    ),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("div", { className: "dshd-line dshd-legend", children: [
      stacks[at].map(([part, size]) => /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("span", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("i", { "data-part": part }),
        t(`part.${part}`),
        " ",
        written(size)
      ] }, part)),
      /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("span", { className: "dshd-fill", children: [
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("b", { children: "▼" }),
        " ",
        t("coldRequest")
      ] }),
      !!cost && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(
        import_dsh_client_ui_primitives6.SegmentedControl,
        {
          id,
          label: t("chartShows"),
          value: measure,
          options: MEASURES.map((value) => ({ value, label: t(value) })),
          onChange: (value) => setMeasure(value)
        }
      )
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("p", { className: "dshd-pointed-at", children: [
      summary(at),
      requests[at].cold && /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)(import_jsx_runtime9.Fragment, { children: [
        " ",
        "· ",
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("b", { children: coldness(at) }),
        " ",
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "dshd-muted", children: sentenceCase(requests[at].cold.detail) })
      ] }),
      requests[at].reason && /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("b", { children: [
        " · ",
        sentenceCase(requests[at].reason)
      ] }),
      turn && /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("span", { className: "dshd-muted", children: [
        " · ",
        t("turnTook", { model: duration(turn.modelMs), tools: duration(turn.toolsMs) })
      ] })
    ] })
  ] });
}
var Bars = (0, import_react10.memo)(
  ({ stacks, bars, top }) => bars.map((index, x) => {
    let y = 1;
    return stacks[index].map(([part, size]) => {
      const height = size / top;
      return height > 0 && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("rect", { "data-part": part, x: x + 0.12, width: 0.76, y: y -= height, height }, `${x} ${part}`);
    });
  })
);

// dshd/shim/panel/context/Cuts.tsx
var import_jsx_runtime10 = require("react/jsx-runtime");
function nameOf2({ kind, turns, count: count2 }) {
  if (kind === "items" || kind === "swept") return counted(kind === "items" ? "itemsPutAway" : "itemsSwept", count2);
  return sentenceCase(t(`cut.${kind}`, { turns: turnsName(turns) }));
}
function undoOf({ kind, turns, items }) {
  if (kind === "pins") return { op: "unpin", turns };
  if (kind === "swept") return { op: "undrop", swept: true };
  return kind === "items" ? { op: "undrop", items } : { op: "undrop", turns, only: kind === "audit" ? "turns" : kind };
}
function Cuts({ context: { sessionId: session, cuts, turns } }) {
  return /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)(Card, { title: t("rules"), children: [
    !cuts.length && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Muted, { children: t(turns.some(({ state }) => state === "compacted") ? "noRulesButCompacted" : "noRules") }),
    /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("ul", { className: "dshd-plain dshd-cuts", children: cuts.map((cut) => {
      const name = nameOf2(cut);
      const canChange = cut.status !== "in-summary";
      const edit = () => confirm({ session, change: { op: "drop", turns: cut.turns, summary: cut.text } });
      return /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("li", { className: "dshd-line", children: [
        /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("div", { className: "dshd-fill", children: [
          name,
          cut.kind === "items" && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Muted, { children: cut.text }),
          /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Muted, { children: dotted(cut.status && t(`status.${cut.status}`), cut.owner && t("inherited")) })
        ] }),
        canChange && cut.kind === "summary" && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Small, { "aria-label": `${t("edit")}: ${name}`, onClick: edit, children: t("edit") }),
        canChange && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Small, { "aria-label": `${t("undo")}: ${name}`, onClick: () => confirm({ session, change: undoOf(cut) }), children: t("undo") })
      ] }, `${name} ${cut.owner} ${cut.status}`);
    }) })
  ] });
}

// dshd/shim/panel/context/Offers.tsx
var import_jsx_runtime11 = require("react/jsx-runtime");
function forTurns(rows) {
  const turns = rangesOf(rows.map(({ turn }) => turn));
  const live = rows.filter(({ state }) => state !== "compacted");
  const sent = live.filter(({ state }) => state === "sent");
  return [
    sent.length > 0 && ["drop", { op: "drop", turns }],
    sent.some(({ cut, parts }) => !cut && parts.tool) && ["dropWork", { op: "drop", turns, work: true }],
    live.length > 0 && ["summarise", { op: "drop", turns, summary: "" }],
    live.some(({ state, cut, itemsPutAway }) => state === "dropped" || cut || itemsPutAway) && [
      "restore",
      { op: "undrop", turns }
    ],
    live.some(({ pinned }) => !pinned) && ["pin", { op: "pin", turns }],
    rows.some(({ pinned }) => pinned) && ["unpin", { op: "unpin", turns }]
  ];
}
function forItems(rows) {
  const sent = rows.filter(({ state }) => state === "sent").map(({ id }) => id);
  const away = rows.filter(({ state, cut }) => state === "dropped" && (cut === "item" || cut === "sweep")).map(({ id }) => id);
  return [
    sent.length > 0 && ["putAway", { op: "drop", items: sent }],
    away.length > 0 && ["restore", { op: "undrop", items: away }]
  ];
}
function Offers({ context, items, selection, onClear }) {
  const isEmpty = !selection.turns.length && !selection.items.length;
  const what = selection.items.length ? counted("items", selection.items.length) : turnsName(rangesOf(selection.turns));
  const offers = (selection.items.length ? forItems(items.filter(({ id }) => selection.items.includes(id))) : forTurns(context.turns.filter(({ turn }) => selection.turns.includes(turn)))).filter((offer) => offer !== false);
  return /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("div", { className: "dshd-line dshd-offers", role: "group", "aria-label": t("selection"), children: isEmpty ? /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(Muted, { children: t("selectHelp") }) : /* @__PURE__ */ (0, import_jsx_runtime11.jsxs)(import_jsx_runtime11.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("b", { role: "status", children: sentenceCase(what) }),
    offers.map(([name, change]) => /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(Small, { onClick: () => confirm({ session: context.sessionId, change, onDone: onClear }), children: t(name) }, name)),
    !offers.length && /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(Muted, { children: t("nothingToOffer") })
  ] }) });
}

// dshd/shim/panel/context/Room.tsx
var import_dsh_client_ui_primitives9 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react14 = require("react");

// dshd/shim/panel/Settings.tsx
var import_dsh_client_ui_primitives8 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react13 = require("react");

// dshd/shim/panel/guard/Limits.tsx
var import_dsh_client_ui_primitives7 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react11 = require("react");
var import_jsx_runtime12 = require("react/jsx-runtime");
var KINDS = ["session", "hour", "day"];
var SUGGESTIONS_MS = 15e3;
function LimitFields({ session }) {
  const { data, error } = useQuery("limit", session ? { session } : {});
  const suggested = useQuery("limit", { suggest: true }, "", SUGGESTIONS_MS).data?.suggested;
  if (!data) return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Waiting, { error });
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)(import_jsx_runtime12.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Muted, { children: t("limitsHelp") }),
    KINDS.map((kind) => /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Field, { kind, limits: data, suggested: suggested?.[kind] }, kind)),
    data.warnings.map((warning) => /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Warning, { children: sentenceCase(warning) }, warning)),
    data.unpricedModels.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Warning, { children: t("cannotLimit", { models: data.unpricedModels.join(", ") }) })
  ] });
}
function Field({ kind, limits, suggested }) {
  const [typed2, setTyped] = (0, import_react11.useState)();
  const { write, error } = useWriter();
  const [limit, spent] = [limits.limits[kind], limits.spent[kind]];
  async function onSubmit(event) {
    event.preventDefault();
    if (typed2 !== void 0 && await write("setLimit", { kind, amount: typed2.trim() || "off" })) setTyped(void 0);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("form", { className: "dshd-form", onSubmit, children: [
    /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("label", { className: "dshd-field", children: [
      spent === void 0 ? t(`limit.${kind}`) : t("limitSpent", { name: t(`limit.${kind}`), n: money(spent, limit?.currency ?? limits.currency) }),
      /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(
        import_dsh_client_ui_primitives7.Input,
        {
          value: typed2 ?? (limit ? amountOf(limit) : ""),
          placeholder: suggested ? t("limitOff", { n: amountOf(suggested) }) : "",
          onChange: (event) => setTyped(event.target.value)
        }
      )
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Small, { type: "submit", "aria-disabled": typed2 === void 0, children: t("save") }),
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Problem, { error })
  ] });
}
function LimitsOffer() {
  const shouldOffer = useQuery("limit", {}).data?.shouldOffer;
  const suggested = useQuery("limit", shouldOffer ? { suggest: true } : null, "", SUGGESTIONS_MS).data?.suggested;
  const { write, error } = useWriter();
  if (!shouldOffer || !suggested) return null;
  const amounts = Object.fromEntries(KINDS.map((kind) => [kind, amountOf(suggested[kind])]));
  async function accept() {
    for (const kind of KINDS) if (!await write("setLimit", { kind, amount: amounts[kind] })) return;
  }
  const choose = () => openDialog(
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Dialog, { title: t("limits"), children: /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(LimitFields, {}) })
  );
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)(Card, { title: t("offerTitle"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("div", { className: "dshd-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "dshd-offer", children: t("offer", amounts) }),
      /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Small, { variant: "primary", onClick: accept, children: t("offerAccept") }),
      /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Small, { onClick: choose, children: t("offerChoose") }),
      /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Small, { onClick: () => write("setLimit", { kind: "day", amount: "off" }), children: t("offerDecline") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Problem, { error })
  ] });
}

// dshd/shim/panel/Health.tsx
var import_react12 = require("react");
var import_jsx_runtime13 = require("react/jsx-runtime");
function Restart({ onDone }) {
  const { write, isBusy, error } = useWriter();
  const restart = () => isBusy || write("restart", {}).then((done) => done && onDone?.());
  return /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)(import_jsx_runtime13.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Small, { "aria-disabled": isBusy, onClick: restart, children: t(isBusy ? "restarting" : "restart") }),
    /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Problem, { error })
  ] });
}
var Offline = () => useStore(isOffline) && /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)("div", { className: "dshd-line", children: [
  /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("div", { className: "dshd-offer", children: /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Warning, { children: t("offline") }) }),
  /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Restart, {})
] });
function Health() {
  const [{ data: report, error, isBusy }, setResult] = (0, import_react12.useState)({});
  async function check() {
    setResult((last) => ({ ...last, isBusy: true }));
    setResult(await call("doctor", {}));
  }
  const causes = useTroubles();
  const [checkedWith, setCheckedWith] = (0, import_react12.useState)(causes);
  (0, import_react12.useEffect)(() => {
    if (causes === checkedWith) return;
    setCheckedWith(causes);
    if (report || error) void check();
  }, [causes, checkedWith, report, error]);
  const problems = report?.checks.filter(({ ok }) => !ok).length;
  return /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)(Card, { title: t("health"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)("div", { className: "dshd-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Small, { "aria-disabled": isBusy, onClick: () => isBusy || check(), children: t(isBusy ? "checking" : "check") }),
      /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Restart, { onDone: check })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Problem, { error }),
    report ? /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("p", { role: "status", children: problems ? counted("problems", problems) : t("noProblems") }) : /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Muted, { children: t("healthHelp") }),
    report?.checks.filter(({ fix }) => fix).map(({ title, detail, fix }) => /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Warning, { children: t("finding", { title: sentenceCase(title), detail, fix: sentenceCase(fix) }) }, title + detail)),
    report && /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)(import_jsx_runtime13.Fragment, { children: [
      /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Muted, { children: t("commandHelp") }),
      /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("pre", { className: "dshd-pre", children: report.command }),
      report.launchers && /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Muted, { children: t("pathHelp", { folder: report.launchers }) })
    ] })
  ] });
}

// dshd/shim/panel/Settings.tsx
var import_jsx_runtime14 = require("react/jsx-runtime");
var PRESETS = ["off", "lossless", "balanced", "lean"];
var CURRENCIES = ["USD", "CNY"];
function Settings({ session }) {
  const { data: settings, error } = useQuery("config", {});
  const own = useQuery("preset", session ? { session } : null).data;
  const { write, error: refusal } = useWriter();
  if (!settings) return /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Waiting, { error });
  const presets = PRESETS.map((name) => [name, t(`preset.${name}`)]);
  return /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)("div", { className: "dshd-stack dshd-settings", children: [
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Offline, {}),
    settings.errors.map((file) => /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Broken, { file }, file.file)),
    settings.notices.map((notice) => /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Warning, { children: sentenceCase(notice) }, notice)),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Problem, { error: refusal ?? error }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Card, { title: t("limits"), children: /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(LimitFields, {}) }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)(Card, { title: t("accidents"), children: [
      /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Toggle, { label: "loopsHelp", isOn: settings.loops > 0, onChange: (value) => write("set", { name: "loops", value }) }),
      /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Toggle, { label: "repeatsHelp", isOn: settings.repeats, onChange: (value) => write("set", { name: "repeats", value }) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)(Card, { title: t("toolOutput"), children: [
      own && /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(
        Choice,
        {
          label: "presetOwn",
          value: own.isOwn ? own.preset : "default",
          options: [["default", t("asForAll")], ...presets],
          onChange: (name) => write("setPreset", { name, session })
        }
      ),
      /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Choice, { label: "presetAll", value: settings.preset, options: presets, onChange: (name) => write("setPreset", { name }) }),
      /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("dl", { className: "dshd-terms dshd-muted", children: PRESETS.map((name) => /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)("div", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("dt", { children: t(`preset.${name}`) }),
        /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("dd", { children: t(`presetHelp.${name}`) })
      ] }, name)) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Card, { title: t("context"), children: /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Ceiling, {}) }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Card, { title: t("notes"), children: /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)("div", { className: "dshd-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("div", { className: "dshd-fill", children: /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Muted, { children: t("notesHelp") }) }),
      /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(
        import_dsh_client_ui_primitives8.Switch,
        {
          checked: settings.notes,
          label: t("notes"),
          onChange: (isOn) => write("set", { name: "notes", value: isOn ? "on" : "off" })
        }
      )
    ] }) }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Card, { title: t("money"), children: /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(
      Choice,
      {
        label: "currency",
        value: settings.currency,
        options: CURRENCIES.map((name) => [name, t(name)]),
        onChange: (value) => write("set", { name: "currency", value })
      }
    ) }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Health, {}),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Muted, { children: t("moreSettings", { file: settings.file }) })
  ] });
}
var Toggle = (props) => /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)("div", { className: "dshd-line", children: [
  /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("span", { className: "dshd-fill", children: t(props.label) }),
  /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(import_dsh_client_ui_primitives8.Switch, { checked: props.isOn, label: t(props.label), onChange: (isOn) => props.onChange(isOn ? "on" : "off") })
] });
function Choice(props) {
  const [wanted, setWanted] = (0, import_react13.useState)();
  const [queue] = (0, import_react13.useState)({ last: Promise.resolve() });
  function choose(value) {
    setWanted(value);
    queue.last = queue.last.then(() => props.onChange(value)).then(() => setWanted((latest) => latest === value ? void 0 : latest));
  }
  return /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)("label", { className: "dshd-line", children: [
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("span", { className: "dshd-fill", children: t(props.label) }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("select", { value: wanted ?? props.value, onChange: (event) => choose(event.target.value), children: props.options.map(([value, name]) => /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("option", { value, children: name }, value)) })
  ] });
}
function Ceiling() {
  const { ceiling, keepRequests = 0 } = useQuery("config", {}).data ?? {};
  const [typed2, setTyped] = (0, import_react13.useState)();
  const [isRefused, setRefused] = (0, import_react13.useState)(false);
  const { write, error, forget } = useWriter();
  function onType(text) {
    setTyped(text);
    setRefused(false);
    forget();
  }
  async function onSubmit(event) {
    event.preventDefault();
    if (typed2 === void 0) return;
    const isOff = ["", "0", "off", t("ceilingOff").toLowerCase()].includes(typed2.trim().toLowerCase());
    const value = isOff ? "off" : tokensIn(typed2) && typed2.trim();
    setRefused(!value);
    if (value && await write("set", { name: "ceiling", value })) setTyped(void 0);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)("form", { className: "dshd-form", onSubmit, children: [
    /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)("label", { className: "dshd-field", children: [
      t("ceiling"),
      /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(
        import_dsh_client_ui_primitives8.Input,
        {
          value: typed2 ?? (ceiling ? count(ceiling) : ""),
          placeholder: t("ceilingOff"),
          onChange: (event) => onType(event.target.value)
        }
      )
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Small, { type: "submit", "aria-disabled": typed2 === void 0, children: t("save") }),
    isRefused && /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("p", { className: "dshd-problem", role: "alert", children: t("badTokens") }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Problem, { error }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("p", { className: "dshd-muted", role: "status", children: ceiling ? t("ceilingOn", { n: count(ceiling), steps: keepRequests }) : t("ceilingHelp") })
  ] });
}

// dshd/shim/panel/context/Room.tsx
var import_jsx_runtime15 = require("react/jsx-runtime");
var DEFAULT_KEEP = "2";
var Room = ({ session }) => /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)(Card, { title: t("makeRoom"), children: [
  /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("div", { className: "dshd-line", children: [
    /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("div", { className: "dshd-fill", children: /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Muted, { children: t("sweepHelp") }) }),
    /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Small, { onClick: () => confirm({ session, change: { op: "sweep" } }), children: t("sweep") })
  ] }),
  /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("hr", {}),
  /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Budget, { session }),
  /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("hr", {}),
  /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Ceiling, {})
] });
function Budget({ session }) {
  const [text, setText] = (0, import_react14.useState)("");
  const [keep, setKeep] = (0, import_react14.useState)(DEFAULT_KEEP);
  const [gentle, setGentle] = (0, import_react14.useState)(false);
  const [isRefused, setRefused] = (0, import_react14.useState)(false);
  function onType(typed2) {
    setText(typed2);
    setRefused(false);
  }
  function onSubmit(event) {
    event.preventDefault();
    const budget = tokensIn(text);
    setRefused(!budget);
    if (budget) confirm({ session, change: { op: "budget", budget, keep: Number(keep), gentle } });
  }
  return /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("form", { className: "dshd-form", onSubmit, children: [
    /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("label", { className: "dshd-field", children: [
      t("budget"),
      /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(import_dsh_client_ui_primitives9.Input, { value: text, placeholder: "200K", onChange: (event) => onType(event.target.value) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Small, { type: "submit", children: t("preview") }),
    isRefused && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("p", { className: "dshd-problem", role: "alert", children: t("badTokens") }),
    /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("label", { className: "dshd-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("span", { className: "dshd-fill", children: t("keepLast") }),
      /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(
        import_dsh_client_ui_primitives9.Input,
        {
          className: "dshd-narrow",
          type: "number",
          min: 0,
          max: 9999,
          value: keep,
          onChange: (event) => setKeep(event.target.value)
        }
      )
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(import_dsh_client_ui_primitives9.Checkbox, { checked: gentle, label: t("gentle"), onChange: setGentle })
  ] });
}

// dshd/shim/panel/context/Standing.tsx
var import_jsx_runtime16 = require("react/jsx-runtime");
var nameOf3 = ({ kind, name }) => t(`standing.${kind}`, { name });
var canBeCalled = ({ kind }) => kind !== "system" && kind !== "instructions";
var Standing = ({ context: { sessionId, standing, currency } }) => standing.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Card, { title: t("standing"), children: /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("ul", { className: "dshd-plain dshd-cuts dshd-standing", children: standing.map((row) => /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("li", { children: /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)(
  "button",
  {
    type: "button",
    className: "dshd-entry dshd-hit",
    onClick: () => openDialog(/* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Text, { session: sessionId, row })),
    children: [
      /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("span", { children: nameOf3(row) }),
      /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("span", { className: "dshd-muted", children: dotted(
        t("tokensN", { n: about(row.tokens) }),
        canBeCalled(row) && (row.calls ? t("callsN", { n: count(row.calls) }) : t("neverCalled")),
        row.cost !== null && money(row.cost, currency)
      ) })
    ]
  }
) }, `${row.kind} ${row.name}`)) }) });
function Text({ session, row }) {
  const { data, error } = useQuery("standing", { session, kind: row.kind, name: row.name }, "", Infinity);
  return /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Dialog, { title: nameOf3(row), isWide: true, children: !data ? /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Waiting, { error }) : data.text ? /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("pre", { className: "dshd-pre dshd-transcript", role: "region", "aria-label": nameOf3(row), tabIndex: 0, children: data.text }) : /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Muted, { children: t("noLongerSent") }) });
}

// dshd/shim/panel/context/TurnTable.tsx
var import_react15 = require("react");
var import_jsx_runtime17 = require("react/jsx-runtime");
var ROW_PX = 36;
var ROWS_DRAWN = 60;
var ROWS_ABOVE = 12;
var PARTS2 = [
  ["prompt", "prompts"],
  ["answer", "answers"],
  ["reasoning", "reasoning"],
  ["tool", "results"]
];
var MOVES = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };
function TurnTable({ turns, items, selection, onSelect }) {
  const scroller = (0, import_react15.useRef)(null);
  const [opened, setOpened] = (0, import_react15.useState)(/* @__PURE__ */ new Set());
  const [top, setTop] = (0, import_react15.useState)(0);
  const [cursorId, setCursorId] = (0, import_react15.useState)(selection.anchor?.id ?? "");
  const rows = (0, import_react15.useMemo)(() => rowsOf(turns, items, opened), [turns, items, opened]);
  const largest = (0, import_react15.useMemo)(() => turns.reduce((most, turn) => Math.max(most, turn.tokens), 1), [turns]);
  const cursor = (0, import_react15.useMemo)(
    () => Math.max(
      0,
      rows.findIndex((row) => row.id === cursorId)
    ),
    [rows, cursorId]
  );
  const first = Math.max(0, Math.min(top, rows.length) - ROWS_ABOVE);
  const drawn = rows.slice(first, first + ROWS_DRAWN);
  const [firstLive] = (0, import_react15.useState)(() => turns.findIndex((turn) => turn.state !== "compacted"));
  (0, import_react15.useLayoutEffect)(() => {
    if (firstLive > ROWS_ABOVE) scroller.current.scrollTop = (firstLive - 1) * ROW_PX;
  }, [firstLive]);
  function open2({ turn: { turn } }, isOpen) {
    setOpened(new Set(isOpen ? [...opened, turn] : [...opened].filter((other) => other !== turn)));
    setCursorId(`dshd-turn-${turn}`);
  }
  function extendTo(at) {
    const anchored = rows.findIndex((row) => row.id === selection.anchor?.id);
    const from = anchored >= 0 ? anchored : cursorId ? cursor : at;
    const base = anchored >= 0 && selection.anchor?.base || selection;
    const between = rows.slice(Math.min(from, at), Math.max(from, at) + 1);
    onSelect({ ...changed(base, at < from ? between.reverse() : between, true), anchor: { id: rows[from].id, base } });
  }
  function toggle(row) {
    const { turns: turns2, items: items2 } = changed(selection, [row], !isSelected(selection, row));
    onSelect({ turns: turns2, items: items2, anchor: { id: row.id, base: { turns: turns2, items: items2 } } });
  }
  function moveTo(at, isExtending) {
    const view = scroller.current;
    view.scrollTop = Math.min(at * ROW_PX, Math.max(view.scrollTop, (at + 2) * ROW_PX - view.clientHeight));
    if (isExtending) extendTo(at);
    else if (selection.anchor) onSelect({ turns: selection.turns, items: selection.items });
    setCursorId(rows[at].id);
  }
  function onKeyDown(event) {
    const { key } = event;
    if (key in MOVES) moveTo(Math.max(0, Math.min(rows.length - 1, cursor + MOVES[key])), event.shiftKey);
    else if (key === "ArrowRight" || key === "ArrowLeft") open2(rows[cursor], key === "ArrowRight");
    else if (key === "Enter" || key === " ") toggle(rows[cursor]);
    else if (key === "Escape" && selection.turns.length + selection.items.length) onSelect(NOTHING);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
  function onClick(event, at) {
    const row = rows[at];
    if (event.target.closest(".dshd-opener")) return open2(row, !opened.has(row.turn.turn));
    if (event.shiftKey) extendTo(at);
    else toggle(row);
    setCursorId(row.id);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime17.jsxs)(
    "div",
    {
      ref: scroller,
      className: "dshd-grid",
      role: "treegrid",
      tabIndex: 0,
      "aria-label": t("turns"),
      "aria-multiselectable": true,
      "aria-rowcount": rows.length + 1,
      "aria-activedescendant": drawn.includes(rows[cursor]) ? rows[cursor].id : void 0,
      onKeyDown,
      onScroll: ({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / ROW_PX)),
      children: [
        /* @__PURE__ */ (0, import_jsx_runtime17.jsxs)("div", { className: "dshd-row dshd-columns", role: "row", "aria-rowindex": 1, children: [
          /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("div", { role: "columnheader", children: t("turn") }),
          /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("div", { role: "columnheader", children: t("prompt") }),
          /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("div", { role: "columnheader", className: "dshd-number", children: t("tokens") }),
          /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("div", { role: "columnheader", children: t("size") })
        ] }),
        /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("div", { role: "rowgroup", style: { height: rows.length * ROW_PX, paddingTop: first * ROW_PX }, children: drawn.map((row, offset) => /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(
          "div",
          {
            id: row.id,
            className: "dshd-row",
            role: "row",
            "aria-rowindex": first + offset + 2,
            "aria-level": row.item ? 2 : 1,
            "aria-expanded": row.items ? opened.has(row.turn.turn) : void 0,
            "aria-selected": isSelected(selection, row),
            "aria-disabled": !canSelect(row),
            "data-state": (row.item ?? row.turn).state,
            "data-cursor": row === rows[cursor] || void 0,
            onClick: (event) => onClick(event, first + offset),
            children: /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(Cells, { row, largest })
          },
          row.id
        )) })
      ]
    }
  );
}
function Cells({ row, largest }) {
  const { turn, item } = row;
  const { state, tokens } = item ?? turn;
  const what = item ? `${t(`item.${item.kind}`, { tool: item.tool })} ${item.label}` : turn.prompt;
  const ending = !item && endingName(turn);
  const parts = item ? [[item.kind === "arguments" ? "arguments" : "results", tokens]] : PARTS2.map(([name, part]) => [part, turn.parts[name]]).filter(([, size]) => size);
  const sizes = dotted(...parts.map(([part, size]) => `${t(`part.${part}`)} ${about(size)}`));
  return /* @__PURE__ */ (0, import_jsx_runtime17.jsxs)(import_jsx_runtime17.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime17.jsxs)("div", { role: "gridcell", className: "dshd-lead", "aria-label": turnName(turn.turn), children: [
      /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("i", { className: "dshd-tick" }),
      !item && turn.turn,
      row.items > 0 && /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("span", { className: "dshd-opener", title: counted("items", row.items), children: /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("i", {}) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime17.jsxs)("div", { role: "gridcell", className: "dshd-what", children: [
      ending && /* @__PURE__ */ (0, import_jsx_runtime17.jsxs)("b", { className: "dshd-loss", children: [
        "⚠︎ ",
        ending
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("span", { className: "dshd-clip", title: what, children: what }),
      labelsOf(row).map((label) => /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(Label, { children: label }, label))
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("div", { role: "gridcell", className: "dshd-number", children: state === "compacted" ? "–" : about(tokens) }),
    /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("div", { role: "gridcell", className: "dshd-bar", title: sizes, "aria-label": sizes, children: parts.map(([part, size]) => /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("i", { "data-part": part, style: { width: `max(2px, ${Math.min(100, 100 * size / largest)}%)` } }, part)) })
  ] });
}

// dshd/shim/panel/context/ContextPage.tsx
var import_jsx_runtime18 = require("react/jsx-runtime");
var NO_ITEMS = [];
var RUNNING_MS = 1e4;
var selections = storePerSession(NOTHING);
function ContextPage({ context }) {
  const { sessionId: session, turns, putBack, outlook } = context;
  const store = selections(session);
  const selection = useStore(store);
  const last = turns.at(-1);
  const items = useQuery("items", { session }, `${context.sentTokens} ${last?.ending}`, Infinity).data?.items ?? NO_ITEMS;
  const requests = `${last?.turn} ${last?.ending} ${last?.ending ? "" : Math.floor(Date.now() / RUNNING_MS)}`;
  const { data: explanation, error } = useQuery("explain", { session }, requests, Infinity);
  if (!last) return /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Notice, { title: t("contextEmpty"), help: t("contextEmptyHelp") });
  const dropped = turns.reduce((sum, turn) => sum + (turn.state === "dropped" ? turn.tokens : 0), 0);
  const colds = explanation?.requests.filter(({ cold }) => cold).length ?? 0;
  return /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)(import_jsx_runtime18.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(
      Figures,
      {
        of: [
          ["nextRequest", about(context.sentTokens)],
          !!outlook.compactsAt && [
            "compactsAt",
            dotted(about(outlook.compactsAt), percent(context.sentTokens / outlook.compactsAt))
          ],
          dropped > 0 && ["droppedTokens", about(dropped)],
          putBack.tokens > 0 && ["putBackTokens", about(putBack.tokens)],
          !!explanation?.requests.length && ["spent", money(explanation.cost, explanation.currency)],
          !!explanation?.subagentsCost && [
            "bySubagents",
            share(explanation.subagentsCost, explanation.cost, explanation.currency)
          ],
          colds > 0 && ["coldRequests", count(colds)]
        ]
      }
    ),
    outlook.isCold && last.ending && /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Warning, { children: outlook.cache }),
    explanation && /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(LeftOut, { ...explanation }),
    putBack.tokens > 0 && /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Warning, { children: putBackWarning(putBack) }),
    explanation?.requests.length ? /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Chart, { ...explanation }) : /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("div", { className: "dshd-picture", children: error ? /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Problem, { error }) : /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Muted, { children: t(explanation ? "noRequests" : "loading") }) }),
    /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("div", { className: "dshd-split", children: [
      /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("div", { className: "dshd-turns", tabIndex: -1, "data-dshd-rest": true, children: [
        /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(TurnTable, { turns, items, selection, onSelect: store.set }),
        /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Offers, { context, items, selection, onClear: () => store.set(NOTHING) })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("div", { className: "dshd-stack", children: [
        /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Cuts, { context }),
        /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Room, { session }),
        /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Standing, { context })
      ] })
    ] })
  ] });
}

// dshd/shim/panel/Bars.tsx
var import_jsx_runtime19 = require("react/jsx-runtime");
var MAX_BARS2 = 92;
var MAX_LABELS = 4;
var tone = (value) => value > 0 ? "dshd-gain" : value < 0 ? "dshd-loss" : "dshd-muted";
function Bars2({ title, points: all, format, classOf }) {
  const points = all.slice(-MAX_BARS2);
  const values = points.map(([, value]) => value);
  const [high, low] = [Math.max(0, ...values), Math.min(0, ...values)];
  const span = high - low || 1;
  const labelEvery = Math.ceil(points.length / MAX_LABELS);
  return /* @__PURE__ */ (0, import_jsx_runtime19.jsxs)("div", { className: "dshd-bars", children: [
    /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("span", { className: "dshd-muted", children: title }),
    /* @__PURE__ */ (0, import_jsx_runtime19.jsxs)("div", { className: "dshd-scale", "aria-hidden": true, children: [
      /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("span", { children: format(high) }),
      /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("span", { children: format(low) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime19.jsxs)("svg", { className: "dshd-chart", viewBox: `0 0 ${points.length} 1`, preserveAspectRatio: "none", role: "img", "aria-label": title, children: [
      /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("line", { x1: 0, x2: points.length, y1: high / span, y2: high / span }),
      points.map(([name, value], at) => /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(
        "rect",
        {
          className: classOf(value),
          x: at + 0.15,
          width: 0.7,
          y: (high - Math.max(0, value)) / span,
          height: Math.abs(value) / span,
          children: /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("title", { children: `${name}: ${format(value)}` })
        },
        name
      ))
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("div", { className: "dshd-labels", "aria-hidden": true, children: points.map(([name], at) => /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("span", { children: (points.length - 1 - at) % labelEvery === 0 && name.replace(/^\d{4}-/, "") }, name)) })
  ] });
}

// dshd/shim/panel/savings/SavingsPage.tsx
var import_jsx_runtime20 = require("react/jsx-runtime");
var DIRECTIONS = { dedupe: 1, trim: 1, edg: 1, reread: -1, inject: -1, summary: -1, "follow-up": -1 };
function SavingsPage({ context: { sessionId: session, turns } }) {
  const cause = `${turns.length} ${turns.at(-1)?.ending}`;
  const own = useQuery("stats", { session }, cause);
  const all = useQuery("stats", {}, cause);
  const shortened = useQuery("shortened", { session }, cause);
  const preset = useQuery("preset", { session }).data?.preset;
  if (!all.data || !own.data || !shortened.data) return /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Waiting, { error: all.error ?? own.error ?? shortened.error });
  const { results, total, inherited, netByTurn } = shortened.data;
  const listed2 = results.filter((result) => !result.inherited);
  return /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)(import_jsx_runtime20.Fragment, { children: [
    preset === "off" && /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Warning, { children: t("shorteningOff") }),
    /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)("div", { className: "dshd-halves", children: [
      /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(
        Ledger,
        {
          title: "thisSession",
          stats: own.data,
          chart: "byTurn",
          points: netByTurn.map(({ turn, net }) => [turnName(turn), net])
        }
      ),
      /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(
        Ledger,
        {
          title: "allSessions",
          stats: all.data,
          chart: "byDay",
          points: all.data.byDay.map(({ day, net }) => [day ?? "", net])
        }
      )
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Muted, { children: t("estimates") }),
    /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)(Card, { title: t("shortened"), children: [
      !listed2.length && /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Muted, { children: t("noShortened") }),
      total - inherited > listed2.length && /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Muted, { children: t("latestOf", { n: listed2.length, total: total - inherited }) }),
      /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("ul", { className: "dshd-plain", children: listed2.map((result) => /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("li", { children: /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)("button", { type: "button", className: "dshd-entry dshd-result", onClick: () => showOriginal(session, [result]), children: [
        /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("span", { className: "dshd-muted", children: turnName(result.turn) }),
        /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("span", { className: "dshd-fill dshd-clip", children: nameOf(result) }),
        result.putBackTokens > 0 && /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Label, { children: t("wasPutBack", { n: about(result.putBackTokens) }) }),
        /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("span", { className: tone(result.savedTokens - result.putBackTokens), children: t("savedOf", { n: about(result.savedTokens), total: about(result.originalTokens) }) })
      ] }) }, result.messageId)) }),
      inherited > 0 && /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Muted, { children: counted("inheritedResults", inherited) })
    ] })
  ] });
}
function Ledger({ title, stats, chart, points }) {
  const { money: amounts, currency, drops } = stats;
  const priced = (amount = 0) => sign(amount) + money(amount, currency);
  const rows = [
    ...Object.entries(DIRECTIONS).map(([name, direction]) => [
      `account.${name}`,
      direction * (stats.accounts[name] ?? 0),
      amounts[name]
    ]),
    ["account.carried", stats.carriedTokens, amounts.carried],
    ["account.skipped", stats.skipped.tokens, amounts.skipped],
    ["account.drop", drops.tokens, amounts.drop],
    ["account.cold", -drops.coldTokens, amounts.cold],
    ["account.warm-compaction", 0, amounts["warm-compaction"]]
  ];
  const booked = rows.filter(([, tokens, amount]) => tokens || amount);
  return /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Card, { title: t(title), children: !booked.length ? /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Muted, { children: t("nothingBooked") }) : /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)(import_jsx_runtime20.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)("div", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("span", { className: `dshd-big ${tone(amounts.net)}`, children: priced(amounts.net) }),
      " ",
      t(amounts.net < 0 ? "netLost" : "netSaved"),
      /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Muted, { children: t("besideSpent", { n: money(amounts.spent, currency) }) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)("table", { className: "dshd-table", children: [
      /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("thead", { children: /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)("tr", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("td", {}),
        /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("th", { children: t("tokens") }),
        /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("th", { children: t("money") })
      ] }) }),
      /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("tbody", { children: booked.map(([name, tokens, amount]) => /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)("tr", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("th", { scope: "row", children: t(name) }),
        /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("td", { className: tone(tokens), children: signed(tokens) }),
        /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("td", { children: priced(amount) })
      ] }, name)) })
    ] }),
    stats.counts["asked-again"] > 0 && /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Muted, { children: t("askedAgain", { n: stats.counts["asked-again"] }) }),
    stats.unpricedModels.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Muted, { children: t("unpriced", { models: stats.unpricedModels.join(", ") }) }),
    points.some(([, net]) => net) && /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Bars2, { title: t(chart), points, format: signed, classOf: tone })
  ] }) });
}

// dshd/shim/panel/Tab.tsx
var import_jsx_runtime21 = require("react/jsx-runtime");
var VIEW = "dshd";
var FOCUS_AFTER_MS = 100;
var PAGES = { context: ContextPage, compare: ComparePage, savings: SavingsPage };
var NAMES = ["context", "compare", "savings", "settings"];
var page = new Store("context");
var wantsFocus = new Store(false);
function turnToCompare(session, turn) {
  picks(session).set([turn]);
  page.set("compare");
  wantsFocus.set(true);
}
function Tab(props) {
  const { sessionId, viewRequest, completeViewRequest } = props;
  const name = useStore(page);
  const { data, error } = useTurns(props);
  (0, import_react16.useEffect)(() => {
    if (viewRequest?.view !== VIEW) return;
    const turn = Number(typeof viewRequest.focus === "object" ? viewRequest.focus.turn : viewRequest.focus);
    if (turn) turnToCompare(sessionId, turn);
    completeViewRequest();
  }, [sessionId, viewRequest, completeViewRequest]);
  const root = (0, import_react16.useRef)(null);
  const isFocusWanted = useStore(wantsFocus);
  (0, import_react16.useEffect)(() => {
    if (!isFocusWanted) return;
    const timer = setTimeout(() => {
      root.current?.querySelector("[role=tab][aria-selected=true]")?.focus();
      wantsFocus.set(false);
    }, FOCUS_AFTER_MS);
    return () => clearTimeout(timer);
  }, [isFocusWanted]);
  function body() {
    if (name === "settings") return /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Settings, { session: sessionId });
    if (!data)
      return error?.code === "unknown-session" ? /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Notice, { title: t("contextEmpty"), help: t("contextEmptyHelp") }) : /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Waiting, { error });
    const Page = PAGES[name];
    const warnings = [
      ...data.warnings.filter((text) => !(data.rulesError && text.includes(data.rulesError.message))),
      ...data.notices
    ];
    return /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)(import_jsx_runtime21.Fragment, { children: [
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Problem, { error }),
      !error && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Offline, {}),
      data.obstacle && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Warning, { children: data.obstacle.text }),
      data.rulesError && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Broken, { file: data.rulesError }),
      warnings.map((text) => /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Warning, { children: sentenceCase(text) }, text)),
      name === "context" && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(LimitsOffer, {}),
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Page, { context: data })
    ] });
  }
  return /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("div", { className: "dshd dshd-look", "data-conversation-composer-overlay": "", children: /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("div", { ref: root, className: "dshd-page", tabIndex: -1, "data-dshd-rest": true, children: /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Tabs, { label: t("name"), names: NAMES, value: name, onChange: page.set, children: /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Boundary, { fallback: /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Notice, { help: t("crashed") }), children: body() }, `${sessionId} ${name}`) }) }) });
}

// dshd/shim/panel/chat/Remember.tsx
var import_dsh_client_ui_primitives10 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react17 = require("react");
var import_jsx_runtime22 = require("react/jsx-runtime");
function Remember({ session, prompt }) {
  const [line, setLine] = (0, import_react17.useState)(prompt);
  const [told, setTold] = (0, import_react17.useState)("");
  const { write, isBusy, error } = useWriter();
  const isReady = Boolean(line.trim()) && !isBusy;
  const save = async () => isReady && setTold((await write("remember", { session, line }))?.told ?? "");
  if (told)
    return /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Dialog, { title: t("done"), footer: /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(import_dsh_client_ui_primitives10.Button, { onClick: closeDialog, children: t("close") }), children: /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("p", { className: "dshd-told", role: "status", children: told }) });
  const footer = /* @__PURE__ */ (0, import_jsx_runtime22.jsxs)(import_jsx_runtime22.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(import_dsh_client_ui_primitives10.Button, { variant: "outline", onClick: closeDialog, children: t("cancel") }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(import_dsh_client_ui_primitives10.Button, { variant: "primary", "aria-disabled": !isReady, onClick: save, children: t("remember") })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime22.jsxs)(Dialog, { title: t("rememberTitle"), footer, children: [
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(
      "textarea",
      {
        rows: 3,
        value: line,
        "aria-label": t("rememberTitle"),
        "data-modal-autofocus": true,
        onChange: (event) => setLine(event.target.value)
      }
    ),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Muted, { children: t("rememberHelp") }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Problem, { error })
  ] });
}

// dshd/shim/panel/chat/Turn.tsx
var import_jsx_runtime23 = require("react/jsx-runtime");
var ALL = 1e5;
var NONE = [];
function useShortened({ sessionId: session }, context) {
  const cause = `${context?.sentTokens} ${context?.turns.length}`;
  return useQuery("shortened", context ? { session, limit: ALL } : null, cause, Infinity).data?.results ?? NONE;
}
var DropAction = ({ session, turn }) => /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(
  "button",
  {
    type: "button",
    className: "dshd-action",
    "aria-label": `${t("drop")}: ${turnName(turn)}`,
    onClick: () => confirm({ session, change: { op: "drop", turns: [[turn, turn]] } }),
    children: t("drop")
  }
);
function AnswerActions(props) {
  const { sessionId, messageId, actions, useChat } = props;
  const closes = (node) => node.kind === "turn-tail" && node.data.closing?.finalNode.messageId === messageId;
  const turn = useChat((chat) => [...chat.nodes.values()].find(closes)?.data.turn);
  const row = useTurns(props).data?.turns.find((other) => other.turn === turn);
  if (turn === void 0) return null;
  const compare = () => {
    turnToCompare(sessionId, turn);
    selectView(actions, VIEW, t("name"));
  };
  const remember = () => openDialog(/* @__PURE__ */ (0, import_jsx_runtime23.jsx)(Remember, { session: sessionId, prompt: row?.prompt ?? "" }));
  return /* @__PURE__ */ (0, import_jsx_runtime23.jsxs)("span", { className: "dshd-actions", tabIndex: -1, "data-dshd-rest": true, children: [
    /* @__PURE__ */ (0, import_jsx_runtime23.jsx)("button", { type: "button", className: "dshd-action", onClick: compare, children: t("compare") }),
    row?.state === "sent" && row.hasAnswer && /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(DropAction, { session: sessionId, turn }),
    /* @__PURE__ */ (0, import_jsx_runtime23.jsx)("button", { type: "button", className: "dshd-action", onClick: remember, children: t("remember") })
  ] });
}
function Badges(props) {
  const {
    sessionId: session,
    turn: { turn }
  } = props;
  const context = useTurns(props).data;
  const shortened = useShortened(props, context).filter((result) => result.turn === turn).reverse();
  const row = context?.turns.find((other) => other.turn === turn);
  if (!context || !row) return null;
  const note = context.notes.find((other) => other.turn === turn);
  const cut = row.state !== "compacted" && (stateName(row) || row.itemsPutAway > 0 && counted("itemsPutAway", row.itemsPutAway));
  const restore = () => confirm({ session, change: { op: "undrop", turns: [[turn, turn]] } });
  return /* @__PURE__ */ (0, import_jsx_runtime23.jsxs)("div", { className: "dshd-look dshd-badges", tabIndex: -1, "data-dshd-rest": true, children: [
    cut && row.state !== "running" && /* @__PURE__ */ (0, import_jsx_runtime23.jsx)("button", { type: "button", className: "dshd-badge", onClick: restore, children: dotted(cut, t("restoreBadge")) }),
    shortened.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime23.jsx)("button", { type: "button", className: "dshd-badge", onClick: () => showOriginal(session, shortened), children: counted("resultsShortened", shortened.length) }),
    note && /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(NoteBadge, { text: note.text }),
    row.state === "sent" && !row.hasAnswer && /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(DropAction, { session, turn })
  ] });
}
var NoteBadge = ({ text }) => /* @__PURE__ */ (0, import_jsx_runtime23.jsx)("button", { type: "button", className: "dshd-badge", onClick: () => openDialog(/* @__PURE__ */ (0, import_jsx_runtime23.jsx)(Note, { text })), children: t("noteBadge") });
var Note = ({ text }) => /* @__PURE__ */ (0, import_jsx_runtime23.jsxs)(Dialog, { title: t("noteBadge"), isWide: true, children: [
  /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(Muted, { children: t("noteHelp") }),
  /* @__PURE__ */ (0, import_jsx_runtime23.jsx)("pre", { className: "dshd-pre dshd-transcript", role: "region", "aria-label": t("noteBadge"), tabIndex: 0, children: text })
] });

// dshd/shim/panel/chat/Dock.tsx
var import_jsx_runtime24 = require("react/jsx-runtime");
var answer = new Store(null);
function onCommand(session, name, result) {
  if (name !== "dshd") return;
  answer.set(document.querySelector('[data-slot="conversation.chat.flow"]') ? null : { ...result, session });
  void refresh();
}
function Dock(props) {
  const { sessionId, useSession } = props;
  const isRunning = useSession((session) => session.running);
  const context = useTurns(props).data;
  const shortened = useShortened(props, context);
  const note = isRunning && context?.notes.find(({ turn }) => context.turns.at(-1)?.turn === turn && !context.turns.at(-1)?.ending);
  useArrival(props);
  (0, import_react18.useEffect)(() => answer.set(null), [sessionId, isRunning]);
  return /* @__PURE__ */ (0, import_jsx_runtime24.jsxs)(import_jsx_runtime24.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime24.jsx)(Answer, { session: sessionId }),
    note && /* @__PURE__ */ (0, import_jsx_runtime24.jsx)("div", { className: "dshd-look dshd-badges dshd-in-dock", children: /* @__PURE__ */ (0, import_jsx_runtime24.jsx)(NoteBadge, { text: note.text }) }),
    /* @__PURE__ */ (0, import_jsx_runtime24.jsx)(CardBadges, { session: sessionId, results: shortened })
  ] });
}
function Answer({ session }) {
  const result = useStore(answer);
  (0, import_react18.useEffect)(() => {
    const onKeyDown = ({ key }) => key === "Escape" && answer.set(null);
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
  return result?.session === session && /* @__PURE__ */ (0, import_jsx_runtime24.jsxs)("div", { className: "dshd-look dshd-answer", role: "status", children: [
    /* @__PURE__ */ (0, import_jsx_runtime24.jsx)("pre", { className: result.kind === "error" ? "dshd-loss" : "", role: "region", "aria-label": "/dshd", tabIndex: 0, children: result.text }),
    /* @__PURE__ */ (0, import_jsx_runtime24.jsx)(Small, { onClick: () => answer.set(null), children: t("close") })
  ] });
}
function CardBadges({ session, results }) {
  const [cards, setCards] = (0, import_react18.useState)([]);
  (0, import_react18.useEffect)(() => {
    const byCall = new Map(results.map((result) => [`${result.turn} ${result.callId}`, result]));
    let frame = 0;
    function look() {
      frame = 0;
      const found = [...document.querySelectorAll("[data-chat-call-id]")].flatMap((card) => {
        const result = byCall.get(`${card.closest("[data-chat-turn]")?.dataset.chatTurn} ${card.dataset.chatCallId}`);
        return result ? [[card, result]] : [];
      });
      setCards((last) => last.length === found.length && last.every(([card], at) => card === found[at][0]) ? last : found);
    }
    look();
    const observer = new MutationObserver(() => frame ||= requestAnimationFrame(look));
    if (results.length) observer.observe(document.body, { childList: true, subtree: true });
    return () => {
      observer.disconnect();
      cancelAnimationFrame(frame);
    };
  }, [results]);
  return cards.map(
    ([card, result]) => (0, import_react_dom.createPortal)(
      /* @__PURE__ */ (0, import_jsx_runtime24.jsx)("div", { className: "dshd-look dshd-badges dshd-on-card", children: /* @__PURE__ */ (0, import_jsx_runtime24.jsx)("button", { type: "button", className: "dshd-badge", onClick: () => showOriginal(session, [result]), children: t("shortenedBadge") }) }),
      card,
      result.messageId
    )
  );
}

// dshd/shim/panel/guard/Figure.tsx
var import_jsx_runtime25 = require("react/jsx-runtime");
var RUNNING_MS2 = 1e3;
var IDLE_MS = 3e3;
var NEAR_SHARE = 0.8;
function useLimits(session, everyMs) {
  const own = useQuery("limit", { session }, "", everyMs);
  const isEmpty = own.error?.code === "unknown-session";
  const others = useQuery("limit", isEmpty ? {} : null);
  return useLatest(isEmpty ? others : own);
}
function levelOf(readings) {
  const highest = Math.max(0, ...readings.map(({ spent, amount }) => spent / amount));
  return highest >= 1 ? "reached" : highest >= NEAR_SHARE ? "near" : void 0;
}
function Figure({ sessionId, useSession }) {
  const isRunning = useSession((session) => session.running);
  const { data } = useLimits(sessionId, isRunning ? RUNNING_MS2 : IDLE_MS);
  const outlook = useTurns({ sessionId, useSession }).data?.outlook;
  const { write } = useWriter();
  if (!data) return null;
  const { currency, heldUntil, unpricedModels } = data;
  const level = levelOf(data.readings);
  const own = data.sessionCost || !unpricedModels.length ? money(data.sessionCost, currency) : t("noPrice");
  const hours = data.hasPeakPrices && t(data.isPeak ? "peak" : "offPeak");
  return /* @__PURE__ */ (0, import_jsx_runtime25.jsxs)("span", { className: "dshd-look dshd-figure-line", children: [
    /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(
      "button",
      {
        type: "button",
        className: "dshd-figure",
        "data-level": level,
        title: t("figureHelp"),
        onClick: () => openDialog(/* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Details, { session: sessionId })),
        children: dotted(
          own,
          t("todayN", { n: money(data.today, currency) }),
          heldUntil ? t("heldUntil", { time: clockTime(heldUntil) }) : hours,
          !isRunning && outlook?.isCold && !!outlook.nextCost && t("coldNext", { n: money(outlook.nextCost, currency) }),
          data.offline && t("notRunning"),
          level && t(`level.${level}`),
          data.readings.length > 0 && unpricedModels.length > 0 && t("notLimited")
        )
      }
    ),
    heldUntil && /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(
      "button",
      {
        type: "button",
        className: "dshd-figure dshd-accent",
        onClick: () => write("later", { session: sessionId, off: true }),
        children: t("goOnNow")
      }
    )
  ] });
}
function Details({ session }) {
  const { data, error } = useLimits(session, IDLE_MS);
  const outlook = useQuery("turns", { session }).data?.outlook;
  const { write, error: refusal } = useWriter();
  if (!data)
    return /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Dialog, { title: t("spending"), children: /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Waiting, { error }) });
  const { currency, heldUntil, sessionCost, subagentsCost } = data;
  const isStopped = data.readings.some(({ spent, amount, allowedMore }) => spent >= amount && allowedMore <= 0);
  return /* @__PURE__ */ (0, import_jsx_runtime25.jsxs)(Dialog, { title: t("spending"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(
      Figures,
      {
        of: [
          ["thisSession", money(sessionCost, currency)],
          subagentsCost > 0 && ["bySubagents", share(subagentsCost, sessionCost, currency)],
          ["today", money(data.today, currency)]
        ]
      }
    ),
    /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Problem, { error: refusal ?? error }),
    data.offline && /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Muted, { children: t("guardOffline") }),
    outlook?.isCold && /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Warning, { children: outlook.cache }),
    outlook?.compaction && /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Muted, { children: outlook.compaction }),
    isStopped && /* @__PURE__ */ (0, import_jsx_runtime25.jsxs)("div", { className: "dshd-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime25.jsx)("span", { className: "dshd-fill dshd-loss", children: t("stoppedByLimit") }),
      /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Small, { onClick: () => write("allow", { session }), children: t("allowAgain") })
    ] }),
    heldUntil ? /* @__PURE__ */ (0, import_jsx_runtime25.jsxs)("div", { className: "dshd-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime25.jsx)("span", { className: "dshd-fill", children: t("heldHelp", { time: clockTime(heldUntil) }) }),
      /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Small, { onClick: () => write("later", { session, off: true }), children: t("goOnNow") })
    ] }) : data.isPeak ? /* @__PURE__ */ (0, import_jsx_runtime25.jsxs)("div", { className: "dshd-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime25.jsx)("span", { className: "dshd-fill", children: t("peakHelp") }),
      /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Small, { onClick: () => write("later", { session }), children: t("waitUntil", { time: clockTime(data.offPeakAt) }) })
    ] }) : data.hasPeakPrices && /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Muted, { children: t("offPeakHelp") }),
    /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Card, { title: t("limits"), children: /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(LimitFields, { session: data.sessionId ?? void 0 }) })
  ] });
}

// dshd/shim/panel/overview/Overview.tsx
var import_dsh_client_ui_primitives11 = require("@deepseek-ai/dsh-client-ui-primitives");

// dshd/shim/panel/overview/Cost.tsx
var import_react19 = require("react");

// dshd/shim/panel/overview/Advice.tsx
var import_jsx_runtime26 = require("react/jsx-runtime");
var WAIT_MS = 2e3;
var REFRESH_MS = 15e3;
var WithCode = ({ text }) => text.split("`").map((piece, at) => at % 2 ? /* @__PURE__ */ (0, import_jsx_runtime26.jsx)("code", { children: piece }, at) : piece);
function Advice({ since, until }) {
  const { data, error } = useQuery("advise", { since, until, waitMs: WAIT_MS }, "", REFRESH_MS);
  return /* @__PURE__ */ (0, import_jsx_runtime26.jsxs)(Card, { title: t("advice"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(Problem, { error }),
    !data && !error && /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(Muted, { children: t("loading") }),
    !!data?.pending && /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(Muted, { children: t("advicePending", { n: count(data.pending) }) }),
    data && !data.pending && !data.advice.length && /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(Muted, { children: t("noAdvice") }),
    /* @__PURE__ */ (0, import_jsx_runtime26.jsx)("ol", { className: "dshd-plain dshd-stack dshd-advice", children: data?.advice.map(({ text, saving, atStake, share: share2, evidence, action }) => /* @__PURE__ */ (0, import_jsx_runtime26.jsxs)("li", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime26.jsx)("b", { className: saving ? "dshd-gain" : void 0, children: t(saving ? "toSave" : "wasSpent", { n: money(atStake, data.currency), share: percent(share2) }) }),
      /* @__PURE__ */ (0, import_jsx_runtime26.jsx)("div", { className: "dshd-muted", children: /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(WithCode, { text: evidence }) }),
      /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(WithCode, { text: action })
    ] }, text)) })
  ] });
}

// dshd/shim/panel/overview/Explanation.tsx
var import_jsx_runtime27 = require("react/jsx-runtime");
var TURNS_SHOWN = 5;
function Explanation({ row, name }) {
  const { data, error } = useQuery("explain", { session: row.key }, "", Infinity);
  function open2() {
    closeDialog();
    openTurn({ session: row.key, turn: data?.turns[0]?.turn ?? 1 });
  }
  return /* @__PURE__ */ (0, import_jsx_runtime27.jsx)(Dialog, { title: name, isWide: true, footer: canOpen(row.key) && /* @__PURE__ */ (0, import_jsx_runtime27.jsx)(Small, { onClick: open2, children: t("openInChat") }), children: !data ? /* @__PURE__ */ (0, import_jsx_runtime27.jsx)(Waiting, { error }) : /* @__PURE__ */ (0, import_jsx_runtime27.jsxs)(import_jsx_runtime27.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime27.jsx)(
      Figures,
      {
        of: [
          ["spent", money(data.cost, data.currency)],
          ["requests", count(data.requests.length)],
          data.subagentsCost > 0 && ["bySubagents", share(data.subagentsCost, data.cost, data.currency)],
          data.peakAdded > 0 && ["peakAdded", money(data.peakAdded, data.currency)]
        ]
      }
    ),
    /* @__PURE__ */ (0, import_jsx_runtime27.jsx)(LeftOut, { ...data }),
    data.requests.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime27.jsx)(Chart, { ...data }),
    /* @__PURE__ */ (0, import_jsx_runtime27.jsxs)("table", { className: "dshd-table", children: [
      /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("thead", { children: /* @__PURE__ */ (0, import_jsx_runtime27.jsxs)("tr", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("th", { children: t("costliestTurns") }),
        /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("th", { children: t("time") }),
        /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("th", { children: t("cost") })
      ] }) }),
      /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("tbody", { children: data.turns.slice(0, TURNS_SHOWN).map(({ turn, prompt, cost, modelMs, toolsMs }) => /* @__PURE__ */ (0, import_jsx_runtime27.jsxs)("tr", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("th", { scope: "row", children: /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("span", { className: "dshd-clip dshd-cell", children: dotted(turnName(turn), prompt) }) }),
        /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("td", { children: duration(modelMs + toolsMs) }),
        /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("td", { children: money(cost, data.currency) })
      ] }, turn)) })
    ] })
  ] }) });
}

// dshd/shim/panel/overview/Period.tsx
var import_jsx_runtime28 = require("react/jsx-runtime");
var DAY_MS = 864e5;
var NAMES2 = ["all", "today", "week", "lastWeek", "month", "days7", "days30", "range"];
var chosen = new Store({ name: "all" });
var dayAfter = (day, days) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
function useDays(today) {
  const { name, since, until } = useStore(chosen);
  if (name === "all") return { since: null, until: null };
  if (name === "range") {
    const isReversed = since && until && since > until;
    return { since: (isReversed ? until : since) || null, until: (isReversed ? since : until) || null };
  }
  if (!today) return void 0;
  const monday = dayAfter(today, -((new Date(today).getUTCDay() + 6) % 7));
  if (name === "lastWeek") return { since: dayAfter(monday, -7), until: dayAfter(monday, -1) };
  const starts = {
    today,
    week: monday,
    month: `${today.slice(0, 8)}01`,
    days7: dayAfter(today, -6),
    days30: dayAfter(today, -29)
  };
  return { since: starts[name], until: today };
}
function Period() {
  const choice = useStore(chosen);
  return /* @__PURE__ */ (0, import_jsx_runtime28.jsxs)(import_jsx_runtime28.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime28.jsx)(
      "select",
      {
        value: choice.name,
        "aria-label": t("period"),
        onChange: (event) => chosen.set({ ...choice, name: event.target.value }),
        children: NAMES2.map((name) => /* @__PURE__ */ (0, import_jsx_runtime28.jsx)("option", { value: name, children: t(`period.${name}`) }, name))
      }
    ),
    choice.name === "range" && ["since", "until"].map((end) => /* @__PURE__ */ (0, import_jsx_runtime28.jsx)(
      "input",
      {
        type: "date",
        max: "9999-12-31",
        value: choice[end] ?? "",
        "aria-label": t(end),
        onChange: (event) => chosen.set({ ...choice, [end]: event.target.value })
      },
      end
    ))
  ] });
}

// dshd/shim/panel/overview/Cost.tsx
var import_jsx_runtime29 = require("react/jsx-runtime");
var GROUPS = ["day", "project", "model", "session"];
var MAX_DAYS_DRAWN = 92;
var REFRESH_MS2 = 15e3;
var ROWS_A_PAGE2 = 30;
var grouping = new Store("day");
var daemonsDay = new Store(void 0);
function Cost() {
  const days = useDays(useStore(daemonsDay));
  const { data, error } = useQuery("cost", { by: "day", ...days }, "", REFRESH_MS2);
  (0, import_react19.useEffect)(() => data && daemonsDay.set(data.today), [data]);
  const isEmpty = data && days && !data.rows.length && !days.since && !days.until;
  return /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)(import_jsx_runtime29.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)("div", { className: "dshd-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("h3", { className: "dshd-fill", children: t("cost") }),
      /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Period, {})
    ] }),
    !data || !days ? /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Waiting, { error }) : isEmpty ? /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Notice, { title: t("costEmpty"), help: t("costEmptyHelp") }) : /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)(import_jsx_runtime29.Fragment, { children: [
      /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Problem, { error }),
      /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Report, { data, days })
    ] })
  ] });
}
function Report({ data, days }) {
  const by = useStore(grouping);
  const grouped = useQuery("cost", { by, ...days }, "", REFRESH_MS2);
  const { total, currency } = data;
  const points = everyDay(data, days);
  return /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)(import_jsx_runtime29.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(
      Figures,
      {
        of: [
          ["spent", money(total.cost, currency)],
          ["requests", count(total.requests)],
          ["hitRate", percent(total.hitRate)],
          total.subagents > 0 && ["bySubagents", share(total.subagents, total.cost, currency)],
          !!total.peakAdded && ["peakAdded", money(total.peakAdded, currency)]
        ]
      }
    ),
    total.split && /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Muted, { children: t("split", {
      hits: money(total.split.cacheHit, currency),
      misses: money(total.split.cacheMiss, currency),
      output: money(total.split.output, currency)
    }) }),
    data.warnings.map((warning) => /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Warning, { children: sentenceCase(warning) }, warning)),
    /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(LeftOut, { ...total, currency, withoutUsage: data.withoutUsage }),
    points.length > 1 && /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Bars2, { title: t("costByDay"), points, format: (cost) => money(cost, currency), classOf: () => "dshd-accent" }),
    !!total.cost && /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Advice, { ...days }),
    /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Tabs, { label: t("groupBy"), names: GROUPS, value: by, onChange: grouping.set, children: grouped.data ? /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Table, { report: grouped.data }, by) : /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Waiting, { error: grouped.error }) }),
    /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Muted, { children: t(data.priceLists.others ? "priceLists" : "priceList", data.priceLists) })
  ] });
}
function everyDay({ rows, today }, { since, until }) {
  if (!rows.length) return [];
  const byDay = new Map(rows.map(({ key, cost }) => [key, cost ?? 0]));
  const [first, last] = [since ?? rows[0].key, until && until <= today ? until : rows.at(-1).key];
  const days = Array.from({ length: MAX_DAYS_DRAWN }, (_, at) => dayAfter(last, at + 1 - MAX_DAYS_DRAWN));
  return days.filter((day) => day >= first).map((day) => [day, byDay.get(day) ?? 0]);
}
function SessionName({ row }) {
  const name = row.title ?? shortId(row.key);
  const project = row.cwd?.split(/[\\/]/).findLast(Boolean);
  return /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)(import_jsx_runtime29.Fragment, { children: [
    row.isDeleted ? name : /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("button", { type: "button", className: "dshd-link", onClick: () => openDialog(/* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Explanation, { row, name })), children: name }),
    /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("div", { className: "dshd-muted", title: row.cwd ?? void 0, children: dotted(project, row.lastDay, row.isDeleted && t("deleted")) })
  ] });
}
function Table({ report: { by, rows, currency } }) {
  const [limit, setLimit] = (0, import_react19.useState)(ROWS_A_PAGE2);
  const hasSubagents = rows.some((row) => row.subagents);
  return /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)(import_jsx_runtime29.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)("table", { className: "dshd-table dshd-costs", children: [
      /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("thead", { children: /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)("tr", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("th", { children: t(by === "week" ? "day" : by) }),
        /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("th", { children: t("requests") }),
        /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("th", { children: t("tokens") }),
        /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("th", { children: t("hitRate") }),
        hasSubagents && /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("th", { children: t("bySubagents") }),
        /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("th", { children: t("cost") })
      ] }) }),
      /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("tbody", { children: (by === "day" ? rows.toReversed() : rows).slice(0, limit).map((row) => /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)("tr", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("th", { scope: "row", children: by === "session" && row.key ? /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(SessionName, { row }) : row.key || t("unknown") }),
        /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("td", { children: count(row.requests) }),
        /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("td", { children: compact(Object.values(row.usage).reduce((sum, tokens) => sum + tokens, 0)) }),
        /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("td", { children: percent(row.hitRate) }),
        hasSubagents && /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("td", { children: percent(row.subagents && row.cost ? row.subagents / row.cost : null) }),
        /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)("td", { title: row.unpricedModels.join(", ") || void 0, children: [
          money(row.cost, currency),
          row.cost !== null && row.unpricedModels.length > 0 && " *"
        ] })
      ] }, row.key)) })
    ] }),
    rows.some((row) => row.cost !== null && row.unpricedModels.length) && /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Muted, { children: t("starred") }),
    rows.length > limit && /* @__PURE__ */ (0, import_jsx_runtime29.jsx)("div", { children: /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Small, { onClick: () => setLimit(limit + ROWS_A_PAGE2), children: t("showMore") }) })
  ] });
}

// dshd/shim/panel/overview/Hits.tsx
var import_react20 = require("react");
var import_jsx_runtime30 = require("react/jsx-runtime");
var PENDING_MS = 2e3;
var HITS_A_PAGE = 20;
function Hits({ query }) {
  const [limit, setLimit] = (0, import_react20.useState)(HITS_A_PAGE);
  const [everyMs, setEveryMs] = (0, import_react20.useState)(Infinity);
  const { data, error, isStale } = useLatest(useQuery("search", { query, limit }, "", everyMs));
  (0, import_react20.useEffect)(() => setEveryMs(data?.pending ? PENDING_MS : Infinity), [data?.pending]);
  if (!data) return error && error.code !== "timeout" ? /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Waiting, { error }) : /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Notice, { help: t("indexing") });
  const found = data.more ? t("bestHits", { n: data.hits.length }) : counted("hits", data.hits.length);
  return /* @__PURE__ */ (0, import_jsx_runtime30.jsxs)(import_jsx_runtime30.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Problem, { error }),
    data.warnings.map((warning) => /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Warning, { children: sentenceCase(warning) }, warning)),
    data.hits.length ? /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("p", { className: "dshd-muted", role: "status", children: data.partial ? t("partialHits") : found }) : /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Notice, { title: t("noHits"), help: t("searchHelp") }),
    /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("ul", { className: "dshd-plain dshd-stack", "aria-busy": isStale, children: [...Map.groupBy(data.hits, (hit) => hit.session)].map(([session, hits]) => /* @__PURE__ */ (0, import_jsx_runtime30.jsxs)("li", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime30.jsxs)("div", { className: "dshd-what dshd-found-in", children: [
        /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("b", { className: "dshd-clip", children: hits[0].title || hits[0].name }),
        hits[0].subagent && /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Label, { children: t("subagent") }),
        hits[0].archived && /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Label, { children: t("archived") }),
        /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("span", { className: "dshd-muted dshd-clip", children: hits[0].cwd })
      ] }),
      hits.map((hit) => /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Hit, { hit }, `${hit.turn} ${hit.kind}`))
    ] }, session)) }),
    data.more && /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("div", { children: /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Small, { onClick: () => setLimit(limit * 2), children: t("showMore") }) })
  ] });
}
var wordsOf = ({ snippet, marks }) => marks.map(([start, end]) => [...snippet].slice(start, end).join(""));
var isInDsh = (hit) => !hit.subagent && !hit.archived && canOpen(hit.session);
function open(hit) {
  const showTranscript = () => openDialog(/* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Transcript, { hit }));
  if (!isInDsh(hit) || hit.tool || hit.kind === "summary") showTranscript();
  else if (hit.kind === "title") openTurn(hit);
  else openTurn({ ...hit, words: wordsOf(hit), onNotShown: showTranscript });
}
function Hit({ hit }) {
  const characters = [...hit.snippet];
  const edges = [0, ...hit.marks.flat()];
  const pieces = edges.map((start, at) => characters.slice(start, edges[at + 1]).join(""));
  const day = new Date(hit.time).toLocaleDateString(t("language"));
  return /* @__PURE__ */ (0, import_jsx_runtime30.jsxs)("button", { type: "button", className: "dshd-entry dshd-hit", onClick: () => open(hit), children: [
    /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("span", { children: pieces.map((piece, at) => at % 2 ? /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("mark", { children: piece }, at) : piece) }),
    /* @__PURE__ */ (0, import_jsx_runtime30.jsxs)("span", { className: "dshd-muted dshd-what", children: [
      dotted(turnName(hit.turn), t(`kind.${hit.kind}`), hit.tool, day),
      hit.dropped && /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Label, { children: t("state.dropped") })
    ] })
  ] });
}
function Transcript({ hit }) {
  const { session, turn, title, name, kind, tool } = hit;
  const { data, error } = useQuery("show", { session, turns: [[turn, turn]], brief: kind === "prompt" && !tool }, "", Infinity);
  const box = (0, import_react20.useRef)(null);
  (0, import_react20.useEffect)(() => {
    const messages = [...box.current?.querySelectorAll("[data-kind]") ?? []];
    const ofItsKind = messages.filter((message) => message.dataset.kind === hit.kind);
    if (!showWords(ofItsKind, wordsOf(hit))) showWords(messages, wordsOf(hit));
  }, [data, hit]);
  function openInChat() {
    closeDialog();
    openTurn(hit);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(
    Dialog,
    {
      title: dotted(title || name, turnName(turn)),
      isWide: true,
      footer: isInDsh(hit) && /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Small, { onClick: openInChat, children: t("openInChat") }),
      children: !data ? /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Waiting, { error }) : /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("div", { ref: box, className: "dshd-stack dshd-transcript", role: "region", "aria-label": turnName(turn), tabIndex: 0, children: data.messages.map((message, at) => /* @__PURE__ */ (0, import_jsx_runtime30.jsxs)("div", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Muted, { children: dotted(t(`kind.${message.kind}`), message.tool) }),
        /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("div", { "data-kind": message.kind, children: message.kind === "answer" ? /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Markdown, { text: message.text }) : /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("pre", { className: "dshd-pre", children: message.text }) })
      ] }, at)) })
    }
  );
}

// dshd/shim/panel/overview/Overview.tsx
var import_jsx_runtime31 = require("react/jsx-runtime");
var typed = new Store("");
function Overview() {
  const text = useStore(typed);
  const query = useAfterTyping(text).trim();
  return /* @__PURE__ */ (0, import_jsx_runtime31.jsx)("div", { className: "dshd dshd-look dshd-overview", children: /* @__PURE__ */ (0, import_jsx_runtime31.jsxs)("div", { className: "dshd-page dshd-stack", tabIndex: -1, "data-dshd-rest": true, children: [
    /* @__PURE__ */ (0, import_jsx_runtime31.jsx)("h2", { children: t("allSessions") }),
    /* @__PURE__ */ (0, import_jsx_runtime31.jsx)(
      import_dsh_client_ui_primitives11.Input,
      {
        type: "search",
        value: text,
        maxLength: 1e3,
        placeholder: t("searchAll"),
        "aria-label": t("searchAll"),
        onChange: (event) => typed.set(event.target.value)
      }
    ),
    /* @__PURE__ */ (0, import_jsx_runtime31.jsx)(Offline, {}),
    !query && /* @__PURE__ */ (0, import_jsx_runtime31.jsx)(LimitsOffer, {}),
    query ? /* @__PURE__ */ (0, import_jsx_runtime31.jsx)(Hits, { query }) : /* @__PURE__ */ (0, import_jsx_runtime31.jsx)(Cost, {})
  ] }) });
}

// dshd/shim/panel/style.css
var style_default = `/* Colours come from DSH's own variables, so both themes follow the host. */
.dshd-look {
  --line: var(--dsw-alias-border-l2);
  --muted: var(--dsw-alias-label-secondary);
  --hover: var(--dsw-alias-interactive-bg-hover);
  --accent: var(--dsw-alias-state-business-primary);
  --tint: var(--dsw-alias-state-business-tertiary);
  --gain: color-mix(in srgb, var(--dsw-alias-file-diff-added-marker) 65%, var(--dsw-alias-label-primary));
  --loss: color-mix(in srgb, var(--dsw-alias-file-diff-deleted-marker) 75%, var(--dsw-alias-label-primary));
  --warn: var(--dsw-alias-state-warn-primary);
  color: var(--dsw-alias-label-primary);
  font: 13px/1.5 var(--dsw-font-family);
  font-variant-numeric: tabular-nums;
}
.dshd-look, .dshd-look * { box-sizing: border-box }
.dshd { height: 100%; overflow: auto; padding: 0 clamp(12px, 2vw, 24px); scroll-padding: 120px 0 calc(var(--dsh-composer-height, 152px) + 24px) }
.dshd-page { container-type: inline-size; max-width: 1240px; margin: 0 auto; padding: 12px 0 calc(var(--dsh-composer-height, 152px) + 24px) }
.dshd-overview .dshd-page { max-width: 880px; padding: 24px 0 }
.dshd-overview h2 { margin: 0; font-size: 20px; font-weight: 600 }
:is(.dshd-stack, .dshd-card, .dshd-line, .dshd-notice, .dshd-head, .dshd-form, .dshd-picture) > :is(p, h3), .dshd-muted { margin: 0 }
:is(.dshd-card, .dshd-line, .dshd-head) > h3 { font-size: 13px; font-weight: 600 }
.dshd-look :focus-visible, .dshd-action:focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: 1px }
.dshd-look span > input:not([type=checkbox]) { width: 100%; outline: 0 }
.dshd-look button[aria-disabled=true] { opacity: .4; cursor: not-allowed }
.dshd-look :is(select, textarea, input[type=date]) {
  min-width: 0; max-width: 100%; padding: 5px 8px; border: 1px solid var(--line); border-radius: var(--dsw-radius-md);
  background: var(--dsw-alias-bg-layer-1); color: var(--dsw-alias-label-primary); font: inherit; text-overflow: ellipsis;
}
.dshd-look :is(select, input[type=date]) { height: 32px }
.dshd-look input::placeholder { color: var(--dsw-alias-label-tertiary) }
.dshd-look textarea { resize: vertical }
.dshd-look mark { color: inherit; background: #f0b42945; border-radius: 2px }
::highlight(dshd-changed), ::highlight(dshd-found) { background-color: #f0b42945; text-decoration: underline #c98a00 }

.dshd-stack { display: flex; flex-direction: column; gap: 12px; min-width: 0 }
.dshd-line { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 8px }
.dshd-fill { flex: 1; min-width: 0 }
.dshd-clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.dshd-muted { color: var(--muted); overflow-wrap: anywhere }
.dshd-number { text-align: right; white-space: nowrap }
.dshd-gain { color: var(--gain) }
.dshd-loss { color: var(--loss) }
.dshd-accent { color: var(--accent) }
.dshd-plain { margin: 0; padding: 0; list-style: none }
.dshd-plain:empty, .dshd-stack:empty { display: none }
.dshd-tabs { overflow-x: auto }
.dshd-card { display: flex; flex-direction: column; gap: 10px; min-width: 0; padding: 12px 14px; border: 1px solid var(--line); border-radius: 12px }
.dshd-card hr { width: 100%; margin: 0; border: 0; border-top: 1px solid var(--line) }
.dshd-notice { display: grid; gap: 8px; justify-items: center; max-width: 440px; margin: 48px auto; text-align: center }
.dshd-notice h3 { font-size: 15px }
.dshd-problem { color: var(--loss); white-space: pre-wrap; overflow-wrap: anywhere }
.dshd-warning {
  padding: 6px 10px; border-left: 3px solid var(--warn); border-radius: 4px; background: color-mix(in srgb, var(--warn) 12%, transparent);
  white-space: pre-wrap; overflow-wrap: anywhere;
}
.dshd-figures { display: flex; flex-wrap: wrap; gap: 4px 28px; margin: 0 }
.dshd-figures dt { color: var(--muted) }
.dshd-figures dd, .dshd-big { margin: 0; font-size: 18px; font-weight: 600 }
.dshd-field { display: grid; grid-template-columns: minmax(0, 1fr); gap: 2px; min-width: 0; color: var(--muted) }
.dshd-form { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 8px; align-items: end }
.dshd-form > :nth-child(n + 3) { grid-column: 1 / -1 }
.dshd-form > button, .dshd-pickers > button { height: 32px }
.dshd-narrow { width: 72px }
.dshd-table { width: 100%; border-collapse: collapse }
.dshd-table :is(td, th) { padding: 5px 0 5px 12px; border-bottom: 1px solid var(--line); font-weight: inherit; text-align: right }
.dshd-table td { white-space: nowrap }
.dshd-table :is(td, th):first-child { padding-left: 0; text-align: left; overflow-wrap: anywhere }
.dshd-table .dshd-cell { display: block; width: 0; min-width: 100% }
.dshd-table th:has(.dshd-cell) { width: 100% }
.dshd-table thead th + th { white-space: nowrap }
.dshd-table thead { color: var(--muted) }
.dshd-table tbody tr:last-child > * { border-bottom: 0 }
.dshd-look summary { cursor: pointer }
.dshd-entry { display: flex; width: 100%; padding: 5px 8px; border: 0; border-radius: 8px; background: none; color: inherit; font: inherit; text-align: left; cursor: pointer }
.dshd-entry:hover { background: var(--hover) }
.dshd-legend { gap: 2px 14px; color: var(--muted); font-size: 12px }
.dshd-legend mark { color: var(--dsw-alias-label-primary); text-decoration: underline #c98a00 }
.dshd-legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px }
.dshd-legend .dshd-absent { border: 1px solid var(--dsw-alias-border-l4) }
.dshd-halves { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr)); gap: 12px; align-items: start }

.dshd-dialog[role=dialog] { width: min(480px, 100%); max-height: calc(100dvh - 32px) }
.dshd-dialog.dshd-wide[role=dialog] { width: min(960px, 100%) }
.dshd-dialog > :first-child { min-height: 0; overflow-y: auto }
.dshd-dialog .dshd-stack > p { margin: 0 }
.dshd-dialog .dshd-figures dd { font-size: 14px }
.dshd-pre, .dshd-lines, .dshd-answer pre { margin: 0; font: 12px/1.6 var(--ds-font-family-code); white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4 }
.dshd-transcript, .dshd-lines { max-height: 58dvh; overflow-y: auto }
.dshd-lines { padding: 6px 0; border: 1px solid var(--line); border-radius: 8px }
.dshd-lines > div { display: grid; grid-template-columns: 7ch minmax(0, 1fr) }
.dshd-lines > div::before { content: attr(data-line); padding-right: 1.5ch; color: var(--muted); text-align: right }
.dshd-lines > div > * { padding: 0 6px; border-radius: 0 }
.dshd-whole, .dshd-lines mark, .dshd-pair [data-whole=true] { background: #f0b42922; box-shadow: inset 3px 0 #e0a21b }

.dshd-look [data-part] { background: var(--colour); fill: var(--colour) }
.dshd-look [data-part=system] { --colour: #7d8794 }
.dshd-look [data-part=tools] { --colour: #b3bcc8 }
.dshd-look [data-part=prompts] { --colour: #4176e6 }
.dshd-look [data-part=answers] { --colour: #2bb39a }
.dshd-look [data-part=reasoning] { --colour: #9a7bea }
.dshd-look [data-part=arguments] { --colour: #e07aa8 }
.dshd-look [data-part=results] { --colour: #e8a13a }
.dshd-look [data-part=hits] { --colour: #b3bcc8 }
.dshd-look [data-part=misses] { --colour: #e8a13a }
.dshd-look [data-part=output] { --colour: #2bb39a }
.dshd-look [data-part=peak] { --colour: #e0606a }
.dshd-picture { min-height: 152px }
.dshd-marks { position: relative; height: 16px; margin-left: 44px }
.dshd-marks button { position: absolute; padding: 0 2px; border: 0; background: none; color: var(--loss); font-size: 11px; line-height: 16px; translate: -50% }
.dshd-picture .dshd-legend { margin-top: 6px }
.dshd-picture .dshd-legend .dshd-fill { flex: 1 0 auto }
.dshd-picture .dshd-legend b { color: var(--loss) }
.dshd-plot { position: relative; height: 92px; margin-left: 44px; border-bottom: 1px solid var(--line) }
.dshd-plot svg { display: block; width: 100%; height: 100% }
.dshd-pointed { fill: var(--hover) }
.dshd-axis { position: absolute; top: -8px; left: -44px; color: var(--muted); font-size: 11px }
.dshd-pointed-at { min-height: 18px; font-size: 12px; overflow-wrap: anywhere }

.dshd-split { display: grid; grid-template-columns: minmax(0, 1fr) 300px; gap: 12px; align-items: start }
/* The offers stand above the table, and come after it for the keyboard. */
.dshd-turns { display: flex; flex-direction: column-reverse; border: 1px solid var(--line); border-radius: 12px }
.dshd-offers { position: sticky; top: 0; z-index: 2; min-height: 42px; padding: 6px 12px; border-radius: 12px 12px 0 0; background: var(--dsw-alias-bg-base) }
.dshd-grid { max-height: max(288px, 100dvh - 560px); overflow-y: auto; overflow-anchor: none; border-radius: 0 0 12px 12px }
.dshd-row {
  display: grid; grid-template-columns: 78px minmax(0, 1fr) 64px 18%; gap: 8px; align-items: center; height: 36px; padding: 0 12px;
  cursor: pointer; user-select: none;
}
.dshd-row:hover { background: var(--hover) }
.dshd-row.dshd-columns { position: sticky; top: 0; z-index: 1; border-block: 1px solid var(--line); background: var(--dsw-alias-bg-base); color: var(--muted); cursor: default }
.dshd-row[aria-selected=true] { background: var(--tint) }
.dshd-row[aria-disabled=true] { cursor: not-allowed }
.dshd-row[aria-level="2"] .dshd-clip { font: 12px var(--ds-font-family-code) }
.dshd-row[aria-level="2"] .dshd-lead { padding-left: 24px }
.dshd-row:is([data-state=dropped], [data-state=compacted]) { color: var(--muted) }
.dshd-row[data-state=dropped] .dshd-clip { text-decoration: line-through }
.dshd-row[data-state=dropped] .dshd-bar, .dshd-row[aria-disabled=true] .dshd-tick { opacity: .35 }
.dshd-grid:focus-visible [data-cursor] { outline: 2px solid var(--accent); outline-offset: -2px }
.dshd-lead, .dshd-what { display: flex; align-items: center; gap: 8px; min-width: 0; white-space: nowrap }
.dshd-what { overflow: hidden }
.dshd-tick { flex: none; width: 14px; height: 14px; border: 1px solid var(--muted); border-radius: 4px }
[aria-selected=true] .dshd-tick { border: 4px solid var(--accent); background: var(--dsw-alias-bg-base) }
.dshd-opener { display: grid; flex: none; place-items: center; width: 24px; height: 36px; margin-left: auto }
.dshd-opener i { border: 4px solid transparent; border-left: 6px solid var(--muted); border-right: 0 }
[aria-expanded=true] .dshd-opener i { rotate: 90deg }
.dshd-bar { display: flex; gap: 1px; height: 10px }
.dshd-bar i { border-radius: 2px }
.dshd-cuts { display: grid; gap: 8px; max-height: 320px; overflow-y: auto }
.dshd-standing { gap: 0; margin: -4px -8px }
.dshd-standing .dshd-hit { gap: 0; padding-block: 4px }
.dshd-advice { overflow-wrap: anywhere }
.dshd-advice code { padding: 0 4px; border-radius: 4px; background: var(--hover); font: 12px var(--ds-font-family-code) }

.dshd-pickers { align-items: end }
.dshd-pickers > label { flex: 1 1 130px }
.dshd-diff { border: 1px solid var(--line); border-radius: 12px }
.dshd-pair { display: grid; grid-template-columns: 24px repeat(var(--columns), minmax(0, 1fr)); border-top: 1px solid var(--line) }
.dshd-pair > :first-child { padding-top: 8px; color: var(--muted); text-align: center }
.dshd-pair > :not(:first-child) { padding: 6px clamp(6px, 1.5cqw, 14px); border-left: 1px solid var(--line) }
.dshd-heads { position: sticky; top: 0; z-index: 7; border: 0; border-radius: 12px 12px 0 0; background: var(--dsw-alias-bg-base); box-shadow: 0 1px var(--line) }
.dshd-head { display: flex; flex-direction: column; gap: 2px; align-items: start; min-width: 0 }
.dshd-head > button { max-width: 100%; height: auto; min-height: 28px; margin-top: auto; padding: 3px 8px; white-space: normal; overflow-wrap: anywhere }
.dshd-text > div { font-size: 14px; line-height: 1.7 }
.dshd-text > div > *, .dshd-text li, .dshd-text li > p { margin-block: 0 !important }
.dshd-text:is([data-kind=row], [data-kind=header]) { display: grid; grid-auto-columns: minmax(0, 1fr); grid-auto-flow: column; gap: 8px; overflow-wrap: anywhere }
.dshd-text[data-kind=header] > div { font-weight: 600 }
.dshd-source { margin-top: 4px; color: var(--muted) }
.dshd-reworded, .dshd-pair [data-reworded=true] { box-shadow: inset 3px 0 var(--dsw-alias-border-l4) }
.dshd-absent { background: repeating-linear-gradient(135deg, var(--dsw-alias-border-l3) 0 1px, transparent 1px 6px) }
.dshd-gap { padding: 4px; border-top: 1px solid var(--line); color: var(--muted); text-align: center }

.dshd-bars { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 2px 8px }
.dshd-bars > span { grid-column: 1 / -1 }
.dshd-scale, .dshd-labels { display: flex; color: var(--muted); font-size: 11px; white-space: nowrap }
.dshd-scale { flex-direction: column; justify-content: space-between; text-align: right }
.dshd-labels { grid-column: 2 }
.dshd-labels > span { display: flex; flex: 1; justify-content: center; min-width: 0 }
.dshd-link { padding: 0; border: 0; background: none; color: inherit; font: inherit; text-align: left; text-decoration: underline var(--dsw-alias-border-l4); text-underline-offset: 3px; cursor: pointer }
.dshd-found-in { padding: 0 8px }
.dshd-told { white-space: pre-wrap; overflow-wrap: anywhere }
.dshd-chart { display: block; width: 100%; height: 72px }
.dshd-chart rect { fill: currentColor }
.dshd-chart line { stroke: var(--line); vector-effect: non-scaling-stroke }
.dshd-result { flex-wrap: wrap; gap: 0 12px }
.dshd-result > .dshd-fill, .dshd-settings .dshd-fill { flex-basis: 9em }
.dshd-hit { flex-direction: column; gap: 2px; padding: 8px; overflow-wrap: anywhere }
.dshd-hit > span { max-width: 100% }
.dshd-settings { container: settings / inline-size; max-width: 640px }
/* DSH's own settings leave a narrow window a column of 130 pixels. */
@container settings (max-width: 260px) {
  .dshd-settings .dshd-card { padding: 12px 0 0; border-width: 1px 0 0; border-radius: 0 }
  .dshd-settings .dshd-form { grid-template-columns: minmax(0, 1fr) }
}
.dshd-terms { display: grid; gap: 2px }
.dshd-terms > div { display: flex; flex-wrap: wrap }
.dshd-terms dt { width: 72px; color: var(--dsw-alias-label-primary) }
.dshd-terms dd { flex: 1 1 12em; margin: 0 }

@container (max-width: 800px) {
  .dshd-split { grid-template-columns: minmax(0, 1fr) }
}
@container (max-width: 520px) {
  .dshd-row { grid-template-columns: 64px minmax(0, 1fr) auto; gap: 4px; padding: 0 8px }
  .dshd-row > :nth-child(4), .dshd-costs tr > :is(:nth-child(3), :nth-child(4)), .dshd-head > p { display: none }
  .dshd-row .dshd-what { flex-direction: column; gap: 0; align-items: stretch; justify-content: center; height: 36px; line-height: 16px }
  .dshd-row .dshd-tag { padding: 0; background: none; line-height: 12px }
  .dshd-row .dshd-tag + .dshd-tag { display: none }
  .dshd-lead { gap: 4px }
  /* Half of this width has no room for four columns, so they are numbered and listed. */
  .dshd-text:is([data-kind=row], [data-kind=header]):has(> :nth-child(4)) { grid-auto-flow: row; gap: 0; counter-reset: column }
  .dshd-text:is([data-kind=row], [data-kind=header]):has(> :nth-child(4)) > div { display: flex; gap: 6px }
  .dshd-text:is([data-kind=row], [data-kind=header]):has(> :nth-child(4)) > div::before { content: counter(column); counter-increment: column; color: var(--muted) }
  .dshd-tabs [role=tab] { padding-inline: 6px }
}

.dshd-actions { display: inline-flex }
.dshd-action, .dshd-badge { height: 28px; padding: 0 8px; border: 0; border-radius: 14px; background: none; color: var(--dsw-alias-label-secondary); font: inherit; font-size: 13px; white-space: nowrap }
.dshd-badge { display: inline-flex; align-items: center; height: 24px; padding: 0 10px; border: 1px dashed var(--dsw-alias-border-l4); font-size: 12px }
button:is(.dshd-action, .dshd-badge):hover { background: var(--dsw-alias-interactive-bg-hover); cursor: pointer }
.dshd-badges { display: flex; flex-wrap: wrap; align-items: center; gap: 6px }
.dshd-in-dock { justify-content: center; margin-bottom: 6px }
/* In a narrow window they go on a line of their own, under DSH's. */
@media (max-width: 640px) {
  :has(> .dshd-actions, > [data-slot] > .dshd-actions) { flex-wrap: wrap; height: auto }
  .dshd-actions { order: 1; flex-basis: 100% }
}
.dshd-badges:empty { display: none }
.dshd-on-card { margin: 2px 0 4px 22px }
.dshd-answer {
  display: flex; gap: 8px; align-items: start; width: calc(100% - 32px); max-width: var(--dsh-composer-card-max-width, 780px); margin: 0 auto 6px;
  padding: 10px 12px; border: 1px solid var(--line); border-radius: 12px; background: var(--dsw-alias-bg-layer-2);
}
.dshd-answer pre { flex: 1; max-height: 30dvh; overflow: auto }

.dshd-figure-line { display: inline-flex; flex-wrap: wrap; justify-content: center; min-width: 0 }
.dshd-figure { min-width: 0; padding: 1px 8px; border: 0; border-radius: 12px; background: none; color: var(--muted); font: inherit; font-size: 12px; cursor: pointer }
.dshd-figure:hover { background: var(--hover) }
.dshd-figure.dshd-accent { color: color-mix(in srgb, var(--accent) 80%, var(--dsw-alias-label-primary)) }
.dshd-figure[data-level=near] { background: color-mix(in srgb, var(--warn) 25%, transparent); color: var(--dsw-alias-label-primary) }
.dshd-figure[data-level=reached] { background: var(--dsw-alias-file-diff-deleted-bg); color: var(--loss) }
.dshd-offer > p { margin: 0 }
.dshd-offer { flex: 1 1 320px }
@media (max-width: 900px) {
  [data-composer-dock]:has(.dshd-figure) { flex-wrap: wrap; row-gap: 0 }
  .dshd-figure-line { order: 1; flex-basis: 100% }
}
`;

// dshd/shim/panel/index.tsx
var import_jsx_runtime32 = require("react/jsx-runtime");
var NAMESPACE = "dshd";
var ORDER = 20;
function mount(ctx) {
  ctx.effect(() => {
    const style = Object.assign(document.createElement("style"), { textContent: style_default });
    document.head.append(style);
    return () => style.remove();
  });
  ctx.effect(() => ctx.locale.register(NAMESPACE, STRINGS));
  ctx.effect(startPolling);
  ctx.on("command/executed", onCommand);
  speakWith(ctx.locale.bind(NAMESPACE));
  navigateWith(ctx);
  function fill(name, View, options, isPage = false) {
    const Guarded = (props) => /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(Boundary, { fallback: isPage && t("crashed"), children: /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(View, { ...props }) }, t("language"));
    ctx.slots.inject(name, () => {
      try {
        return ctx.slots.register({ name, order: ORDER, locale: NAMESPACE, ...options() }, Guarded);
      } catch (error) {
        console.error(`dshd: this DSH refuses its view in ${name}`, error);
      }
    });
  }
  const plain = () => ({ id: VIEW });
  const labelled = () => ({ id: VIEW, label: () => t("name") });
  function withActions() {
    const store = ctx.slots.entries("conversation.session")[0]?.store;
    return store ? { id: VIEW, store } : plain();
  }
  fill("conversation.view", Tab, labelled, true);
  fill("conversation.chat.turnTail", Badges, plain);
  fill("conversation.chat.assistant-actions", AnswerActions, withActions);
  ctx.slots.inject("conversation.view", () => fill("conversation.input.dock", Dock, withActions));
  fill("conversation.composer.dock", Figure, plain);
  fill("main", Overview, () => ({ key: VIEW }), true);
  fill("sidebar.panellist", ({ size }) => /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(import_dsh_client_ui_primitives12.IconGaugeOutlineRegular, { size }), labelled);
  fill(
    "settings.section",
    () => /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("div", { className: "dshd-look", children: /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(Settings, {}) }),
    labelled,
    true
  );
  fill("shell.overlay", Dialogs, plain);
}
return module.exports } });
