import { limits } from '../limits.ts';
import { topics } from '../log/log.ts';
import type { Settings } from '../settings.ts';

const defaultPartitions = 12;

export interface TopicPlan {
  name: string;
  partitions: number;
  /** Without these Debtwatch would give wrong results or lose data. */
  required: Record<string, string>;
  advised: Record<string, string>;
}

/** The topics that these settings call for. */
export function plannedTopics({
  topicPrefix,
  partitions = defaultPartitions,
  retentionMs,
}: Settings): TopicPlan[] {
  return topics.map((topic): TopicPlan => {
    const name = topicPrefix + topic;
    const required = { 'message.timestamp.type': 'LogAppendTime' };
    if (topic !== 'directory') {
      return {
        name,
        partitions,
        required: { ...required, 'cleanup.policy': 'delete' },
        advised: {
          'retention.ms': String(
            topic === 'traces' ? Math.min(retentionMs, limits.traceRetentionMs) : retentionMs,
          ),
        },
      };
    }
    // One partition gives its changes one order. Compaction runs within the retention time, so deleted text does go.
    const advised = {
      'min.compaction.lag.ms': String(limits.compactionLagMs),
      'max.compaction.lag.ms': String(Math.max(retentionMs, limits.compactionLagMs)),
    };
    return { name, partitions: 1, required: { ...required, 'cleanup.policy': 'compact' }, advised };
  });
}

/** The ACLs that the services need, each on every resource that starts with the prefix. */
export function plannedAcls({ topicPrefix, groupPrefix }: Settings) {
  return [
    {
      resource: 'topic',
      prefix: topicPrefix,
      operations: ['Read', 'Write', 'Describe', 'DescribeConfigs'],
    },
    { resource: 'group', prefix: groupPrefix, operations: ['Read', 'Describe'] },
  ];
}
