// One player serves every play button on the page.
(() => {
  const player = new Audio();
  let current = null;
  const show = (state) => current?.setAttribute("data-state", state);
  player.addEventListener("playing", () => show("playing"));
  player.addEventListener("pause", () => player.paused && show(""));
  player.addEventListener("error", async () => {
    const button = current;
    show("failed");
    button.title = await fetch(button.dataset.audio).then((response) => response.json()).then((body) => body.detail, () => "");
  });
  document.addEventListener("click", (event) => {
    const button = event.target.closest(".vl-play");
    if (!button) return;
    // The dashboard may keep a button and give it another clip.
    const isLoaded = button === current && player.src.endsWith(button.dataset.audio);
    if (isLoaded && !player.paused) return player.pause();
    if (!isLoaded) {
      show("");
      current = button;
      player.src = button.dataset.audio;
    }
    player.play().catch(() => {});
  });
})();
