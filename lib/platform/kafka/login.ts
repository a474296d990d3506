import { exec } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import type { AuthenticationProviderArgs, Authenticator, Mechanism } from 'kafkajs';
import { limits } from '../limits.ts';
import type { Settings } from '../settings.ts';

type Provider = (args: AuthenticationProviderArgs) => Authenticator;

/** The broker has seen the credentials and said no. */
export class LoginRefused extends Error {}

const passwordProviders = {
  plain: 'plain',
  'scram-sha-256': 'scram256',
  'scram-sha-512': 'scram512',
};

/** kafkajs reports whatever goes wrong during a login as a failed one, a dropped connection too. This keeps the real error. */
const withRealErrors =
  (provider: Provider): Provider =>
  (args) => ({
    async authenticate() {
      let real: unknown;
      const saslAuthenticate: typeof args.saslAuthenticate = (exchange) =>
        args.saslAuthenticate(exchange).catch((error: unknown) => {
          real = error;
          throw error;
        });
      await provider({ ...args, saslAuthenticate })
        .authenticate()
        .catch((error: unknown) => {
          throw real ?? error;
        });
    },
  });

async function readToken({ kafkaTokenFile, kafkaTokenCommand = '' }: Settings): Promise<string> {
  const timeout = limits.serverTimeoutMs;
  // A failed command's error quotes the command, which may hold a secret.
  const text = kafkaTokenFile
    ? await readFile(kafkaTokenFile, 'utf8')
    : await promisify(exec)(kafkaTokenCommand, { timeout }).then(
        ({ stdout }) => stdout,
        ({ code, signal }) => {
          throw new Error(`DEBTWATCH_KAFKA_TOKEN_COMMAND ended with ${code ?? signal}`);
        },
      );
  const token = text.trim();
  if (!/^[!-~]+$/.test(token)) throw new Error('the bearer token is not one word of ASCII');
  return token;
}

/** OAUTHBEARER (RFC 7628). kafkajs's own ignores the broker's answer, so a refused token would look like an outage. */
function bearerProvider(settings: Settings): Provider {
  let recent: { token: Promise<string>; untilMs: number } | undefined;
  return ({ saslAuthenticate }) => ({
    async authenticate() {
      if (!recent || recent.untilMs < performance.now())
        recent = { token: readToken(settings), untilMs: performance.now() + limits.tokenReuseMs };
      const message = Buffer.from(`n,,\x01auth=Bearer ${await recent.token}\x01\x01`);
      const length = Buffer.alloc(4);
      length.writeInt32BE(message.length);
      const complaint = await saslAuthenticate({
        request: { encode: () => Buffer.concat([length, message]) },
        response: { decode: (bytes) => bytes.subarray(length.length), parse: String },
      });
      if (complaint) throw new LoginRefused(complaint);
    },
  });
}

export function loginOf(settings: Settings): Mechanism | undefined {
  const { kafkaSasl: mechanism, kafkaUsername: username, kafkaPassword: password } = settings;
  if (!mechanism) return undefined;
  if (mechanism === 'oauthbearer')
    return { mechanism, authenticationProvider: bearerProvider(settings) };
  const providerOf: (login: object) => Provider = createRequire(import.meta.url)(
    `kafkajs/src/broker/saslAuthenticator/${passwordProviders[mechanism]}`,
  );
  return { mechanism, authenticationProvider: withRealErrors(providerOf({ username, password })) };
}
