import { embedded } from '../../common/json.ts';
import type { WireSpan } from '../wire.ts';
import type { Convention } from './convention.ts';

/** A run that needs approvals returns the calls in place of an answer. */
const isDeferred = ({ attributes }: WireSpan) =>
  Array.isArray(embedded(attributes.final_result)?.approvals);

/** What Pydantic AI adds to the GenAI conventions. */
export const pydanticAi: Convention = {
  scopes: /^pydantic-ai$/,
  remedies: {
    content: 'Leave include_content on in InstrumentationSettings.',
    session: 'Pass conversation_id to each run.',
  },
  outcome(span) {
    const { final_result: answer } = span.attributes;
    return answer === undefined || isDeferred(span) ? undefined : { answer };
  },
  waits: (span) => isDeferred(span) || 'pydantic_ai.tool.deferral.name' in span.attributes,
};
