import type { Family } from '../receipt.ts';
import { dotnet } from './dotnet.ts';
import { general } from './general.ts';
import { git } from './git.ts';
import { github } from './github.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import { javascript } from './javascript.ts';
import { python } from './python.ts';
import { ruby } from './ruby.ts';
import { rust } from './rust.ts';
import { swift } from './swift.ts';

/** The first pattern that fits a command or a line decides, so the general shapes come last. */
export const families: Family[] = [
  javascript,
  python,
  go,
  rust,
  java,
  dotnet,
  ruby,
  swift,
  git,
  github,
  general,
];
