export { sessionArgument } from '../hooks/hook.ts';
