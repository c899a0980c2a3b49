import fc from 'fast-check';

fc.configureGlobal({ seed: 2026, numRuns: 200 });
process.env.SPVKIT_VERIFY_IR = '1';
