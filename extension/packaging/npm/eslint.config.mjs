import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    files: ["index.js"],
    languageOptions: { sourceType: "commonjs", globals: { __dirname: "readonly" } },
  },
];
