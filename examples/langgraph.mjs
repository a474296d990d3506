// A graph whose store takes only what Debtwatch admits. With a hook's DEBTWATCH_TOKEN, the user's own sentences count as verified.
import { Annotation, InMemoryStore, START, StateGraph } from '@langchain/langgraph';
import { Debtwatch } from 'debtwatch';
import { GatedStore } from 'debtwatch/langgraph';

const debtwatch = new Debtwatch({ agent: 'travel-agent' });
const memories = new InMemoryStore();

const graph = new StateGraph(Annotation.Root({ notes: Annotation(), replies: Annotation() }))
  .addNode('save', async ({ notes }, { store }) => {
    const replies = [];
    for (const [i, note] of notes.entries()) {
      // A real agent hands the error's message to its model, as the result of the tool call.
      replies.push(
        await store.put(['notes'], `note-${i}`, { note }).then(
          () => `Saved: ${note}`,
          (error) => error.message,
        ),
      );
    }
    return { replies };
  })
  .addEdge(START, 'save')
  .compile();

const session = debtwatch.session({ user: 'traveller-7' });
session.user('I always want an aisle seat. Find me a flight to Lisbon.');
const notes = ['I always want an aisle seat.', 'The user is moving to Lisbon.'];
const { replies } = await session.turn(() =>
  graph.invoke({ notes }, { store: new GatedStore(memories, session) }),
);
console.log(replies.join('\n\n'));

session.end();
await debtwatch.close();
