// The segments to review, in order, with the next ones fetched ahead.
const AHEAD = 2;

export class Queue {
  constructor(api, query) {
    Object.assign(this, { api, query, ids: [], fetched: [], loads: new Map(), after: "", sample: query.get("sample") });
  }

  async call(path, method = "GET", body = undefined) {
    const headers = { "Content-Type": "application/json", "X-CSRFToken": this.api.csrf };
    const response = await fetch(this.api.root + path, { method, headers, body: body && JSON.stringify(body) });
    if (response.ok) return response.headers.get("Content-Type") === "audio/wav" ? response.arrayBuffer() : response.json();
    const faults = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
    const words = faults.detail ?? Object.entries(faults).map(([name, why]) => `${name}: ${why}`).join("; ");
    throw Object.assign(new Error(words), { status: response.status });
  }

  async idAt(index) {
    while (index >= this.ids.length && this.after !== null) {
      await (this.extending ??= this.extend().finally(() => (this.extending = null)));
    }
    return this.ids[index];
  }

  async extend() {
    let page;
    if (this.query.has("segment")) page = { segments: this.query.getAll("segment").map(Number), next: null };
    else if (this.sample) page = { segments: (await this.call(`samples/${Number(this.sample)}/`)).to_review, next: null };
    else page = await this.call(`segments/queue/?${new URLSearchParams([...this.query, ["after", this.after]])}`);
    const fresh = page.segments.filter((id) => !this.ids.includes(id));
    for (const list of [this.ids, this.fetched]) list.push(...fresh);
    this.after = page.next;
  }

  load(id) {
    if (!this.loads.has(id)) {
      const sound = this.call(`segments/${id}/audio/?context=true`).catch((error) => error);
      this.loads.set(id, Promise.all([this.call(`segments/${id}/review/`), sound]));
      this.loads.get(id).catch(() => this.loads.delete(id));
    }
    return this.loads.get(id);
  }

  async loadAfter(index) {
    const wanted = [];
    for (let step = 1; step <= AHEAD; step++) wanted.push(await this.idAt(index + step));
    for (const id of this.loads.keys()) if (!wanted.includes(id)) this.loads.delete(id);
    await Promise.allSettled(wanted.filter(Boolean).map((id) => this.load(id)));
  }
}
