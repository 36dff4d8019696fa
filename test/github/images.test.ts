import nock from "nock";
import { expect, test } from "vitest";
import { MAX_IMAGE_BYTES } from "../../src/core/model/attachments.ts";
import { api, connect, REPO, useNock } from "./harness.ts";

useNock();

const ID = "00000001-1111-2222-3333-444444444444";
const ADDRESS = `https://github.test/user-attachments/assets/${ID}`;
const HOST = "https://private-user-images.githubusercontent.com";
const SIGNED = `${HOST}/5/77-${ID}.png?jwt=abc&amp;v=1`;
const POST = { kind: "description", on: 7 } as const;
const PNG = Buffer.from("89504e470d0a1a0a0000", "hex");

function shows(body_html: string, times = 1) {
  api()
    .get(`${REPO}/issues/7`)
    .times(times)
    .matchHeader("accept", "application/vnd.github.full+json")
    .reply(200, { html_url: "https://github.test/owner/sample/issues/7", body_html });
}

const download = () => nock(HOST, { badheaders: ["authorization"] }).get(`/5/77-${ID}.png?jwt=abc&v=1`);

test("an image is found by its id, fetched with no token, and kept", async () => {
  shows(`<img src="${SIGNED.replace("00000001", "00000002")}"><img alt="a > b" width="640" src="${SIGNED}">`);
  download().reply(200, PNG);
  const { client } = connect();
  expect(await client.image(POST, ADDRESS)).toEqual({ type: "png", bytes: PNG });
  expect(await client.image(POST, ADDRESS)).toMatchObject({ type: "png" });
});

test.each([
  [Buffer.from("ffd8ffe0", "hex"), { type: "jpg" }],
  [Buffer.from("GIF89a"), { type: "gif" }],
  [Buffer.from("RIFF1234WEBP"), { type: "webp" }],
  [Buffer.from("<svg></svg>"), { problem: "not-an-image" }],
  [Buffer.concat([PNG, Buffer.alloc(MAX_IMAGE_BYTES)]), { problem: "too-large" }],
])("the bytes of download %# decide what it is", async (bytes, image) => {
  shows(`<img src="${SIGNED}">`);
  download().reply(200, bytes, { "content-type": "image/png" });
  expect(await connect().client.image(POST, ADDRESS)).toMatchObject(image);
});

test.each([
  [`<img src="https://elsewhere.test/${ID}.png">`, "unavailable"],
  [`<img src="https://github.test:8443/${ID}.png">`, "unavailable"],
  [`<a href="${SIGNED}">a link</a>`, "unavailable"],
  [`<img src="${SIGNED}" width="1">`, "not-shown"],
  [`<img height="0" src="${SIGNED}">`, "not-shown"],
  [`<picture><source srcset="a.png"><img src="${SIGNED}"></picture>`, "not-shown"],
])("%s is not fetched", async (html, problem) => {
  shows(html);
  for (const host of [HOST, "https://elsewhere.test", "https://github.test:8443"])
    nock(host).get(/./).optionally().reply(200, PNG);
  expect(await connect().client.image(POST, ADDRESS)).toEqual({ problem });
});

test.each([
  [`/user-attachments/assets/${ID}`, { type: "png" }],
  [`/owner/sample/assets/5/${ID}`, { type: "png" }],
  [`/storage/user/5/files/${ID}`, { type: "png" }],
  [`/owner/sample/raw/main/${ID}.png`, { problem: "unavailable" }],
  [`/user-attachments/assets/../../any/${ID}`, { problem: "unavailable" }],
  [`/user-attachments/assets/..%2F..%2F${ID}`, { problem: "unavailable" }],
])("on GitHub's own host, %s gives %j", async (path, image) => {
  shows(`<img src="https://github.test${path}">`);
  nock("https://github.test").get(new RegExp(ID)).optionally().reply(200, PNG);
  expect(await connect().client.image(POST, ADDRESS)).toMatchObject(image);
});

test("a redirect is not followed, and a failure is tried again only after ten minutes", async () => {
  shows(`<img src="${SIGNED}">`, 2);
  download().reply(302, "", { location: "https://elsewhere.test/a.png" });
  nock("https://elsewhere.test").get("/a.png").optionally().reply(200, PNG);
  download().reply(200, PNG);
  const { client, clock } = connect();
  expect(await client.image(POST, ADDRESS)).toEqual({ problem: "unavailable" });
  expect(await client.image(POST, ADDRESS)).toEqual({ problem: "unavailable" });
  clock.now += 10 * 60_000;
  expect(await client.image(POST, ADDRESS)).toMatchObject({ type: "png" });
});
