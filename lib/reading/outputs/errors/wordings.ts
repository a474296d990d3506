import { kindNames } from '../../premises/kind.ts';
import { builds } from './families/builds.ts';
import { containers } from './families/containers.ts';
import { databases } from './families/databases.ts';
import { files } from './families/files.ts';
import { git } from './families/git.ts';
import { languages } from './families/languages.ts';
import { network } from './families/network.ts';
import { options } from './families/options.ts';
import { packages } from './families/packages.ts';
import { records } from './families/records.ts';
import { runtimes } from './families/runtimes.ts';
import { services } from './families/services.ts';
import { shells } from './families/shells.ts';

const families = [
  runtimes,
  containers,
  services,
  git,
  databases,
  packages,
  builds,
  languages,
  options,
  network,
  files,
  shells,
  records,
];

/** Every known wording, in the order of the kinds, which is the order in which a line is tried. */
export const wordings = kindNames.flatMap((kind) =>
  families
    .flatMap((family) => family[kind] ?? [])
    .map((wording) => {
      const [pattern, implied] = Array.isArray(wording) ? wording : [wording];
      return { kind, source: pattern.source, implied };
    }),
);
