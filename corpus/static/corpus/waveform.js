// A segment's waveform with its context: it plays, and its bounds can be dragged.
const WAV_HEADER = 44, RATE = 16000, GRIP = 10, SHORTEST = 0.05;

export class Waveform {
  constructor(canvas, onBounds) {
    Object.assign(this, { canvas, audio: new AudioContext(), source: null, samples: null, mark: null });
    canvas.addEventListener("pointerdown", (event) => {
      this.dragged = this.gripAt(event);
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      canvas.style.cursor = this.dragged || this.gripAt(event) ? "ew-resize" : "";
      if (this.dragged) this.setBound(this.dragged, this.timeAt(event));
    });
    canvas.addEventListener("pointerup", (event) => {
      if (this.dragged) onBounds(this.dragged, this[this.dragged]);
      else this.play((this.mark = this.timeAt(event)));
      this.dragged = null;
    });
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  load(wav, { start, end, window: [from, to] }) {
    this.stop();
    const samples = wav ? Float32Array.from(new Int16Array(wav, WAV_HEADER), (value) => value / 32768) : null;
    Object.assign(this, { samples, start, end, from, to, mark: null, buffer: null });
    if (samples?.length) {
      this.buffer = this.audio.createBuffer(1, samples.length, RATE);
      this.buffer.copyToChannel(samples, 0);
    }
    this.draw();
  }

  setBound(name, time) {
    const [least, most] = name === "start" ? [this.from, this.end - SHORTEST] : [this.start + SHORTEST, this.to];
    this[name] = Math.min(Math.max(time, least), most);
    this.draw();
    return this[name];
  }

  play(from = this.start) {
    this.stop();
    if (!this.buffer) return;
    this.audio.resume();
    const source = (this.source = new AudioBufferSourceNode(this.audio, { buffer: this.buffer }));
    source.connect(this.audio.destination);
    source.start(0, from - this.from, (from < this.end ? this.end : this.to) - from);
    source.onended = () => source === this.source && this.stop();
    this.zero = this.audio.currentTime - from;
    this.canvas.dataset.playing = "";
    const follow = () => {
      this.draw();
      if (source === this.source) requestAnimationFrame(follow);
    };
    follow();
  }

  stop() {
    this.source?.stop();
    this.source = null;
    delete this.canvas.dataset.playing;
  }

  toggle() {
    // A browser keeps sound back until the first key press, and then this one should start it, not stop it.
    if (this.source && this.audio.state === "running") this.stop();
    else this.play();
  }

  timeAt(event) {
    const share = Math.min(Math.max(event.offsetX / this.canvas.clientWidth, 0), 1);
    return this.from + share * (this.to - this.from);
  }

  gripAt(event) {
    const reach = (GRIP / this.canvas.clientWidth) * (this.to - this.from);
    return ["start", "end"].find((name) => Math.abs(this[name] - this.timeAt(event)) < reach);
  }

  draw() {
    const { canvas, samples } = this;
    const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
    const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
    if (!samples || !width) return;
    const pen = canvas.getContext("2d"), x = (time) => ((time - this.from) / (this.to - this.from)) * width;
    if (this.peaks?.of !== samples || this.peaks.length !== width) {
      this.peaks = Object.assign(new Float32Array(width), { of: samples });
      samples.forEach((value, index) => {
        const column = Math.floor((index / samples.length) * width);
        this.peaks[column] = Math.max(this.peaks[column], Math.abs(value));
      });
    }
    const scale = (0.95 * height) / Math.max(...this.peaks, 0.01);
    this.peaks.forEach((peak, column) => {
      pen.fillStyle = column < x(this.start) || column > x(this.end) ? "#b6bcc6" : "#0072b2";
      pen.fillRect(column, (height - peak * scale) / 2, 1, peak * scale + 1);
    });
    const line = (time, colour, thickness) => {
      pen.fillStyle = colour;
      pen.fillRect(Math.min(Math.max(x(time) - thickness / 2, 0), width - thickness), 0, thickness, height);
    };
    for (const bound of [this.start, this.end]) line(bound, "#e69f00", 4 * devicePixelRatio);
    if (this.mark !== null) line(this.mark, "#cc79a7", 2 * devicePixelRatio);
    if (this.source) line(this.audio.currentTime - this.zero, "#d55e00", devicePixelRatio);
  }
}
