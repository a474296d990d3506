export type { Severity } from '../core/kind.ts';
export type { Report } from '../core/report.ts';
export type { Kind, Signal } from '../core/signals.ts';
export type { Event, EventBody, Source } from '../events/events.ts';
export { Debtwatch, type Options } from './client.ts';
export type { KafkaOptions } from './kafka.ts';
export type { Judgement, Memory, Verdict } from './memory.ts';
export type { Action, ActionOptions, Session, SessionOptions } from './session.ts';
export { type SubscribeOptions, type Subscription, subscribe } from './subscribe.ts';
