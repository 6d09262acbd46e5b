import js from '@eslint/js';
import typescript from 'typescript-eslint';

export default [
  js.configs.recommended,
  ...typescript.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { project: true } },
    rules: { eqeqeq: 'error', '@typescript-eslint/no-shadow': 'error' },
  },
];
