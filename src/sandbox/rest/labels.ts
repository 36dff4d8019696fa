import { z } from "zod";
import { created, ok, repoRoute } from "../call.ts";
import { addLabels, createLabel, labelNamed, removeLabel, setLabels } from "../operations/labels.ts";
import { found } from "../refusal.ts";
import { labelJson } from "../render/issues.ts";
import { reading, writing } from "../state/access.ts";

const READ = reading("issues", "pull_requests");
const APPLY = writing(READ.scopes, "triage");

export const labelNamesSchema = z.array(
  z.union([z.string(), z.object({ name: z.string() }).transform((label) => label.name)]),
);
const labelsSchema = z.union([
  labelNamesSchema,
  z.object({ labels: labelNamesSchema }).transform((body) => body.labels),
]);
const labelSchema = z.object({
  name: z.string(),
  color: z.string().optional(),
  description: z.string().optional(),
});

export const labelRoutes = [
  repoRoute("GET /labels", READ, (call, repo) => call.list(repo.labels, labelJson)),
  repoRoute("GET /labels/{+name}", READ, (call, repo) =>
    ok(labelJson(found(labelNamed(repo.labels, call.param("name"))))),
  ),
  repoRoute("POST /labels", writing(READ.scopes), (call, repo) =>
    created(labelJson(createLabel(repo, call.actor, call.body(labelSchema)))),
  ),

  repoRoute("GET /issues/{issue_number}/labels", READ, (call) => call.page(call.topic.labels, labelJson)),
  repoRoute("POST /issues/{issue_number}/labels", APPLY, (call) => {
    addLabels(call.topic, call.actor, call.body(labelsSchema));
    return ok(call.topic.labels.map(labelJson));
  }),
  repoRoute("PUT /issues/{issue_number}/labels", APPLY, (call) => {
    setLabels(call.topic, call.actor, call.body(labelsSchema));
    return ok(call.topic.labels.map(labelJson));
  }),
  repoRoute("DELETE /issues/{issue_number}/labels/{+name}", APPLY, (call) => {
    const { topic } = call;
    removeLabel(
      topic,
      call.actor,
      found(labelNamed(topic.labels, call.param("name")), "Label does not exist"),
    );
    return ok(topic.labels.map(labelJson));
  }),
];
