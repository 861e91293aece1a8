// SPDX-License-Identifier: GPL-3.0-or-later

import js from "@eslint/js";

const asMarkup = "Names and source text must stay text.";

export default [js.configs.recommended, {
  languageOptions: { ecmaVersion: 2022 },
  rules: {
    "no-undef": "off", // tsc knows the browser's names.
    "eqeqeq": "error",
    "no-eval": "error",
    "no-new-func": "error",
    "no-var": "error",
    "prefer-const": "error",
    "max-len": ["error", 100],
    "max-lines": ["error", 300],
    "no-restricted-properties": ["error",
      ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(
        property => ({ property, message: asMarkup }))],
    "no-restricted-syntax": ["error", {
      selector: "ImportDefaultSpecifier, ImportNamespaceSpecifier",
      message: "embed.awk can only leave a module's names as they are.",
    }],
  },
}];
