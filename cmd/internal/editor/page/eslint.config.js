import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "[name=/^(innerHTML|outerHTML|insertAdjacentHTML|setHTML|dangerouslySetInnerHTML)$/]",
          message: "Values and file names must stay text.",
        },
      ],
    },
  },
];
