import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["dist", "eslint.config.mjs"] },
  js.configs.recommended,
  ...typescript.configs.strictTypeChecked,
  { languageOptions: { parserOptions: { projectService: true } } },
];
