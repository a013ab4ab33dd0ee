import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "error",
  // The CSP allows no inlined font.
  build: { target: "safari17.5", assetsInlineLimit: 0, reportCompressedSize: false },
});
