import type { Plugin } from "vite";

export interface Options {
  /** Further folders to find includes in, as `-I` gives them. They are relative to Vite's root. */
  include?: string[];
  /** The file that gets each import's own declarations, or false for none. With a tsconfig.json, it is `src/shadergen-env.d.ts`. */
  types?: string | false;
}

export default function shadergen(options?: Options): Plugin;
