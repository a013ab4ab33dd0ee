import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";

const sessions = new Map();

/** The app's back end: a login, and each session's expenses. */
async function api(request, response) {
  const send = (status, body) => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  const body = request.method === "POST" ? await json(request) : null;
  if (request.url === "/login") {
    if (body.password !== process.env.QA_PASSWORD) return send(403, { message: "Das Passwort ist falsch." });
    const id = randomUUID();
    sessions.set(id, [{ id: 1, title: "Frühstück in Zürich", amount: 18 }]);
    response.setHeader("set-cookie", `session=${id}; Path=/; HttpOnly`);
    return send(200, { signedIn: true });
  }
  const expenses = sessions.get(request.headers.cookie?.match(/session=([\w-]+)/)?.[1]);
  if (!expenses) return send(401, { message: "Bitte anmelden." });
  if (body) expenses.push({ id: expenses.length + 1, ...body });
  send(200, expenses);
}

export default {
  server: { host: "127.0.0.1", port: Number(process.env.PORT), strictPort: true },
  plugins: [{ name: "api", configureServer: (server) => void server.middlewares.use("/api", api) }],
};
