import js from "@eslint/js";

// TypeScript knows the browser's globals, and reports what is undefined.
const rules = { "no-undef": "off", "no-var": "error", "prefer-const": ["error", { destructuring: "all" }], eqeqeq: "error" };

export default [js.configs.recommended, { rules }];
