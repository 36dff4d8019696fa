import { Hono } from "hono";

const NO_DASHBOARD =
  "Slicewise is running. For a dashboard here, set SLICEWISE_DASHBOARD_TOKEN and restart the server.\n";

/** Adds what a person sees who opens the server's own address, or an old link to its registration. */
export function withFrontDoor(routes: Hono, dashboardPath: string | undefined, extra = new Hono()): Hono {
  // The redirects are relative, since a proxy may put a prefix before every path.
  return new Hono()
    .route("/", routes)
    .route("/", extra)
    .on("GET", ["/register", "/proposal", "/registered"], (context) => context.redirect("./"))
    .get("/", (context) =>
      dashboardPath ? context.redirect(`.${dashboardPath}`) : context.text(NO_DASHBOARD),
    );
}
