// Generated from src/api by `cargo test --lib typescript`. Do not edit.

export const ASK_SECONDS = 45;
export const HIDDEN_CHARACTERS = "[\\u{0}-\\u{1f}\\u{7f}-\\u{9f}\\u{ad}-\\u{ad}\\u{34f}-\\u{34f}\\u{61c}-\\u{61c}\\u{115f}-\\u{1160}\\u{17b4}-\\u{17b5}\\u{180b}-\\u{180f}\\u{200b}-\\u{200f}\\u{2028}-\\u{202e}\\u{2060}-\\u{206f}\\u{3164}-\\u{3164}\\u{fe00}-\\u{fe0f}\\u{feff}-\\u{feff}\\u{ffa0}-\\u{ffa0}\\u{fff0}-\\u{fff8}\\u{1bca0}-\\u{1bca3}\\u{1d173}-\\u{1d17a}\\u{e0000}-\\u{e0fff}]";

/**
 * It holds for a page, its frames, popups and service workers, and for no other page of the browser.
 */
export type Access = { storageState: StorageState, 
/**
 * The one origin that gets `headers` and `basic_auth`.
 */
origin: string, headers: Array<[string, string]>, basicAuth: BasicAuth | null, 
/**
 * Accepts a bad certificate.
 */
insecure: boolean, };

export type ActOnPage = { page: string, action: PageAction, 
/**
 * With `reveal`: the form tool to highlight.
 */
tool?: string | null, };

export type Activity = { 
/**
 * Since the call started.
 */
atMs: number, } & ({ "kind": "console", level: string, text: string, } | { "kind": "request", method: string, url: string, status: number | null, failure: string | null, durationMs: number | null, } | { "kind": "navigation", url: string, } | { "kind": "toolCame", tool: string, } | { "kind": "toolWent", tool: string, } | { "kind": "dropped", count: number, });

/**
 * What is known of the tool of a canceled call. Canceling does not stop a tool that ignores its signal.
 */
export type AfterCancel = "neverStarted" | "mayStart" | "mayBeRunning" | "returned" | "failed";

/**
 * A call that the model asked for, and what came of it.
 */
export type AgentCall = { 
/**
 * Its place in `steps`.
 */
step: number, 
/**
 * That of the `ToolCall` in the step's reply.
 */
id: string, 
/**
 * The page's name for the tool. For an unknown tool, the name that the model wrote.
 */
tool: string, 
/**
 * The model's arguments; empty if they were malformed.
 */
input: JsonValue, state: AgentCallState, 
/**
 * The row of the log, in its latest state. A call that a tools file answered has one with the id 0.
 */
call: Call | null, 
/**
 * The place in `messages` of what the model was told; none while it is `pending`.
 */
result: number | null, };

export type AgentCallState = "pending" | "settled" | "unknownTool" | "malformed" | "unmade" | "stopped";

/**
 * A change of a transcript. An `index` is that of an item to replace, or one past the last.
 */
export type AgentEvent = { "kind": "started" } | { "kind": "message", message: Message, } | { "kind": "offer", offer: Offer, } | { "kind": "step", index: number, step: AgentStep, } | { "kind": "text", text: string, } | { "kind": "retry", error: ModelError, seconds: number, } | { "kind": "call", index: number, call: AgentCall, } | { "kind": "ended", ending: Ending, };

/**
 * One request to the model.
 */
export type AgentStep = { 
/**
 * Its place in `offers`.
 */
offer: number, 
/**
 * It was sent this many of the `messages`, from the first.
 */
sent: number, 
/**
 * The place of its reply in `messages`; none until that is whole.
 */
reply: number | null, 
/**
 * The text so far of a reply that is not whole. It is never sent back.
 */
partial: string, usage: Usage, retries: number, };

export type Answer = { "kind": "allow", remember: Remember | null, input: JsonValue | null, } | { "kind": "deny", remember: Remember | null, } | { "kind": "result", output: JsonValue, } | { "kind": "error", message: string, };

/**
 * Replies with the number of other waiting calls that the answer's rule allowed or denied. Allowed calls of one page
 * start in the order in which they were made.
 */
export type AnswerAsk = { id: number, answer: Answer, };

export type AnswerEffect = { 
/**
 * How many other waiting calls its rule would allow or deny.
 */
others: number, 
/**
 * The tool rules that would still differ from its rule for the whole origin.
 */
exceptions: Array<Rule>, };

/**
 * The calls that wait for an answer, oldest first.
 */
export type Asks = Record<symbol, never>;

/**
 * Attaches to a running browser. Replies once its pages are listed; a client that leaves first ends the attempt.
 */
export type Attach = { 
/**
 * A port, an `http://` or `ws://` address or a profile folder (an absolute path); with none, it is looked for.
 */
endpoint?: string | null, };

export type BasicAuth = { username: string, password: string, };

export type Browser = { id: string, 
/**
 * Product and version, such as `Chrome/156.0.8078.159`; empty until connected.
 */
name: string, 
/**
 * Where it was attached; none for a browser that we launched.
 */
endpoint: string | null, headless: boolean, state: BrowserState, };

export type BrowserState = "awaitingConsent" | "connected" | "lost";

/**
 * One call by any caller: a row of the log. An ask is a call whose status is `asking`.
 */
export type Call = { id: number, 
/**
 * The same on every machine, so that importing a call twice adds nothing.
 */
uid: string, startedAt: string, 
/**
 * How long the tool ran, without the time spent asking; none until it settles, or if it never started.
 */
durationMs: number | null, origin: string, url: string, page: string, 
/**
 * The address of the page, if the tool is in a frame of it.
 */
pageUrl?: string | null, 
/**
 * Tells one load of the page from the next.
 */
load?: string | null, tool: string, caller: Caller, status: CallStatus, 
/**
 * What the tool was given: the edited input, if an ask edited it.
 */
input: JsonValue, 
/**
 * The true size of an input that was too large, and of which `input` is only the start, as text.
 */
inputCut?: number | null, 
/**
 * For a canceled call, what the tool returned afterwards.
 */
output: JsonValue, error: CallError | null, navigated: boolean, 
/**
 * `output` is the structured data of the page that the call led to, and not a value of the tool.
 */
nextPageData?: boolean, 
/**
 * The call was never answered. It counts as `ok` only because it seems to have made its page navigate.
 */
inferred?: boolean, afterCancel?: AfterCancel | null, 
/**
 * A form has been filled in and waits for a person to submit it.
 */
awaitsPerson: boolean, 
/**
 * Where the input breaks the schema.
 */
inputProblems: Array<Problem>, 
/**
 * Where the output breaks `outputSchema`.
 */
outputProblems: Array<Problem>, 
/**
 * How the browser changed what the tool returned, as a sentence.
 */
conversion: string | null, cut: Cut | null, decision: Decision | null, 
/**
 * What happened in the page meanwhile: concurrent, not necessarily caused by the call.
 */
activity: Array<Activity>, replayOf: number | null, imported: boolean, 
/**
 * The tool as it was defined then. Left out of replies to an MCP server.
 */
definition: Definition | null, 
/**
 * The tool marks its results as untrusted content.
 */
untrusted: boolean, 
/**
 * While it is `asking`: when it will be denied. It is not stored.
 */
answerBy?: string | null, 
/**
 * Its outcome in words. Only the window is sent these, and they are not stored.
 */
notes?: Array<Note>, };

/**
 * Why a call settled as anything but `ok`.
 */
export type CallError = { message: string, stack: string | null, };

export type CallRow = { id: number, startedAt: string, durationMs: number | null, origin: string, tool: string, caller: Caller, status: CallStatus, inputPreview: string, 
/**
 * The start of the output, or of the error's message.
 */
resultPreview: string, brokeSchema: boolean, navigated: boolean, awaitsPerson: boolean, imported: boolean, edited: boolean, madeUp: boolean, inferred: boolean, };

export type CallStatus = "asking" | "running" | "ok" | "error" | "invalid" | "denied" | "canceled" | "lost";

export type Caller = { kind: CallerKind, name: string | null, };

export type CallerKind = "user" | "agent" | "other";

export type Cancel = { id: number, };

export type CaseId = { 
/**
 * Its file, relative to the project's folder.
 */
suite: string, 
/**
 * Its place in that file, from 0.
 */
index: number, };

export type CaseOutline = { id: CaseId, name: string, 
/**
 * The tools that it calls, in order.
 */
tools: Array<string>, hasMessages: boolean, };

export type CaseReport = { 
/**
 * Its place among all the cases, selected or not, from 0.
 */
index: number, name: string, 
/**
 * Where it starts.
 */
url: string, status: CaseStatus, durationMs: number, 
/**
 * The calls that were tried, in order. A failure ends its case.
 */
steps: Array<StepReport>, 
/**
 * What failed it apart from its calls: a page that did not open, or the page's uncaught errors.
 */
failure: string | null, 
/**
 * What we stopped waiting for while its page loaded.
 */
gaveUp: string | null, };

export type CaseStatus = "passed" | "failed" | "skipped";

export type Cause = { kind: CauseKind, severity: Severity, 
/**
 * The tool concerned, where there is one.
 */
tool: string | null, message: string, fix: string, source: SourceLine | null, };

export type CauseKind = "notResponding" | "openDialog" | "unreachable" | "badCertificate" | "httpError" | "awaitingResponse" | "scriptError" | "originTrial" | "featureOff" | "browserTooOld" | "insecureContext" | "permissionsPolicy" | "notOriginKeyed" | "droppedApi" | "rejectedRegistration" | "faultyForm" | "controlledField" | "misplacedSchema" | "overLimit" | "attachedLate" | "nothingRegistered";

export type Change = "came" | "changed" | "went";

export type CheckCase = { id: CaseId, 
/**
 * Known for a case that failed.
 */
location: Location | null, 
/**
 * Its place among all the cases, selected or not, from 0.
 */
index: number, name: string, 
/**
 * Where it starts.
 */
url: string, status: CaseStatus, durationMs: number, 
/**
 * The calls that were tried, in order. A failure ends its case.
 */
steps: Array<StepReport>, 
/**
 * What failed it apart from its calls: a page that did not open, or the page's uncaught errors.
 */
failure: string | null, 
/**
 * What we stopped waiting for while its page loaded.
 */
gaveUp: string | null, };

export type CheckChange = { 
/**
 * It fails the check: it is breaking, and this run did not update the snapshot.
 */
fails: boolean, location: Location | null, tool: string, 
/**
 * A call that worked before may fail now.
 */
breaking: boolean, 
/**
 * Such as `input.address.zip` or `output.items[]`; empty for the whole tool.
 */
place: string, message: string, };

/**
 * The progress of a check. Routes end in the order written, and so do cases.
 */
export type CheckEvent = { "kind": "serverStarting", command: string, } | { "kind": "serverReused", url: string, } | { "kind": "routeStarted", name: string, } | { "kind": "routeEnded", route: RouteReport, } | { "kind": "caseStarted", id: CaseId, } | { "kind": "stepSettled", id: CaseId, step: StepReport, } | { "kind": "caseEnded", case: CheckCase, } | { "kind": "evalsStarting", 
/**
 * A sentence that says where the replies come from.
 */
source: string, } | { "kind": "eval", event: EvalEvent, };

export type CheckFinding = { 
/**
 * It fails the check: it is an error, or a warning in a strict project.
 */
fails: boolean, 
/**
 * The names of the routes that have it.
 */
routes: Array<string>, location: Location | null, 
/**
 * A stable id, such as `undescribed-parameter`.
 */
rule: string, severity: Severity, 
/**
 * None for a finding about a whole page.
 */
tool: string | null, origin: string | null, page: string | null, frame: string | null, 
/**
 * Where in the definition, as a JSON Pointer.
 */
place: string, message: string, fix: string, };

/**
 * Checks input as it is being typed.
 */
export type CheckInput = { schema: JsonValue, text: string, };

/**
 * The outcome of doctor, lint, contract and suites over a project's routes.
 */
export type CheckReport = { passed: boolean, url: string, durationMs: number, 
/**
 * What kept the check from running to its end, such as a server that never came up.
 */
error: string | null, routes: Array<RouteReport>, 
/**
 * The doctor's and lint's, the gravest first.
 */
findings: Array<CheckFinding>, 
/**
 * None for a project that has none, and for a run that did not get that far.
 */
snapshot: SnapshotReport | null, 
/**
 * Since the snapshot, the breaking ones first.
 */
changes: Array<CheckChange>, cases: Array<CheckCase>, 
/**
 * None for a project that asks for none, and for a run that selected none or did not get that far.
 */
evals: EvalReport | null, 
/**
 * The names of the routes' tools that no case of this run has called.
 */
untested: Array<string>, };

export type Choice = { value: JsonValue, title: string | null, };

/**
 * Makes an isolated page as good as new, for another `Open`. Where that is in doubt, it closes it and replies false.
 */
export type ClearPage = { page: string, };

export type ClientKind = "window" | "cli" | "approver" | "mcp" | "scratch";

/**
 * Compares two logged calls, such as a replay and its original.
 */
export type Compare = { old: number, new: number, };

export type ComparedCase = { name: string, old: PassRate, new: PassRate, 
/**
 * `better`, `worse` or `noise`, for this case alone.
 */
verdict: EvalVerdict, };

/**
 * Line differences; a list is empty where nothing changed.
 */
export type Comparison = { input: Array<DiffLine>, result: Array<DiffLine>, definition: Array<DiffLine>, };

/**
 * Completes the last term of a filter.
 */
export type Complete = { filter: string, };

export type Completion = { label: string, hint: string, 
/**
 * The whole filter, once this completion is taken.
 */
filter: string, };

export type Confusion = { 
/**
 * How many runs made that choice.
 */
runs: number, expected: string | null, called: string | null, };

export type ContentPart = { "kind": "text", text: string, } | { "kind": "image", url: string, } | { "kind": "json", value: JsonValue, };

export type ContractChange = { tool: string, 
/**
 * A call that worked before may fail now.
 */
breaking: boolean, 
/**
 * Such as `input.address.zip` or `output.items[]`; empty for the whole tool.
 */
place: string, message: string, };

export type Conversation = { 
/**
 * A stored one never reads as running: in mid-turn it is stored as if it had been stopped there.
 */
transcript: Transcript, id: string, 
/**
 * How many times it has been saved.
 */
revision: number, 
/**
 * The start of its first prompt.
 */
title: string, 
/**
 * The page of its last turn, as it was when it was chosen.
 */
page: ConversationPage, 
/**
 * The model of its last turn.
 */
model: ModelChoice, updatedAt: string, };

export type ConversationPage = { id: string, url: string, title: string, origin: string, };

export type ConversationSummary = { id: string, 
/**
 * How many times it has been saved.
 */
revision: number, 
/**
 * The start of its first prompt.
 */
title: string, 
/**
 * The page of its last turn, as it was when it was chosen.
 */
page: ConversationPage, 
/**
 * The model of its last turn.
 */
model: ModelChoice, updatedAt: string, };

/**
 * The stored conversations, latest first. The `calls` revision grows when they change.
 */
export type Conversations = Record<symbol, never>;

/**
 * It has either a `url`, or a `domain` and a `path`.
 */
export type Cookie = { name: string, value: string, url?: string, 
/**
 * With a dot in front, it includes the subdomains.
 */
domain?: string, path?: string, 
/**
 * In seconds since 1970, or -1 for as long as the browser runs.
 */
expires?: number, httpOnly: boolean, secure: boolean, sameSite?: SameSite, 
/**
 * The top-level site of a partitioned cookie.
 */
partitionKey?: string, _crHasCrossSiteAncestor?: boolean, };

export type Count = { filter: string, 
/**
 * Stops counting here, which keeps the cost flat on a large log.
 */
atMost?: number | null, };

/**
 * The output (and, past the rate limit, the input) was replaced by the start of its JSON text.
 */
export type Cut = { reason: CutReason, 
/**
 * The true size of what was cut.
 */
bytes: number, };

export type CutReason = "size" | "rate";

/**
 * How a rule or an ask dealt with a call.
 */
export type Decision = { verdict: Verdict, waitedMs: number | null, 
/**
 * What the caller sent, if the user edited it.
 */
originalInput: JsonValue | null, };

/**
 * What a tool says about itself. All of it is the page's untrusted words.
 */
export type Definition = { name: string, title: string | null, description: string, 
/**
 * An object or null.
 */
inputSchema: JsonValue, 
/**
 * An object or null.
 */
outputSchema: JsonValue, 
/**
 * Named as the page names them (`readOnlyHint`), misspelt ones included where they were seen.
 * A form that submits itself has `autosubmit`.
 */
annotations: { [key in string]: JsonValue }, kind: ToolKind, 
/**
 * The fields of a form that the page marks as secret, by `type` or `autocomplete`. Its schema does not say.
 */
secretFields?: Array<string>, };

/**
 * Removes a conversation from the disk. Its calls stay in the log.
 */
export type DeleteConversation = { 
/**
 * An id or its first characters.
 */
id: string, };

/**
 * Opens the built-in demo site.
 */
export type Demo = { headless?: boolean | null, };

/**
 * Denies every waiting ask, and replies with their number.
 */
export type DenyAll = Record<symbol, never>;

/**
 * Where a model's requests go, and with which key.
 */
export type Destination = { address: string, 
/**
 * The prompts stay on this machine.
 */
local: boolean, 
/**
 * A local Ollama passes the prompts for this model on to its cloud.
 */
relayed: boolean, 
/**
 * The address is on another machine, and is not `https`.
 */
unencrypted: boolean, key: KeySource | null, 
/**
 * Why no request can be made, such as a missing key.
 */
problem: string | null, };

/**
 * Lets go of one browser, or of all, and lists them. Only a browser that we launched is closed.
 */
export type Detach = { browser?: string | null, };

export type Diagnosis = { page: string, frame: string, url: string, origin: string, support: Support, toolCount: number, 
/**
 * Empty for a healthy frame.
 */
causes: Array<Cause>, 
/**
 * None for a frame that has no tools.
 */
stockChrome: StockChrome | null, };

/**
 * Its texts are the page's untrusted words.
 */
export type Dialog = { 
/**
 * `alert`, `confirm`, `prompt` or `beforeunload`.
 */
kind: string, message: string, 
/**
 * Only for a prompt.
 */
defaultText: string | null, };

export type DiffLine = { side: DiffSide, text: string, };

export type DiffSide = "both" | "old" | "new" | "gap";

/**
 * Looks in the usual profile folders for browsers to attach to.
 */
export type Discover = Record<symbol, never>;

/**
 * Asks each frame why tools may be missing.
 */
export type Doctor = { scope: Scope, };

export type DraftKind = "direct" | "near-miss" | "no-tool";

export type DraftedCase = { name: string, kind: DraftKind, 
/**
 * The tool that it expects.
 */
tool: string | null, };

export type Ending = { "kind": "answered" } | { "kind": "stepLimit" } | { "kind": "stopped" } | { "kind": "modelFailed", error: ModelError, } | { "kind": "failed", error: Error, };

/**
 * The client's variables that choose a browser and a display. The service cannot use its own: it inherited them from
 * whichever client started it, and MCP hosts remove most variables.
 */
export type Environment = { [key in string]: string };

/**
 * A failure as a person reads it: the message names the cause and the way out.
 */
export type Error = { code: ErrorCode, message: string, };

export type ErrorCode = "failed" | "badInput" | "denied" | "notFound" | "refused" | "disconnected";

export type EvalCall = { 
/**
 * For a tool that does not exist, the name that the model wrote.
 */
tool: string, input: JsonValue, output: JsonValue, 
/**
 * Why it gave no output.
 */
error: string | null, };

export type EvalCase = { 
/**
 * Its place among all the cases, selected or not, from 0.
 */
index: number, name: string, 
/**
 * The user's last message.
 */
prompt: string, 
/**
 * Those of `expectedCall`, `forbidden` and `then` that it has, as they are written.
 */
expected: JsonValue, 
/**
 * Known in a check, for a case that failed.
 */
location: Location | null, 
/**
 * Why it has no runs, as a sentence.
 */
skipped: string | null, 
/**
 * The finished ones, by their `index`.
 */
runs: Array<EvalRun>, passedRuns: number, 
/**
 * The runs that passed or failed: all but the providers' errors.
 */
scoredRuns: number, 
/**
 * From 0 to 1; none with no scored run.
 */
passRate: number | null, 
/**
 * Wilson's, at 95%.
 */
interval: [number, number] | null, };

export type EvalCause = "wrongTool" | "wrongArgument" | "extraCall" | "noCall" | "toolAbsent" | "toolFailed" | "forbiddenTool" | "endState" | "stepLimit" | "providerError";

/**
 * Two evals side by side, on the cases that both have scored.
 */
export type EvalComparison = { old: PassRate, new: PassRate, verdict: EvalVerdict, 
/**
 * The p-value for "these cases pass equally often on both sides".
 */
pRuns: number, 
/**
 * The p-value for "another case is as likely to favour either side".
 */
pCases: number, 
/**
 * The verdict in words.
 */
summary: string, 
/**
 * In the order of the new eval.
 */
cases: Array<ComparedCase>, 
/**
 * The names of the cases that only one side has scored, or that were changed in between.
 */
unmatched: Array<string>, };

/**
 * The progress of an eval. Runs end in any order.
 */
export type EvalEvent = { "kind": "started", report: EvalReport, } | { "kind": "runEnded", case: number, run: EvalRun, score: Score, done: number, total: number, } | { "kind": "caseEnded", case: EvalCase, };

export type EvalReport = { 
/**
 * It ran to its end, each case that is not skipped has a scored run, and the pass rate reaches `minPass`.
 */
passed: boolean, 
/**
 * `PROVIDER:NAME`.
 */
model: string, 
/**
 * The app's address; none for a tools file.
 */
url: string | null, runsPerCase: number, 
/**
 * From 0 to 1.
 */
minPass: number, 
/**
 * The runs that ended in a provider's error. They are in no rate.
 */
providerErrors: number, 
/**
 * The requests that failed and were made again.
 */
retries: number, usage: Usage, durationMs: number, 
/**
 * What ended it early, such as a wrong key or Ctrl-C.
 */
error: string | null, 
/**
 * What may make it misleading, such as a forbidden tool that no run was offered.
 */
warnings: Array<string>, 
/**
 * The selected ones, in the order written.
 */
cases: Array<EvalCase>, 
/**
 * The most frequent first, right choices included.
 */
confusion: Array<Confusion>, 
/**
 * Those that were offered in any run, the most costly first.
 */
tools: Array<EvalTool>, passedRuns: number, 
/**
 * The runs that passed or failed: all but the providers' errors.
 */
scoredRuns: number, 
/**
 * From 0 to 1; none with no scored run.
 */
passRate: number | null, 
/**
 * Wilson's, at 95%.
 */
interval: [number, number] | null, };

export type EvalRun = { 
/**
 * Its place among the runs of its case, from 0.
 */
index: number, passed: boolean, 
/**
 * None if it passed.
 */
cause: EvalCause | null, 
/**
 * What was expected and what came, in a sentence or a few.
 */
reason: string | null, 
/**
 * Set with the cause `providerError`.
 */
error: ModelError | null, calls: Array<EvalCall>, 
/**
 * All that the model said.
 */
text: string, 
/**
 * The cells of the confusion that it is in. In a run that failed, the last is where it did.
 */
choices: Array<ToolChoice>, 
/**
 * The calls of `then` that were tried. A failure ends them.
 */
checks: Array<StepReport>, durationMs: number, transcript: Transcript, };

/**
 * A tool as the page defines it, with no override.
 */
export type EvalTool = { name: string, description: string, inputSchema: JsonValue, 
/**
 * An estimate of what it adds to each request, with its override.
 */
tokens: number, };

/**
 * How the new side does against the old.
 */
export type EvalVerdict = "better" | "worse" | "mixed" | "noise";

/**
 * Makes input that satisfies a schema.
 */
export type Example = { schema: JsonValue, };

/**
 * Writes the calls that match to a file, which is replaced only once the report is whole.
 */
export type Export = { filter: string, 
/**
 * Only these calls.
 */
ids?: Array<number> | null, format: ReportFormat, 
/**
 * An absolute path.
 */
path: string, keepSecrets?: boolean | null, 
/**
 * Only for the format `evals`.
 */
suite?: SuiteOptions | null, };

/**
 * Adds a conversation to a suite, which is made if there is none. Secrets are left out.
 */
export type ExportConversation = { 
/**
 * An id or its first characters.
 */
id: string, 
/**
 * An absolute path.
 */
path: string, 
/**
 * By default the prompt.
 */
name?: string | null, };

export type Exported = { calls: number, redactions: number, 
/**
 * The calls that were left out, as their stored records cannot be read.
 */
damaged?: Array<number>, 
/**
 * For a suite: the address that those of its cases are relative to.
 */
url?: string | null, 
/**
 * For a suite: what it leaves out and what it needs, a sentence each.
 */
notes?: Array<string>, };

/**
 * Gives an ask its full time again, as someone is working on the answer.
 */
export type ExtendAsk = { id: number, };

/**
 * Looks at a page for the signs of a login.
 */
export type FindLoginSigns = { page: string, };

export type Finding = { 
/**
 * A stable id, such as `undescribed-parameter`.
 */
rule: string, severity: Severity, 
/**
 * None for a finding about a whole page.
 */
tool: string | null, origin: string | null, page: string | null, frame: string | null, 
/**
 * Where in the definition, as a JSON Pointer.
 */
place: string, message: string, fix: string, };

/**
 * Never replies. Its updates are ranges of ids: first of all calls that have settled, then of each that settles.
 * They are in the log by then. An id may also belong to no call.
 */
export type FollowSettled = Record<symbol, never>;

/**
 * Deletes exactly the calls that a plan counted, and replies with their number.
 */
export type Forget = { plan: string, };

export type ForgetPlan = { id: string, calls: number, 
/**
 * The conversations that hold one of the calls. They go too, as a model may have repeated the result anywhere.
 */
conversations: number, 
/**
 * Every term of the filter is negated, so it matches nearly the whole log.
 */
onlyExcludes: boolean, };

/**
 * A profile folder whose `DevToolsActivePort` file names a debugging port.
 */
export type FoundBrowser = { name: string, 
/**
 * The profile folder, which `attach` takes as its endpoint.
 */
profile: string, 
/**
 * Nothing listens on the port: the file was left by a browser that has gone.
 */
stale: boolean, };

export type Frame = { id: string, parent: string | null, url: string, 
/**
 * The effective origin: inherited by `srcdoc`, `null` when opaque, the URL of a `file:` page.
 */
origin: string, support: Support, 
/**
 * The origin-wide rule in force here, which for an opaque frame may be its parent's.
 */
rule: Policy | null, 
/**
 * The tools that came, changed and went in this document, oldest first; only the latest are kept.
 */
history: Array<ToolChange>, };

/**
 * We stopped waiting for a page that may not have all its tools yet.
 */
export type GaveUp = { message: string, 
/**
 * Those of `wait_for` that never came.
 */
missingTools: Array<string>, };

/**
 * Comes before the first request, and after each.
 */
export type GenerateEvent = { 
/**
 * Of the requests, as is `total`.
 */
done: number, total: number, 
/**
 * The cases that are in the file by now.
 */
added: number, };

export type GenerateReport = { 
/**
 * The cases that were added to the file.
 */
cases: Array<DraftedCase>, 
/**
 * A sentence for each draft or answer that was dropped, with the reason.
 */
dropped: Array<string>, 
/**
 * The provider's error that ended it early. What was drafted before it is in the file.
 */
error: string | null, 
/**
 * The outcome in words.
 */
summary: string, usage: Usage, };

export type GetConversation = { 
/**
 * An id or its first characters.
 */
id: string, };

/**
 * Lists a page's first uncaught errors and unhandled rejections, in all its loads, once it has run the tasks that are due.
 */
export type GetPageErrors = { page: string, };

/**
 * Ways to repeat a logged call elsewhere.
 */
export type GetSnippets = { id: number, };

export type GetStatus = Record<symbol, never>;

/**
 * Says who a client is; it is the first request on a connection.
 */
export type Hello = { version: string, kind: ClientKind, environment: Environment, };

/**
 * Adds the calls of a JSON or JSON Lines report to the log: all of them, or none.
 */
export type Import = { 
/**
 * An absolute path.
 */
path: string, };

export type Imported = { added: number, alreadyPresent: number, };

export type ImproveEvent = { stage: ImproveStage, 
/**
 * Of this stage's runs, as is `total`.
 */
done: number, total: number, };

export type ImproveOutcome = "better" | "notBetter" | "nothingToImprove" | "tooFewFailures" | "noProposal" | "failed";

export type ImproveReport = { outcome: ImproveOutcome, 
/**
 * The outcome in words, with what to do next.
 */
summary: string, 
/**
 * The names of the cases whose failures the proposal saw.
 */
shown: Array<string>, 
/**
 * The names of the cases that it never saw, on which it is measured.
 */
heldOut: Array<string>, 
/**
 * Old against new, on the held-out cases.
 */
comparison: EvalComparison | null, 
/**
 * Empty unless the outcome is `better`.
 */
changes: Array<WordChange>, 
/**
 * The changes as a diff to paste. None unless the outcome is `better`, as is `overrides`.
 */
diff: string | null, overrides: Overrides | null, 
/**
 * What was wrong with the model's proposals.
 */
notes: Array<string>, usage: Usage, };

/**
 * In their order.
 */
export type ImproveStage = "findingFailures" | "proposing" | "measuringOld" | "measuringNew";

export type InputCheck = { 
/**
 * The text is not a JSON object, so it cannot be sent.
 */
syntax: SyntaxError | null, problems: Array<Problem>, 
/**
 * What the page would not receive as typed, such as an integer that JavaScript rounds.
 */
warnings: Array<Problem>, 
/**
 * Why the schema cannot be used to check anything.
 */
schemaFault: string | null, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KeySource = { "kind": "variable", name: string, } | { "kind": "store" };

export type LeftOutTool = { tool: string, 
/**
 * A sentence.
 */
reason: string, };

/**
 * Lints the open pages' tools, and their traffic in the log.
 */
export type Lint = { scope: Scope, 
/**
 * What to switch off: `rule`, or `rule:tool` for one tool.
 */
skip: Array<string>, };

/**
 * A model server that is running on this machine.
 */
export type LocalServer = { 
/**
 * Ollama or llama.cpp.
 */
name: string, address: string, models: Array<ModelChoice>, };

export type Location = { 
/**
 * Relative to the project's folder, with forward slashes.
 */
file: string, 
/**
 * Counted from 1.
 */
line: number, };

/**
 * Whole calls.
 */
export type Log = { filter: string, before?: number | null, after?: number | null, limit: number, };

export type LogHealth = { path: string, bytes: number, calls: number, 
/**
 * How many calls could not be written since the service started.
 */
unrecorded: number, 
/**
 * How many of those are still in memory, to be written when that is possible.
 */
waiting: number, 
/**
 * Why the log cannot be used, and the way out.
 */
fault: string | null, };

/**
 * Only what a person can see counts.
 */
export type LoginSigns = { 
/**
 * A field for a password, a passkey or a one-time code.
 */
field: boolean, 
/**
 * A link or button that says "Sign in".
 */
button: boolean, };

export type Message = { "role": "user", text: string, } | { "role": "assistant", text: string, calls: Array<ToolCall>, thoughts: Array<Thought>, } | { "role": "tool", callId: string, name: string, text: string, };

/**
 * A model and its server. It holds no key, and prints as `PROVIDER:NAME`.
 */
export type ModelChoice = { provider: Provider, name: string, 
/**
 * None for the provider's own server.
 */
baseUrl: string | null, };

/**
 * Why a model gave no whole reply. It is never a tool's failure.
 */
export type ModelError = { kind: ModelErrorKind, 
/**
 * Names the cause and the way out. It quotes the server, so it is untrusted text, but holds no key.
 */
message: string, 
/**
 * The requests that failed before this one.
 */
retries: number, };

export type ModelErrorKind = "key" | "quota" | "unreachable" | "wrongServer" | "unknownModel" | "noTools" | "rateLimit" | "server" | "stalled" | "cutShort" | "context" | "tooLong" | "blocked" | "rejected" | "stale";

/**
 * A sentence about a call.
 */
export type Note = { text: string, 
/**
 * None for a plain fact that needs no attention.
 */
severity: Severity | null, };

/**
 * What a request holds besides the messages.
 */
export type Offer = { 
/**
 * `PROVIDER:NAME`.
 */
model: string, system: string, tools: Array<OfferedTool>, 
/**
 * The tools that the provider would refuse. Those that a rule denies are in neither list.
 */
leftOut: Array<LeftOutTool>, };

export type OfferedTool = { 
/**
 * The page's name for it.
 */
tool: string, spec: ToolSpec, };

/**
 * Opens a page in our own browser, launched if need be. Replies once the page's tools have settled.
 */
export type Open = { 
/**
 * A URL, an absolute file path, or a host such as `localhost:3000`.
 */
url: string, headless?: boolean | null, debugPort?: number | null, 
/**
 * For our own browser, when it is launched.
 */
browserArgs?: Array<string> | null, 
/**
 * An attached browser to use in place of our own. The page is then isolated.
 */
browser?: string | null, 
/**
 * A page of an earlier `Open` to load it in.
 */
page?: string | null, 
/**
 * Makes the page isolated. In a `page` that was cleared, it restores the session.
 */
access?: Access | null, 
/**
 * Gives the page cookies and storage of its own, which go when it is closed.
 */
isolated?: boolean | null, 
/**
 * Tools that must be there before the page counts as settled.
 */
waitFor?: Array<string> | null, 
/**
 * By default 30 s, and at most 8 s from when its HTML is parsed.
 */
timeoutMs?: number | null, };

export type OriginStorage = { origin: string, localStorage: Array<StorageItem>, 
/**
 * This and `opfs` are read by the script that restores them.
 */
indexedDB?: Array<JsonValue>, opfs?: Array<JsonValue>, };

/**
 * A schema with its references followed, its `allOf`s merged and its unions taken apart.
 */
export type Outline = { 
/**
 * The variants that a value may take at each place. They refer to other places by index, as schemas can recurse.
 */
places: Array<Array<Variant>>, 
/**
 * The place of the whole value.
 */
root: number, 
/**
 * The place of a value of which the schema says nothing.
 */
anything: number, };

/**
 * What a model is shown in place of the page's words, by the page's name for each tool.
 */
export type Overrides = { [key in string]: ToolOverride };

export type Page = { id: string, browser: string, url: string, title: string, origin: string, state: PageState, toolCount: number, 
/**
 * The main frame first.
 */
frames: Array<Frame>, 
/**
 * The page can do nothing until it is answered.
 */
dialog: Dialog | null, 
/**
 * Only in the replies to `Open` and `Settle`.
 */
gaveUp: GaveUp | null, };

export type PageAction = "reveal" | "reload" | { "answerDialog": { accept: boolean, text: string | null, } } | "close";

export type PageError = { message: string, source: SourceLine | null, };

export type PageState = "loading" | "ready" | "notResponding" | "crashed";

export type Pages = Record<symbol, never>;

export type PassRate = { passed: number, 
/**
 * Without those that a provider's error ended.
 */
runs: number, 
/**
 * From 0 to 1. For several cases, the mean of their rates.
 */
passRate: number, interval: [number, number], };

/**
 * Finds the settled calls that match, and deletes nothing yet.
 */
export type PlanForget = { filter: string, };

/**
 * Ordered from the loosest to the strictest.
 */
export type Policy = "allow" | "ask" | "deny";

/**
 * Says what an answer would do besides answering its ask, and changes nothing.
 */
export type PreviewAnswer = { id: number, answer: Answer, };

/**
 * One way in which a value breaks a schema.
 */
export type Problem = { 
/**
 * A JSON Pointer into the value; empty for the whole of it.
 */
path: string, message: string, };

/**
 * What a project holds, read from its files alone.
 */
export type ProjectOutline = { 
/**
 * The project file's absolute path.
 */
file: string, url: string, 
/**
 * The shell command that a run starts, unless the server is running already.
 */
serverCommand: string | null, 
/**
 * These can run programs too, so show them with the command.
 */
browserArgs: Array<string>, 
/**
 * With their names and addresses alone.
 */
routes: Array<RouteReport>, 
/**
 * From the snapshot; none if that has not been written yet.
 */
tools: Array<Definition>, cases: Array<CaseOutline>, 
/**
 * A check runs evals too.
 */
hasEvals: boolean, 
/**
 * A run sends the page's words to this model. None if the project has no evals, or replays them.
 */
model: ModelChoice | null, };

/**
 * One request to a model.
 */
export type Prompt = { 
/**
 * Not sent if it is empty.
 */
system: string, messages: Array<Message>, tools: Array<ToolSpec>, };

export type Property = { name: string, place: number, required: boolean, };

/**
 * A protocol, and by default its maker's server.
 */
export type Provider = "openai" | "anthropic" | "gemini" | "ollama";

/**
 * Releases the browsers that only this window opened or attached, unless an agent is connected.
 *
 * Replies with the open origins that would lose their Deny or Ask; if there are any and `confirmed` is not set,
 * nothing is released.
 */
export type Quit = { confirmed?: boolean | null, };

/**
 * A call's result as the parts to draw, if it is made of MCP content blocks. The list is empty otherwise.
 */
export type ReadContent = { id: number, };

/**
 * Reads a schema for drawing a form or a list of parameters.
 */
export type ReadSchema = { schema: JsonValue, };

/**
 * Reads the cookies and storage of some origins from the pages that are open. It changes nothing in them.
 */
export type ReadSession = { 
/**
 * One of them must have an open page.
 */
origins: Array<string>, 
/**
 * In place of the newest page of each origin.
 */
page: string | null, };

/**
 * What an answer becomes a rule for. An opaque origin (`null`) can have none.
 */
export type Remember = "tool" | "origin";

/**
 * Runs a logged call again by hand, on its origin's current page, as a new row. Replies as `run` does.
 */
export type Replay = { id: number, 
/**
 * In place of the logged input.
 */
input?: JsonValue | null, page?: string | null, timeoutMs?: number | null, skipValidation?: boolean | null, force?: boolean | null, };

/**
 * The reply to each request, for TypeScript.
 */
export type Replies = { Hello: null, GetStatus: Status, Watch: Revisions, Stop: Stopped, Quit: Array<string>, Open: Page, Settle: Page, ClearPage: boolean, FindLoginSigns: LoginSigns, ReadSession: Session, Demo: Page, Attach: Browser, Detach: Array<Browser>, Discover: Array<FoundBrowser>, Pages: Array<Page>, ActOnPage: null, GetPageErrors: Array<PageError>, Tools: Array<Tool>, Doctor: Array<Diagnosis>, Lint: Array<Finding>, Writes: Array<Write>, CheckInput: InputCheck, Example: JsonValue, ReadSchema: Outline, Run: Call, Cancel: null, Replay: Call, FollowSettled: null, Rules: Array<Rule>, SetRule: Array<Rule>, Asks: Array<Call>, ExtendAsk: null, PreviewAnswer: AnswerEffect, AnswerAsk: number, DenyAll: number, Log: Array<Call>, Rows: Array<CallRow>, Show: Call, Count: number, PlanForget: ForgetPlan, Forget: number, Stats: Array<ToolStats>, Complete: Array<Completion>, Compare: Comparison, ReadContent: Array<ContentPart>, GetSnippets: Snippets, SavedInputs: Array<SavedInput>, SaveInput: null, Export: Exported, Import: Imported, Conversations: Array<ConversationSummary>, GetConversation: Conversation, SaveConversation: null, DeleteConversation: null, ExportConversation: Exported, };

export type ReportFormat = "html" | "md" | "json" | "jsonl" | "csv" | "evals";

export type Request = { "Hello": Hello } | { "GetStatus": GetStatus } | { "Watch": Watch } | { "Stop": Stop } | { "Quit": Quit } | { "Open": Open } | { "Settle": Settle } | { "ClearPage": ClearPage } | { "FindLoginSigns": FindLoginSigns } | { "ReadSession": ReadSession } | { "Demo": Demo } | { "Attach": Attach } | { "Detach": Detach } | { "Discover": Discover } | { "Pages": Pages } | { "ActOnPage": ActOnPage } | { "GetPageErrors": GetPageErrors } | { "Tools": Tools } | { "Doctor": Doctor } | { "Lint": Lint } | { "Writes": Writes } | { "CheckInput": CheckInput } | { "Example": Example } | { "ReadSchema": ReadSchema } | { "Run": Run } | { "Cancel": Cancel } | { "Replay": Replay } | { "FollowSettled": FollowSettled } | { "Rules": Rules } | { "SetRule": SetRule } | { "Asks": Asks } | { "ExtendAsk": ExtendAsk } | { "PreviewAnswer": PreviewAnswer } | { "AnswerAsk": AnswerAsk } | { "DenyAll": DenyAll } | { "Log": Log } | { "Rows": Rows } | { "Show": Show } | { "Count": Count } | { "PlanForget": PlanForget } | { "Forget": Forget } | { "Stats": Stats } | { "Complete": Complete } | { "Compare": Compare } | { "ReadContent": ReadContent } | { "GetSnippets": GetSnippets } | { "SavedInputs": SavedInputs } | { "SaveInput": SaveInput } | { "Export": Export } | { "Import": Import } | { "Conversations": Conversations } | { "GetConversation": GetConversation } | { "SaveConversation": SaveConversation } | { "DeleteConversation": DeleteConversation } | { "ExportConversation": ExportConversation };

/**
 * What `improve` or `generate` will cost, known before the first request.
 */
export type RequestPlan = { 
/**
 * The most that it makes, apart from retries after a provider's error.
 */
requests: number, 
/**
 * The most that it makes if every request uses all its retries.
 */
requestsWithRetries: number, 
/**
 * The plan in words.
 */
summary: string, };

/**
 * Counters that grow when something changes; a client refetches what moved.
 */
export type Revisions = { 
/**
 * Browsers, pages and tools.
 */
pages: number, calls: number, asks: number, rules: number, clients: number, };

export type RouteReport = { 
/**
 * Its address without the app's origin, such as `/orders`.
 */
name: string, url: string, 
/**
 * Their names, sorted.
 */
tools: Array<string>, 
/**
 * Why it could not be checked, such as a redirect to a login.
 */
failure: string | null, 
/**
 * What we stopped waiting for while it loaded.
 */
gaveUp: string | null, durationMs: number, 
/**
 * Where the project file names it.
 */
location: Location | null, };

/**
 * Previews of calls, for lists.
 */
export type Rows = { filter: string, before?: number | null, after?: number | null, limit: number, };

export type Rule = { origin: string, 
/**
 * Makes it an exception for the tools that match: a name, or names with `*` and commas.
 */
tool: string | null, policy: Policy, };

export type Rules = Record<symbol, never>;

/**
 * Runs a tool and replies when the call has settled. Withdrawing the request cancels the call.
 * Its updates are the states of a call that does not settle at once.
 *
 * A call that was refused (`invalid`, `denied`) is a reply like any other. Errors are for calls that never became
 * a row: no such tool, an ambiguous name, input that is too large or not an object.
 */
export type Run = { tool: string, scope: Scope, input: JsonValue, 
/**
 * By default 30 s, and none for a form that waits for a person. Time spent asking does not count.
 */
timeoutMs?: number | null, skipValidation?: boolean | null, 
/**
 * Runs by hand in spite of Deny.
 */
force?: boolean | null, 
/**
 * The call is canceled if its tool has not started by then, time spent asking included.
 */
startWithinMs?: number | null, 
/**
 * Keeps a call by hand out of the log. An agent's is always logged.
 */
unlogged?: boolean | null, };

export type SameSite = "Strict" | "Lax" | "None";

/**
 * Stores the next revision of a conversation. It fails if the stored one has been deleted or changed since.
 */
export type SaveConversation = { conversation: Conversation, };

/**
 * Saves an input under a name, or with no input deletes it.
 */
export type SaveInput = { origin: string, tool: string, name: string, input?: JsonValue | null, };

export type SavedInput = { name: string, input: JsonValue, };

export type SavedInputs = { origin: string, tool: string, };

/**
 * Narrows an operation to some frames; what is left out matches all.
 */
export type Scope = { 
/**
 * As a person types it: with a path, capitals or no scheme.
 */
origin?: string | null, 
/**
 * An id or its first characters, as is `frame`.
 */
page?: string | null, frame?: string | null, document?: string | null, };

export type Score = { passedRuns: number, 
/**
 * The runs that passed or failed: all but the providers' errors.
 */
scoredRuns: number, 
/**
 * From 0 to 1; none with no scored run.
 */
passRate: number | null, 
/**
 * Wilson's, at 95%.
 */
interval: [number, number] | null, };

export type Session = { state: StorageState, 
/**
 * A sentence for each thing that the state lacks.
 */
leftOut: Array<string>, };

/**
 * Sets a rule, or with no policy clears it. Replies with all rules once it has reached the pages that respond.
 */
export type SetRule = { 
/**
 * As a person types it.
 */
origin: string, tool?: string | null, policy?: Policy | null, };

/**
 * Waits, as `Open` does, for a page that is open already.
 */
export type Settle = { page: string, waitFor?: Array<string> | null, timeoutMs?: number | null, 
/**
 * How much of that time has gone already.
 */
waitedMs?: number | null, };

/**
 * Ordered from the gravest to the mildest.
 */
export type Severity = "error" | "warning" | "info";

export type Show = { id: number, };

export type SnapshotReport = { 
/**
 * Relative to the project's folder.
 */
file: string, 
/**
 * This run wrote it, which accepts the changes.
 */
updated: boolean, 
/**
 * Why it could not be compared or written.
 */
failure: string | null, };

export type Snippets = { 
/**
 * A `webmcp call` line for a POSIX shell.
 */
command: string, 
/**
 * For the DevTools console of the tool's frame.
 */
console: string, };

export type SourceLine = { function: string, url: string, 
/**
 * Counted from 1, as is `column`.
 */
line: number, column: number, };

export type Span = { start: string, calls: number, errors: number, 
/**
 * The filter that selects this span's calls.
 */
filter: string, };

/**
 * Figures for each tool in the log, busiest first.
 */
export type Stats = { origin?: string | null, tool?: string | null, };

export type Status = { version: string, pid: number, home: string, 
/**
 * The folder of the service's own log.
 */
serviceLog: string, browsers: Array<Browser>, clients: Array<ClientKind>, log: LogHealth, 
/**
 * Why an edit of `rules.json` is not in force.
 */
rulesFault: string | null, transfers: Array<Transfer>, };

export type StepReport = { tool: string, input: JsonValue, output: JsonValue, 
/**
 * Why the call failed; none if it passed.
 */
failure: string | null, 
/**
 * From the expected `result` (old) to the output (new), if they differ.
 */
diff: Array<DiffLine>, 
/**
 * None if no call could be made, or it never settled. It is in no log, so its id leads nowhere.
 */
call: Call | null, };

/**
 * What a visitor gets, whose browser has no flag set.
 */
export type StockChrome = { seesTools: boolean, message: string, };

/**
 * Lifts the gates, releases the browsers and ends the service.
 */
export type Stop = Record<symbol, never>;

/**
 * What became of the calls that the log could not take.
 */
export type Stopped = { 
/**
 * They are in a file, for the next service.
 */
saved: number, 
/**
 * They were still waiting, and that file could not take them.
 */
lost: number, 
/**
 * They were given up earlier.
 */
dropped: number, };

export type StorageItem = { name: string, value: string, };

/**
 * A session, in Playwright's format.
 */
export type StorageState = { cookies: Array<Cookie>, origins: Array<OriginStorage>, };

/**
 * The progress of a run. `index` is that of [`CaseReport`].
 */
export type SuiteEvent = { "kind": "caseStarted", index: number, } | { "kind": "stepSettled", index: number, step: StepReport, } | { "kind": "caseEnded", case: CaseReport, };

export type SuiteOptions = { 
/**
 * Of the first case, and the start of the others'.
 */
name?: string | null, 
/**
 * Adds the cases to those that the file has.
 */
append?: boolean | null, 
/**
 * Takes the calls that failed too, and expects their errors.
 */
errors?: boolean | null, };

/**
 * The outcome of running an `evals.json` suite against a page.
 */
export type SuiteReport = { url: string, passed: number, failed: number, skipped: number, 
/**
 * In the order written.
 */
cases: Array<CaseReport>, };

/**
 * Where a frame's `modelContext` comes from.
 */
export type Support = "native" | "polyfill" | "off" | "unknown";

export type SyntaxError = { message: string, 
/**
 * Counted from 1, as is `column`.
 */
line: number, column: number, };

/**
 * Reasoning that a provider wants back with its reply. No other provider is sent it.
 */
export type Thought = { "kind": "signed", text: string, signature: string, } | { "kind": "encrypted", data: string, } | { "kind": "plain", text: string, };

/**
 * A definition, registered in a document that is open now.
 */
export type Tool = { origin: string, 
/**
 * The address of the tool's frame.
 */
url: string, page: string, 
/**
 * Equal to `page` for the main frame.
 */
frame: string, 
/**
 * Differs for each document that the frame loads.
 */
document: string, polyfilled: boolean, exposedTo: Array<string>, 
/**
 * What the page gave as `inputSchema`, when that was not an object.
 */
rejectedSchema: JsonValue | null, 
/**
 * Where it was registered, innermost call first.
 */
source: Array<SourceLine>, registeredAt: string, 
/**
 * When it last took a different definition in this document.
 */
changedAt: string | null, 
/**
 * The rule in force for this tool.
 */
rule: Policy | null, 
/**
 * Why a rule cannot bind other callers of this tool.
 */
ungated: Ungated | null, name: string, title: string | null, description: string, 
/**
 * An object or null.
 */
inputSchema: JsonValue, 
/**
 * An object or null.
 */
outputSchema: JsonValue, 
/**
 * Named as the page names them (`readOnlyHint`), misspelt ones included where they were seen.
 * A form that submits itself has `autosubmit`.
 */
annotations: { [key in string]: JsonValue }, kind: ToolKind, 
/**
 * The fields of a form that the page marks as secret, by `type` or `autocomplete`. Its schema does not say.
 */
secretFields?: Array<string>, };

/**
 * A call that a model asks for.
 */
export type ToolCall = { 
/**
 * Unique in its conversation.
 */
id: string, name: string, 
/**
 * An object, which is empty if `malformed` is set.
 */
arguments: JsonValue, 
/**
 * What the model wrote as the arguments, if that is no JSON object.
 */
malformed?: string, 
/**
 * Gemini's thought signature, which it wants back with the call.
 */
signature?: string, };

export type ToolChange = { at: string, tool: string, change: Change, };

/**
 * Which tool a model called where a case expected one. None stands for no call.
 */
export type ToolChoice = { expected: string | null, called: string | null, };

export type ToolKind = "script" | "form";

export type ToolOverride = { name?: string, description?: string, 
/**
 * Descriptions, by the parameter's name. A nested one is `address/city`.
 */
parameters?: { [key in string]: string }, 
/**
 * The page need not have the tool at the start.
 */
optional?: boolean, };

/**
 * A tool as a model is offered it.
 */
export type ToolSpec = { name: string, description: string, inputSchema: JsonValue, };

export type ToolStats = { origin: string, tool: string, calls: number, errors: number, medianMs: number | null, p95Ms: number | null, 
/**
 * Equal spans of time, oldest first.
 */
plot: Array<Span>, };

/**
 * Lists tools. An agent is not shown those that a rule denies.
 */
export type Tools = { scope: Scope, };

/**
 * All that a model was sent, and all that it did. It changes only by [`AgentEvent`]s.
 */
export type Transcript = { 
/**
 * With the names that the model knows the tools by.
 */
messages: Array<Message>, 
/**
 * Each distinct one once.
 */
offers: Array<Offer>, steps: Array<AgentStep>, 
/**
 * The calls of all steps, in order. Those in the messages that it started with are not among them.
 */
calls: Array<AgentCall>, 
/**
 * How the last turn ended; none while it runs.
 */
ending: Ending | null, };

/**
 * An export or import that is under way.
 */
export type Transfer = { path: string, 
/**
 * From 0 to 1.
 */
progress: number, };

export type Ungated = { reason: string, reloadHelps: boolean, };

/**
 * Tokens, as the provider counts them. Both are 0 if it gives no count.
 */
export type Usage = { inputTokens: number, 
/**
 * Reasoning included.
 */
outputTokens: number, };

export type Variant = { 
/**
 * A JSON Schema type; or `enum` or `const` for choices that have none.
 */
type: string, title: string | null, description: string | null, 
/**
 * Keywords such as `format`, `minimum` and `default`, with their values.
 */
details: { [key in string]: JsonValue }, 
/**
 * The only values that are allowed, if they are listed.
 */
choices: Array<Choice> | null, properties: Array<Property>, 
/**
 * The place of properties that are not listed; none if the schema does not invite any.
 */
otherProperties: number | null, 
/**
 * The places of an array's first items, each of which has its own schema.
 */
tuple: Array<number>, 
/**
 * The place of an array's other items, if it has a schema.
 */
items: number | null, };

export type Verdict = "allowedByRule" | "deniedByRule" | "allowedByUser" | "deniedByUser" | "answeredByUser" | "forced" | "unanswered" | "withdrawn";

/**
 * Replies as soon as the revisions differ from `seen`; with none, at once.
 */
export type Watch = { seen?: Revisions | null, 
/**
 * Waits for `pages` and `rules` alone.
 */
ignoreCalls?: boolean | null, };

export type WordChange = { 
/**
 * As the page names it.
 */
tool: string, 
/**
 * The parameter whose description it is; none for the tool's own name or description.
 */
parameter: string | null, 
/**
 * `name` or `description`.
 */
field: string, old: string, new: string, };

/**
 * A write to storage, or a changing request, by a tool that has `readOnlyHint`.
 */
export type Write = { tool: string, frame: string, 
/**
 * When its call started in the page.
 */
calledAt: string, at: string, 
/**
 * Such as `changed "cart" in localStorage`. It holds no value, query or body.
 */
action: string, };

/**
 * Lists what a page's read-only tools have changed, oldest first.
 */
export type Writes = { page: string, 
/**
 * If there is any, first watches the page for a moment, to see whether it makes the same writes with no call.
 */
confirm: boolean, };
