// Where pack.js puts what it makes.

import path from "node:path";
import { fileURLToPath } from "node:url";

export const DIST = fileURLToPath(new URL("../dist", import.meta.url));
/** The Python packages. */
export const SITE = path.join(DIST, "site");
/** The memory of a Python that has imported the compiler. */
export const SNAPSHOT = path.join(DIST, "snapshot.gz");
/** Differs between any two packages, so that one never trusts another's cache. */
export const STAMP = path.join(DIST, "stamp");
/** The modules that pages import. */
export const RUNTIME = path.join(DIST, "runtime");
