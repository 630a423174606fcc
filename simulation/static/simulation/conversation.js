// The playhead follows the sound, and a click on the lanes or on a time goes there.
(() => {
  const section = document.getElementById("conversation");
  const [player, lanes, playhead] = ["audio", "svg", "#playhead"].map((name) => section.querySelector(name));
  if (!player) return;
  const seconds = Number(section.dataset.seconds);
  const follow = () => {
    for (const end of ["x1", "x2"]) playhead.setAttribute(end, `${(100 * player.currentTime) / seconds}%`);
    if (!player.paused) requestAnimationFrame(follow);
  };
  for (const name of ["play", "seeked"]) player.addEventListener(name, follow);
  section.addEventListener("click", (event) => {
    const box = lanes.getBoundingClientRect();
    const at = lanes.contains(event.target) ? (seconds * (event.clientX - box.left)) / box.width : event.target.dataset.at;
    if (at === undefined) return;
    event.preventDefault();
    player.currentTime = at;
    player.play().catch(() => {});
  });
})();
