import type { Wordings } from '../wording.ts';

/** Service managers, such as systemd and Compose. */
export const services: Wordings = {
  service: [
    /Unit (?:file )?NAME (?:not found|could not be found|does not exist|not loaded)/,
    /NAME: unrecognized service/,
    /(?:no such service:|[Cc]annot find any service with service name) NAME/,
    /service NAME is not running/,
    [/Cannot connect to the Docker daemon/, 'docker'],
  ],
};
