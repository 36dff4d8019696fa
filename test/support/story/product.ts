/** What a story runs of src/. It is loaded as one bundle, for speed. */

export { startApp } from "../../../src/app/app.ts";
export { startStandIn } from "../../../src/sandbox/stand-in.ts";
export { Inbox } from "../../../src/store/tables/inbox.ts";
