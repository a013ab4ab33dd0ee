import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  // One bundle read from disk: its size is no concern, and the CSP allows no inlined font.
  build: { target: "safari17.5", assetsInlineLimit: 0, chunkSizeWarningLimit: 2000, reportCompressedSize: false },
});
