import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(globalIgnores(["**/dist/", "**/build/", ".*/", "**/*.{js,mjs}"]), {
  files: ["**/*.{ts,mts}"],
  extends: [js.configs.recommended, ts.configs.strictTypeChecked],
  languageOptions: {
    parserOptions: { project: ["clients/*/tsconfig.json"], tsconfigRootDir: import.meta.dirname },
  },
  rules: {
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
  },
});
