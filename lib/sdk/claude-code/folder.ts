export { ifPresent } from '../hooks/folder.ts';
