// The two documents that a page carries. Sizes are bytes, and times are seconds from the start.

// The page's data, as page_json.c writes it. A number that names something is its place in the list of that name.
/**
 * @typedef {{step: number, time: number}} Point
 * @typedef {{host: ?string, pid: ?number, rank: ?number}} Process
 * @typedef {{function: ?string, file: ?string, line: ?number, module: ?string}} ReportFrame
 * @typedef {ReportFrame & {name: string, distance: number}} Frame
 *     Its name is the one that text shows. Its distance is 0 if it is the user's own, and grows towards the allocator.
 * @typedef {{frames: number[], site: number[], lead: ?number}} CallStack
 *     Its site is the frames that are shown, and its lead is the one of those that gives its line.
 * @typedef {{peak: number, allocations: number, bytes: number}} Usage
 * @typedef {Usage & {key: string, value: ?string, stack: number}} Group
 *     What has one value for one key of --by, over the whole run. The stack is one of its own.
 * @typedef {{stack: ?number, groups: (?number)[]}} Holder
 *     It has a group for each of the track's keys. Null is for what its merged origins differ in.
 * @typedef {Point & {allocated: number, reserved: number, changes: number[], stepChanges?: number[]}} Moment
 *     Its changes are triples: a holder, and the bytes and blocks that it now has. Those of the track's
 *     groups of steps are apart, since holders do not tell steps.
 * @typedef {{at: Point, used: number, reserved: number}} Reading
 * @typedef {{begin: Point, end: Point}} Interval
 * @typedef {Interval & {region: number, process: number}} Span
 * @typedef {Interval & {address: string, size: number, label: ?string, holder: number, stack: number,
 *     region: ?number, process: number, isOlder?: boolean, liveAtExit: boolean,
 *     role: ?string, module: ?string, operator: ?string, inStep: number}} Block
 * @typedef {{device: ?number, reportStep: number, peakStep: number, finalStep: number, processes: number[],
 *     firstStep: number, ranOut: boolean, allocations: number, stepsPerGroup: number, stepGroups: Usage[],
 *     roleParts: {name: string, bytes: number}[][],
 *     keys: string[], groups: Group[], holders: Holder[], siteCount: number, sitesKept: number, originsMerged: boolean,
 *     moments: Moment[], changeCount: number, momentsMerged: boolean,
 *     blocks: Block[], blockCount: number, readings: Reading[], readingCount: number}} Track
 * @typedef {{version: string, path: string, format: string, view: 'allocated' | 'reserved',
 *     endName: 'exit' | '--to', startName: string, part: ?string, foldedUntil: number,
 *     findings: {isMinor: boolean, isRepeat: boolean,
 *         remedies: {action: ?string, bound: ?string, whyBound: ?string}[]}[],
 *     timed: boolean, lossy: boolean, idle: boolean, end: Point, notes: string[],
 *     processes: Process[], ranks: {process: number, peak: number}[], failurePoints: Point[], tracks: Track[],
 *     spans: Span[], spanCount: number, marks: {at: Point, label: ?string, process: number}[], markCount: number,
 *     steps: (Interval & {number: number, process: number})[], stepCount: number,
 *     regions: {name: string, parent: ?number}[], stacks: CallStack[], frames: Frame[]}} PageData
 */

// The parts of `report --json` that the page shows. docs/outputs.md describes them.
/**
 * @typedef {ReportFrame[]} Stack
 * @typedef {{bytes: number, count: number, stack: Stack}} Share
 * @typedef {{step: ?number, phase: ?string}} Place Where in the run something fell.
 * @typedef {{role: ?string, bytes: number}} Role
 * @typedef {{bytes: ?number, count: number, processes: Process[], stack: Stack}} Contexts
 * @typedef {{kind: string, bytes: number, estimated: boolean, api: ?string, kernel: ?string, stack: Stack}} DriverItem
 * @typedef {{time: ?number, allocated: number, reserved: number, used: ?number, unexplained: ?number,
 *     balance: Balance}} Fullest
 * @typedef {Process & {reserved: number, contexts: number, driver: number}} Holding
 * @typedef {{reading_time: ?number, owners: {name: string, bytes: number, cached: number}[],
 *     driver: DriverItem[], contexts: (Contexts & {stray: boolean})[], still_mapped: (Share & Process)[],
 *     other_processes: ?{bytes: number, pid: ?number}, holders: Holding[]}} Balance
 * @typedef {{index?: number, host?: ?string, name?: ?string, capacity?: ?number, allocations: number,
 *     peak_allocated: number, peak_reserved: number, end_allocated: number, end_reserved: number,
 *     peak_resident: number, roles: Role[],
 *     at: Place & {kind: string, time: ?number, allocated: number, reserved: number,
 *         managed: number, used: ?number, unexplained: ?number},
 *     sites: Share[], balance?: ?Balance, fullest?: ?Fullest,
 *     cache: {unused: number, largest_gap: ?number, held: (Share & {summary: string})[],
 *         pools: {framework: string, bytes: number, preallocated: boolean}[]},
 *     arena: ?(Share & {framework: ?string, remedy: ?string})}} Device
 * @typedef {Process & Place & {module: ?string,
 *     device: ?number, time: ?number, size: number, free: ?number, memory: string, api: ?string,
 *     status: number, recovered: boolean, oom: boolean, stack: Stack}} Failure
 * @typedef {{trend: string, device: ?number, memory: string, bytes: number, bytes_per_second: ?number,
 *     held: number, live_at_exit: number, summed: boolean, allocations: number, stack: Stack}} Growth
 * @typedef {Share & {source_type: string, destination_type: string, source_device: ?number,
 *     destination_device: ?number, blocked: ?number, bytes_per_second: ?number, advice: string[]}} CopySite
 * @typedef {{card: ?string, left_out: string, is_lower_bound: boolean, reason: ?string,
 *     read_backs: (Share & {operator: ?string})[]}} DryRun
 * @typedef {{summary: string, predicted_peak: ?number, stack: Stack}} Remedy
 * @typedef {{kind: string, bytes: ?number, summary: string, stack: Stack, cause: ?string,
 *     evidence: {summary: string, stack: Stack}[], remedies: Remedy[]}} Finding
 * @typedef {{dry_run: ?DryRun, findings: Finding[],
 *     health: {events: number, dropped: number, mock: boolean, warnings: string[]},
 *     processes: (Process & {command: ?string, finished: boolean, ending: ?string, steps: ?number})[],
 *     devices: Device[], no_device: ?Device,
 *     copies: {count: number, bytes: number, blocked: ?number, sites: CopySite[]}, growth: Growth[],
 *     incomplete: {kind: string, summary: string}[], failures: Failure[], failures_omitted: number}} Report
 */

export {};
