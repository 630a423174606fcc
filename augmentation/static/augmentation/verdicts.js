// A verdict goes through the API, which refuses it if someone else changed the segment first.
document.addEventListener("click", async (event) => {
  const button = event.target.closest(".vl-verdict button");
  if (!button) return;
  const cell = button.parentElement;
  const status = cell.querySelector("output");
  try {
    const response = await fetch(cell.dataset.url, {
      method: "PATCH",
      headers: { "Content-Type": "application/json", "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value },
      body: JSON.stringify({ verdict: button.value, version: Number(cell.dataset.version) }),
    });
    const body = await response.json();
    if (response.ok) cell.dataset.version = body.version;
    status.textContent = response.ok ? body.verdict : body.detail;
  } catch {
    status.textContent = "Not saved: the server did not answer.";
  }
});
