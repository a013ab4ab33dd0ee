import * as kit from "webmcp-kit";
import { z } from "zod";
import { spec } from "../spec.js";

globalThis.library = { ...kit, z, spec };
