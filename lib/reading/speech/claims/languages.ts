import { englishClaims } from '../en/claims/grammar.ts';
import { isUnspaced } from '../lexicon.ts';
import type { Word } from '../sentences.ts';
import { chineseClaims } from '../zh/claims/grammar.ts';
import type { ClaimGrammar } from './assertion.ts';

/**
 * Agents mix languages within a sentence, so each word brings its own grammar. A phrase that the
 * rules file lists as `finished` is a past participle in any script.
 */
export const grammarOf = ({ key, is }: Word): ClaimGrammar =>
  isUnspaced(key.charCodeAt(0)) && !is.finished ? chineseClaims : englishClaims;
