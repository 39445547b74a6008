import type { ToolContext } from "../../tool.ts";
import { hostOf } from "../host.ts";

const NOTICE_BYTES = 200;

/** The bytes that a reader's rows may take, so that they and a closing notice fit one result uncut. */
export const rowBudget = (ctx: ToolContext): number => hostOf(ctx).workspace.limits.resultBytes - NOTICE_BYTES;

export const rowBytes = (row: string): number => Buffer.byteLength(row) + 1;

/** A name as one row: quoted if it holds a line break or another control character. */
export const printable = (name: string): string => (/\p{Cc}/u.test(name) ? JSON.stringify(name) : name);
