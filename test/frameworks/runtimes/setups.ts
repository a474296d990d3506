import type { Setup } from '../common/setup.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { openClaw } from './openclaw.ts';

export const setups: Setup[] = [claudeCode, codex, gemini, openClaw];
