import { createRequire } from 'node:module';

// The tools are installed outside the repository, where NODE_PATH leads only `require`.
const { configs } = createRequire(import.meta.url)('@eslint/js');

export default [
    configs.recommended,
    {
        rules: {
            'no-undef': 'off', // tsc checks this, and knows the browser's names.
            'no-var': 'error',
            'prefer-const': 'error',
            eqeqeq: ['error', 'smart'],
            'no-restricted-properties': [
                'error',
                ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
                    property,
                    message: 'Names from a trace must stay text.',
                })),
            ],
        },
    },
];
