export const defaultThresholds = {
  exposure: 5,
  persistence: 1,
  promiseMinutes: 10,
  unansweredMinutes: 30,
  overdueMinutes: 20,
  /** Replaces `overdueMinutes` during a task estimated at between `shortTaskMinutes` and `longTaskMinutes`. */
  shortTaskOverdueMinutes: 5,
  shortTaskMinutes: 2,
  longTaskMinutes: 10,
  outsideWrites: 10,
};
export type Thresholds = typeof defaultThresholds;
