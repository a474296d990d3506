export type Status = 'candidate' | 'contradicted' | 'verified' | 'withdrawn';
