// The document that the page of a comparison carries, as diff_page.c writes it. Sizes are bytes.

/** @import {CallStack, Frame} from './types.js' */

// These are as in `diff --json`, which docs/ci.md describes, except that a stack is a place in its side's list.
/**
 * @typedef {{bytes: number, old_bytes: number}} Sizes
 * @typedef {Sizes & {count: number, old_count: number, key?: Record<string, ?string>,
 *     side: number, stack: number, callers: ?number}} Change
 *     A group has a key, and a site the rest. Its callers count those that it omits, or are null if they differ.
 * @typedef {Sizes & {roles?: (Sizes & {role: string})[], sites?: Change[], groups?: Change[]}} Holding
 * @typedef {Sizes & {kinds: (Sizes & {kind: string, estimated: boolean, kernel: ?string})[]}} DriverChange
 * @typedef {'peak' | 'live_at_exit' | 'held'} Gauge
 * @typedef {Partial<Record<Gauge, Holding>> & {device: ?number, rank: ?number, only_in: ?string,
 *     driver: ?DriverChange, processesAtExit: number[]}} DeviceChange
 * @typedef {{pattern: string, bytes: number}} Suppression
 */

/**
 * @typedef {{path: string, moment: ?string, mock: boolean, stacks: CallStack[], frames: Frame[],
 *     warnings: string[], notes: string[]}} Side
 * @typedef {{version: string, view: string, endName: string, part: ?string, top: number, by: string[],
 *     driverPhrases: Record<string, string>, devices: DeviceChange[], suppressions: Suppression[],
 *     sides: Side[]}} DiffData
 *     It has every GPU, whether or not it differs. The old side comes first.
 */

export {};
