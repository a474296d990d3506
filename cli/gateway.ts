import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { Gateway } from '../lib/sdk/gateway.ts';

export interface GatewayFlags {
  url?: string;
  tokenFile?: string;
}

/** For the commands that talk to a gateway, and not to the log. */
export const withGatewayOptions = (command: Command): Command =>
  command
    .option('--url <url>', 'the gateway (default: DEBTWATCH_URL, or http://127.0.0.1:7440)')
    .option('--token-file <file>', 'read the token from here, and not from DEBTWATCH_TOKEN');

export const gatewayOf = ({ url, tokenFile }: GatewayFlags): Gateway =>
  new Gateway({ url, token: tokenFile && readFileSync(tokenFile, 'utf8') });
