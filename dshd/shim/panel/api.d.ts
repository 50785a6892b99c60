// Written by scripts/build-panel from each feature's messages.py.
export interface Operations {
  advise: { request: explain.Advise; reply: explain.Findings }
  compare: { request: compare.Compare; reply: compare.Comparison }
  config: { request: config.ShowConfig; reply: config.Config }
  cost: { request: costs.ShowCost; reply: costs.CostReport }
  explain: { request: explain.Explain; reply: explain.Explanation }
  handoff: { request: continuity.ShowHandOver; reply: continuity.HandOver }
  items: { request: scalpel.ShowItems; reply: scalpel.ItemList }
  limit: { request: guard.ShowLimits; reply: guard.Limits }
  locate: { request: sessions.Locate; reply: sessions.Located }
  note: { request: continuity.ShowNote; reply: continuity.NextNote }
  original: { request: costs.ShowOriginal; reply: costs.BothForms }
  ping: { request: base.Ping; reply: base.Hello }
  plan: { request: scalpel.ShowPlan; reply: scalpel.SavedPlan }
  preset: { request: router.ShowPreset; reply: router.PresetInForce }
  previewAllow: { request: guard.PreviewAllow; reply: guard.Lift }
  previewBudget: { request: scalpel.PreviewBudget; reply: scalpel.Preview }
  previewDrop: { request: scalpel.PreviewDrop; reply: scalpel.Preview }
  previewPin: { request: scalpel.PreviewPin; reply: scalpel.Preview }
  previewSweep: { request: scalpel.PreviewSweep; reply: scalpel.Preview }
  previewUndo: { request: scalpel.PreviewUndo; reply: scalpel.Preview }
  previewUndrop: { request: scalpel.PreviewUndrop; reply: scalpel.Preview }
  progress: { request: index.ShowProgress; reply: index.Progress }
  rules: { request: scalpel.ShowRules; reply: scalpel.RuleList }
  search: { request: search.Search; reply: search.Hits }
  sessions: { request: index.ListSessions; reply: index.SessionList }
  shortened: { request: costs.ShowShortened; reply: costs.ShortenedResults }
  show: { request: search.ShowTranscript; reply: search.Transcript }
  standing: { request: explain.ShowStanding; reply: explain.StandingText }
  stats: { request: costs.ShowStats; reply: costs.Report }
  status: { request: install.ShowStatus; reply: install.Status }
  sync: { request: scalpel.Sync; reply: base.Shape }
  turns: { request: scalpel.ShowTurns; reply: scalpel.Context }
}

export namespace base {
  interface Breakage {
    file: string
    line: number | null
    cause: string
    message: string
  }
  interface Hello {
    protocol: number
    version: string
    pid: number
    startedAt: number
    ops: Array<string>
  }
  interface Obstacle {
    code: 'lacking-host' | 'newer-format' | 'no-shim' | 'older-shim' | 'sqlite-store'
    message: string
    fix: string
    text: string
  }
  interface Ping {}
  interface Shape {}
}

export namespace compare {
  interface Answer {
    sessionId: string
    turn: number
    prompt: string
    model: string | null
    ending: string | null
    text: string
    usage: Record<string, number> | null
    unreported: Array<string>
    totalTokens: number | null
    hitRate: number | null
  }
  interface AnswerRef {
    turn: number
    session: string | null
  }
  interface Compare {
    session: string
    answers?: Array<compare.AnswerRef | null>
    diffOnly?: boolean
    search?: string
    oldestFirst?: boolean
  }
  interface Comparison {
    totalRows: number
    differentRows: number
    rows: Array<compare.Row>
    answers: Array<compare.Answer>
    warnings: Array<string>
  }
  interface Look {
    kind: string
    markdown: string | null
    depth: number
    columns: Array<string>
  }
  interface Row {
    index: number
    same: boolean
    cells: Array<Array<compare.Span> | null>
    groups: Array<number | null>
    moved: boolean
    looks: Array<compare.Look | null>
  }
  interface Span {
    text: string
    changed: boolean
  }
}

export namespace config {
  interface Config {
    file: string
    preset: string
    ceiling: number | null
    keepRequests: number
    notes: boolean
    currency: string
    loops: number
    repeats: boolean
    rate: number | null
    notices: Array<string>
    errors: Array<base.Breakage>
  }
  interface ShowConfig {}
}

export namespace continuity {
  interface HandOver {
    sessionId: string
    cwd: string | null
    dropTurns: Array<[number, number]>
    warnings: Array<string>
    markdown: string
    forNextSession: string
  }
  interface NextNote {
    cwd: string | null
    text: string
    from: string | null
    onlyIfAsked: boolean
    unasked: string
    sessionId: string | null
    given: string
    notices: Array<string>
  }
  interface ShowHandOver {
    session: string
    turns?: Array<[number, number]>
  }
  interface ShowNote {
    session?: string | null
    folder?: string | null
  }
}

export namespace costs {
  interface BothForms {
    shown: string
    original: string
    leftOut: Array<[number, number]>
  }
  interface CostReport {
    by: 'day' | 'model' | 'project' | 'session' | 'week'
    currency: string
    rows: Array<costs.Row>
    total: costs.Row
    withoutUsage: Record<string, number>
    warnings: Array<string>
    priceLists: Record<string, string>
    today: string
  }
  interface Group {
    accounts: Record<string, number>
    net: number
    counts: Record<string, number>
    carriedTokens: number
    skipped: Record<string, number>
    drops: Record<string, number>
    spent: Record<string, number>
    money: Record<string, number>
    sessionId?: string | null
    tool?: string | null
    day?: string | null
  }
  interface Money {
    cacheHit: number
    cacheMiss: number
    output: number
    fees: number
  }
  interface Report {
    accounts: Record<string, number>
    net: number
    counts: Record<string, number>
    carriedTokens: number
    skipped: Record<string, number>
    drops: Record<string, number>
    spent: Record<string, number>
    money: Record<string, number>
    sessionId: string | null
    currency: string
    unpricedModels: Array<string>
    bySession: Array<costs.Group>
    byTool: Array<costs.Group>
    byDay: Array<costs.Group>
  }
  interface Row {
    key: string
    requests: number
    usage: Record<string, number>
    hitRate: number | null
    unpricedModels: Array<string>
    cost: number | null
    split: costs.Money | null
    peakAdded: number | null
    subagents: number
    inOtherCurrency: number
    title: string | null
    lastDay: string | null
    cwd: string | null
    isDeleted: boolean
  }
  interface ShortenedResult {
    messageId: string
    turn: number
    tool: string
    subject: string
    saved: Record<string, number>
    savedTokens: number
    callId: string
    inherited: boolean
    originalTokens: number
    putBackTokens: number
  }
  interface ShortenedResults {
    total: number
    inherited: number
    results: Array<costs.ShortenedResult>
    netByTurn: Array<Record<string, number>>
  }
  interface ShowCost {
    by?: 'day' | 'model' | 'project' | 'session' | 'week'
    since?: string | null
    until?: string | null
    session?: string | null
  }
  interface ShowOriginal {
    session: string
    messageId: string
  }
  interface ShowShortened {
    session: string
    limit?: number
  }
  interface ShowStats {
    session?: string | null
  }
}

export namespace explain {
  interface Advice {
    kind: string
    share: number
    text: string
    command: string
  }
  interface Advise {
    since?: string | null
    until?: string | null
    waitMs?: number | null
  }
  interface BilledCall {
    seq: number
    turn: number
    time: number
    purpose: string
    model: string
    usage: Record<string, number> | null
    cost: number | null
    calls: number
  }
  interface Cold {
    tokens: number
    cause:
      'compaction' | 'effort' | 'idle' | 'model' | 'plugin' | 'pruner' | 'rule' | 'sweep' | 'system-prompt' | 'tools' | 'unknown'
    detail: string
    cost: number | null
    by: string
  }
  interface Explain {
    session: string
  }
  interface Explanation {
    sessionId: string
    title: string | null
    warnings: Array<string>
    currency: string
    usage: Record<string, number>
    cost: number | null
    peakAdded: number
    unpricedModels: Array<string>
    inOtherCurrency: number
    subagentsCost: number
    subagents: Array<explain.Subagent>
    withoutUsage: Record<string, number>
    requests: Array<explain.RequestRow>
    otherCalls: Array<explain.BilledCall>
    turns: Array<explain.TurnCost>
    tools: Array<explain.ToolCost>
    loops: Array<explain.LoopCost>
    standing: Array<scalpel.StandingRow>
    outlook: scalpel.Outlook
    advice: Array<explain.Advice>
  }
  interface Finding {
    kind: string
    saving: number
    atStake: number
    share: number
    text: string
    evidence: string
    action: string
  }
  interface Findings {
    advice: Array<explain.Finding>
    cost: number
    currency: string
    pending: number
    warnings: Array<string>
  }
  interface LoopCost {
    turn: number
    calls: Array<string>
    times: number
    requests: number
    cost: number | null
  }
  interface RequestRow {
    seq: number
    turn: number
    time: number
    purpose: string
    model: string
    usage: Record<string, number> | null
    cost: number | null
    calls: number
    parts: Record<string, number>
    cold: explain.Cold | null
    split: costs.Money | null
    peakAdded: number
    reason: string | null
  }
  interface ShowStanding {
    session: string
    name?: string | null
    kind?: string | null
  }
  interface StandingText {
    sessionId: string
    currency: string
    standing: Array<scalpel.StandingRow>
    text: string | null
  }
  interface Subagent {
    sessionId: string
    title: string | null
    requests: number
    tokens: number
    cost: number | null
  }
  interface ToolCost {
    tool: string
    calls: number
    tokens: number
    cost: number | null
  }
  interface TurnCost {
    turn: number
    prompt: string
    requests: number
    tokens: number
    cost: number | null
    modelMs: number
    toolsMs: number
  }
}

export namespace guard {
  interface Allowance {
    limit: 'day' | 'hour' | 'session'
    upTo: number
    currency: 'CNY' | 'USD'
    until: number | null
  }
  interface Amount {
    amount: number
    currency: 'CNY' | 'USD'
  }
  interface Lift {
    sessionId: string
    allowances: Array<guard.Allowance>
    amounts: Record<string, guard.Amount>
    loops: Record<string, [number, number]>
    isHeld: boolean
  }
  interface Limits {
    limits: Record<string, guard.Amount | null>
    spent: Record<string, number>
    readings: Array<guard.Reading>
    currency: 'CNY' | 'USD'
    today: number
    sessionCost: number
    subagentsCost: number
    sessionId: string | null
    unpricedModels: Array<string>
    isPeak: boolean
    hasPeakPrices: boolean
    offPeakAt: number
    heldUntil: number | null
    shouldOffer: boolean
    suggested: Record<string, guard.Amount>
    warnings: Array<string>
  }
  interface PreviewAllow {
    session: string
    amount?: guard.Amount | null
  }
  interface Reading {
    kind: 'day' | 'hour' | 'session'
    amount: number
    currency: 'CNY' | 'USD'
    spent: number
    allowedMore: number
  }
  interface ShowLimits {
    session?: string | null
    suggest?: boolean
  }
}

export namespace health {
  interface Failure {
    event: string
    message: string
    fix: string
  }
}

export namespace index {
  interface ListSessions {
    limit?: number | null
    folder?: string | null
  }
  interface Progress {
    done: number
    total: number
  }
  interface SessionList {
    sessions: Array<index.SessionRow>
    skipped: Array<string>
    total: number
    currency: string
  }
  interface SessionRow {
    id: string
    cwd: string | null
    title: string | null
    turns: number
    usage: Record<string, number>
    ownUsage: Record<string, number>
    createdAt: number
    modifiedAt: number
    formatVersion: number
    parent: string | null
    fork: boolean
    subagent: boolean
    problem: string | null
    prompt: string
    cost: number | null
    subagentsCost: number
  }
  interface ShowProgress {}
}

export namespace install {
  interface ShowStatus {}
  interface Status {
    pid: number
    version: string
    indexedSessions: number
    sessionsWithRules: number
    profilesWithoutShim: Array<string>
    logsAreStale: boolean
    notices: Array<string>
    errors: Array<base.Breakage>
    handoffs: Array<string>
    failures: Array<health.Failure>
    obstacle: base.Obstacle | null
    storeIsFull: boolean
  }
}

export namespace router {
  interface PresetInForce {
    preset: string
    sessionId: string | null
    isOwn: boolean
    default: string
    sessions: Record<string, string>
    warnings: Array<string>
  }
  interface ShowPreset {
    session?: string | null
  }
}

export namespace scalpel {
  interface Basis {
    rules: string
    waitsFor: number | null
  }
  interface Context {
    sessionId: string
    title: string | null
    problem: string | null
    warnings: Array<string>
    notices: Array<string>
    sentTokens: number
    overhead: scalpel.Overhead
    turns: Array<scalpel.TurnRow>
    largestResults: Array<scalpel.LargeResult>
    rulesError: base.Breakage | null
    cuts: Array<scalpel.CutRow>
    putBack: scalpel.PutBack
    notes: Array<scalpel.NoteRow>
    standing: Array<scalpel.StandingRow>
    outlook: scalpel.Outlook
    currency: string
    obstacle: base.Obstacle | null
  }
  interface Cut {
    kind: string
    turn: number
    chars: number
    tokens: number
    text?: string | null
    block?: number | null
  }
  interface CutRow {
    kind: 'audit' | 'items' | 'pins' | 'summary' | 'swept' | 'turns' | 'work'
    owner: string | null
    status: 'applied' | 'covered' | 'in-summary' | 'waiting' | null
    turns: Array<[number, number]>
    items: Array<string>
    count: number
    text: string
  }
  interface ItemList {
    sessionId: string
    warnings: Array<string>
    sentTokens: number
    total: number
    items: Array<scalpel.ItemRow>
  }
  interface ItemRow {
    id: string
    turn: number
    kind: 'arguments' | 'attachment' | 'result'
    tool: string
    label: string
    tokens: number
    state: 'compacted' | 'dropped' | 'running' | 'sent'
    cut: string | null
  }
  interface LargeResult {
    turn: number
    tool: string
    subject: string
    tokens: number
    id: string
  }
  interface NoteRow {
    turn: number
    text: string
  }
  interface Notice {
    code: string
    text: string
  }
  interface Outcome {
    code: 'already-fits' | 'already-so' | 'cannot-fit' | 'changes' | 'frees-little' | 'inherited-pin' | 'not-out' | 'obstacle'
    text: string
  }
  interface Outlook {
    compactsAt: number | null
    isCold: boolean
    nextCost: number | null
    warmCost: number | null
    compaction: string
    cache: string
  }
  interface Overhead {
    tokens: number
    toolSchemas: number
    instructions: number
    summaries: number
  }
  interface Preview {
    dropTurns: Array<[number, number]>
    dryRun: boolean
    keepTurns?: Array<[number, number]>
    dropWork?: Array<[number, number]>
    summaries?: Array<scalpel.SummaryEntry>
    dropItems?: Array<string>
    sweptItems?: Array<string>
    keepItems?: Array<string>
    pinTurns?: Array<[number, number]>
    turnMarks?: Record<string, string>
    owner?: string | null
    inherited?: Array<scalpel.RuleEntry>
    sweptByCeiling?: Array<string>
    sessionId: string
    key: string
    putBack: scalpel.PutBack
    turns: Array<[number, number]>
    about: scalpel.RuleEntry
    added: scalpel.RuleEntry
    removed: scalpel.RuleEntry
    pinned: Array<[number, number]>
    warnings: Array<string>
    noLongerAudited: Array<[number, number]>
    compactedTurns: Array<[number, number]>
    partlyCompactedTurns: Array<[number, number]>
    broughtBack: Array<[number, number]>
    stillOut: scalpel.RuleEntry
    prompts: Array<[number, string]>
    marks: Record<string, string>
    stillSummarized: Array<[number, number]>
    questionsKept: Array<[number, number]>
    inheritedTurns: Array<[number, number]>
    forks: Array<string>
    forkTitles: Array<string>
    tokensBefore: number
    tokensAfter: number
    coldTokens: number
    coldCost: number | null
    currency: string
    paybackRequests: number | null
    isCold: boolean
    turnsWithKeys: Array<[number, number]>
    obstacle?: base.Obstacle | null
    outcome?: scalpel.Outcome
    notices?: Array<scalpel.Notice>
    summary?: string
    summaryRequest?: string | null
    fits?: boolean
    budget?: number
    smallestTokens?: number | null
  }
  interface PreviewBudget {
    session: string
    budget: number
    keep: number
    auditOnly?: boolean
    gentle?: boolean
  }
  interface PreviewDrop {
    session: string
    from?: number | null
    to?: number | null
    also?: Array<number>
    auditOnly?: boolean
    turns?: Array<[number, number]>
    items?: Array<string>
    work?: boolean
    summary?: string | null
  }
  interface PreviewPin {
    session: string
    turns?: Array<[number, number]>
    pinned?: boolean
  }
  interface PreviewSweep {
    session: string
    to?: number | null
  }
  interface PreviewUndo {
    session: string
  }
  interface PreviewUndrop {
    session: string
    from?: number | null
    to?: number | null
    turns?: Array<[number, number]>
    items?: Array<string>
    swept?: boolean
    last?: boolean
    only?: 'summary' | 'turns' | 'work' | null
  }
  interface PutBack {
    tokens: number
    turns: Array<[number, number]>
  }
  interface RuleEntry {
    dropTurns: Array<[number, number]>
    dryRun: boolean
    keepTurns?: Array<[number, number]>
    dropWork?: Array<[number, number]>
    summaries?: Array<scalpel.SummaryEntry>
    dropItems?: Array<string>
    sweptItems?: Array<string>
    keepItems?: Array<string>
    pinTurns?: Array<[number, number]>
    turnMarks?: Record<string, string>
    owner?: string | null
    inherited?: Array<scalpel.RuleEntry>
    sweptByCeiling?: Array<string>
  }
  interface RuleList {
    version: number
    sessions: Record<string, scalpel.RuleEntry>
    unknownSessions: Array<string>
    error: base.Breakage | null
  }
  interface SavedPlan {
    version: 1
    sessionId: string
    revision: string
    seq: number
    time: number
    signature: string | null
    ancestors: Array<[string, number]>
    drop: Record<string, [number, number, number]>
    dryRun: Record<string, [number, number, number]>
    restore: Record<string, string>
    restoreForCompaction: Record<string, string>
    cuts: Record<string, Array<scalpel.Cut>>
    cutBy: scalpel.RuleEntry
    comeback: Record<string, string>
    movedFolders: Record<string, string>
    basis: scalpel.Basis
  }
  interface ShowItems {
    session: string
    limit?: number | null
  }
  interface ShowPlan {
    session: string
  }
  interface ShowRules {}
  interface ShowTurns {
    session: string
  }
  interface StandingRow {
    kind: 'instructions' | 'server' | 'skills' | 'system' | 'tools'
    name: string
    tokens: number
    calls: number
    cost: number | null
  }
  interface SummaryEntry {
    turns: Array<[number, number]>
    text: string
  }
  interface Sync {
    session: string
  }
  interface TurnRow {
    turn: number
    state: 'compacted' | 'dropped' | 'running' | 'sent'
    ending: string | null
    prompt: string
    hasAnswer: boolean
    chars: number
    tokens: number
    parts: Record<string, number>
    usage: Record<string, number> | null
    cut: 'summary' | 'work' | null
    itemsPutAway: number
    pinned: boolean
  }
}

export namespace search {
  interface Hit {
    session: string
    cwd: string | null
    turn: number
    kind: 'answer' | 'call' | 'change' | 'prompt' | 'result' | 'summary' | 'title'
    snippet: string
    marks: Array<[number, number]>
    tool: string
    time: number
    title: string
    name: string
    dropped: boolean
    subagent: boolean
    archived: boolean
  }
  interface Hits {
    hits: Array<search.Hit>
    more: boolean
    warnings: Array<string>
    partial: boolean
    pending: number
  }
  interface Search {
    query: string
    folder?: string | null
    limit?: number
    asker?: string | null
    sinceMs?: number
    untilMs?: number | null
    files?: Array<string>
  }
  interface ShowTranscript {
    session: string
    turns?: Array<[number, number]>
    asSent?: boolean
    brief?: boolean
    asker?: string | null
  }
  interface Shown {
    turn: number
    kind: 'answer' | 'call' | 'change' | 'prompt' | 'result' | 'summary' | 'title'
    text: string
    tool: string
    dropped: boolean
  }
  interface Transcript {
    sessionId: string
    cwd: string | null
    title: string
    messages: Array<search.Shown>
    warnings: Array<string>
  }
}

export namespace sessions {
  interface Locate {
    session: string
    folder: string
  }
  interface Located {
    sessionId: string
    cwd: string | null
    isHere: boolean
    workspace: string | null
    hereId: string | null
    passedOver: string | null
  }
}
