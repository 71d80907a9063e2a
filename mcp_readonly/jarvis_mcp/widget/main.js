function list({ nodes }) {
  const item = ({ title }) => Object.assign(document.createElement("li"), { textContent: title });
  document.querySelector("ul").replaceChildren(...nodes.map(item));
}

const embedded = JSON.parse(document.getElementById("data").textContent);
if (embedded) list(embedded);
else new Host({ "host-context-changed"() {}, "tool-result": (r) => list(contentOf(r)) }).connect();
