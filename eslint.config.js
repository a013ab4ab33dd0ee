import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target", "**/dist", "src-tauri/gen"]),
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"] } },
  { files: ["**/*.{ts,tsx}"], extends: [typescript.configs.recommended] },
  {
    files: ["ui/src/**/*.{ts,tsx}"],
    extends: [reactHooks.configs.flat.recommended],
    // The first is for the React Compiler, which is not used. The second takes a look-up in a table for a new component.
    rules: { "react-hooks/incompatible-library": "off", "react-hooks/static-components": "off" },
  },
  { files: ["demo/**/*.js", "kit/**/*.js", "tests/**/*.js", "benches/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["*.js", "kit/test/**/*.js", "tests/**/*.js", "benches/**/*.js", "scripts/**/*.js"], languageOptions: { globals: globals.node } },
  { files: ["src/**/*.js"], languageOptions: { globals: { window: "readonly" } } },
  // These run in an isolated world, whose globals no page can replace.
  { files: ["src/service/cdp/storage_state/*.js", "src/service/cdp/load/login.js"], languageOptions: { globals: globals.browser } },
  {
    // A page can replace any global and any built-in method, so the probe takes what it needs in one file.
    files: ["src/service/cdp/probe/*.js"],
    ignores: ["**/builtins.js"],
    rules: {
      "no-restricted-globals": ["error", ...Object.keys(globals.builtin).filter((name) => !/^(undefined|Infinity)$/.test(name))],
      "no-restricted-syntax": [
        "error",
        "ForOfStatement",
        "ArrayPattern",
        ":not(ObjectExpression) > SpreadElement",
        "BinaryExpression[operator='instanceof']",
        "CallExpression[callee.property.name=/^(map|flatMap|filter|find|forEach|includes|some|every|push|slice|join|then|catch|call|bind)$/]",
      ],
    },
  },
);
